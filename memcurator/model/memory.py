"""What the user has approved. These shapes are the store format: see docs/reference/store.md."""

from typing import Literal, NamedTuple

from msgspec import Struct

from memcurator.model.tombstones import Tombstone, forgotten_spans
from memcurator.model.topics import Category
from memcurator.model.transcript import Session
from memcurator.model.triggers import Trigger
from memcurator.redact import redact
from memcurator.text import caseless

# Stands wherever a forgotten text stood.
FORGOTTEN = "[forgotten]"
# Opens the citation of a rule that has left its file for memory.
MOVED_FROM = "moved from "


class FileLine(NamedTuple):
    file: str  # as it is cited: from the project's root, if it lies there
    line: int


class Source(Struct, frozen=True, omit_defaults=True, gc=False):
    """Where an entry came from. It keeps the quote because agents delete old transcripts."""

    ref: str
    added: str = ""  # YYYY-MM-DD; filled in when it is first stored
    quote: str = ""
    session: str = ""  # a Session.key
    anchor: str = ""
    branch: str = ""
    commit: str = ""

    @property
    def imported_from(self) -> FileLine | None:
        """The line that `import` read. A citation that was only typed has no quote or anchor."""
        if self.session or not (self.anchor and self.quote):
            return None
        file, _, line = self.ref.rpartition(":")
        return FileLine(file, int(line)) if file and line.isdecimal() else None


class Entry(Struct, frozen=True, omit_defaults=True, gc=False):
    """One approved line of memory. It always has a source, and the earliest comes first."""

    id: str
    text: str
    category: Category
    topic: str
    sources: tuple[Source, ...]
    rev: int = 1
    files: tuple[str, ...] = ()
    pinned: bool = False
    confirmed: str = ""  # when the user last said that it still holds
    pruned: bool = False
    merged_into: str = ""  # set on a pruned entry that lives on in another
    when: tuple[Trigger, ...] = ()
    when_since: str = ""  # when its triggers became what they are
    linked: bool = False  # it only lends triggers to a line, and holds while that line stands

    @property
    def added(self) -> str:
        return self.sources[0].added

    @property
    def imported_from(self) -> FileLine | None:
        """Where an entry that began as a line of a file was last seen."""
        if not self.sources[0].imported_from or self.sources[-1].ref.startswith(MOVED_FROM):
            return None
        return self.latest_import.imported_from

    @property
    def latest_import(self) -> Source:
        """The last source that `import` read, or the last of all if it read none."""
        return next((it for it in reversed(self.sources) if it.imported_from), self.sources[-1])

    def has_source(self, text: str) -> bool:
        """Whether a source's citation or session holds the text. `imported` fits any import."""
        wanted = caseless(text).replace("\\", "/").removeprefix("./")
        if wanted == "imported" and self.imported_from:
            return True
        return any(wanted in caseless(f"{each.ref} {each.session}") for each in self.sources)

    @property
    def searchable(self) -> str:
        return f"{self.text} {self.topic}"

    @property
    def with_source(self) -> str:
        return f"{self.text} — [source: {self.sources[0].ref}; added: {self.added}]"

    @property
    def protected(self) -> bool:
        """Whether a bulk prune must pass it over."""
        return self.pinned or self.category == "preference"


class Summary(Struct, frozen=True, omit_defaults=True):
    title: str
    # Lines that open with Goals:, Decisions:, Outcomes: or Open:, until the user edits them.
    text: str
    author: str = "user"  # "assembled", "agent", "user" or a model's name
    automatic: bool = False  # approved by a setting, not by a person


class SessionRecord(Struct, frozen=True, omit_defaults=True):
    """What the user decided about one session."""

    session: Session
    summary: Summary | None = None
    approved: str = ""  # when the summary was
    state: Literal["", "reviewed", "dismissed"] = ""
    turns: int = 0  # how long the session was when it reached that state
    seen: tuple[str, ...] = ()  # keys of evidence that is not to be offered again


class Rejection(Struct, frozen=True, omit_defaults=True):
    id: str
    text: str
    category: Category
    topic: str
    at: str
    sources: tuple[Source, ...] = ()

    def as_entry(self) -> Entry:
        """For matching and listing it like one."""
        sources = self.sources or (Source("rejected", self.at[:10]),)
        return Entry(self.id, self.text, self.category, self.topic, sources)


class Memory(Struct, frozen=True):
    """A project's store and the global one at one moment. Treat it as read-only."""

    entries: dict[str, Entry] = {}  # pruned ones too
    sessions: dict[str, SessionRecord] = {}  # by Session.key
    rejections: dict[str, Rejection] = {}
    aliases: dict[str, str] = {}  # a renamed global topic, and its present name
    forgotten: tuple[Tombstone, ...] = ()

    def is_forgotten(self, text: str) -> bool:
        """Whether it repeats an erased text, or a key that one of them held."""
        return text == FORGOTTEN or bool(forgotten_spans(text, self.forgotten))

    def without_forgotten(self, text: str) -> str:
        for start, end in reversed(forgotten_spans(text, self.forgotten)):
            text = text[:start] + FORGOTTEN + text[end:]
        return text

    def safe_text(self, text: str) -> str:
        """The text as it may be written to disk or sent to a model."""
        return self.without_forgotten(redact(text))

    @property
    def live(self) -> list[Entry]:
        return [entry for entry in self.entries.values() if not entry.pruned]

    @property
    def topics(self) -> dict[str, list[Entry]]:
        """The live entries of each topic, with the topics in order."""
        topics: dict[str, list[Entry]] = {}
        for entry in self.live:
            topics.setdefault(entry.topic, []).append(entry)
        return dict(sorted(topics.items()))

    @property
    def summaries(self) -> list[tuple[SessionRecord, Summary]]:
        """The approved summaries, latest session first."""
        found = [(record, record.summary) for record in self.sessions.values() if record.summary]
        found.sort(key=lambda pair: pair[0].session.updated or pair[0].approved)
        return found[::-1]
