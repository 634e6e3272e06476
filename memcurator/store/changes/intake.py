"""Everything that is about to be stored is checked, tidied and redacted here."""

import re
from collections.abc import Callable, Iterable, Sequence
from datetime import date

from msgspec.structs import replace

from memcurator import clock
from memcurator.errors import MemcuratorError
from memcurator.model.history import Route
from memcurator.model.memory import Memory, Source, Summary
from memcurator.model.topics import GLOBAL, Category, category_of, is_global, slug, topic_path
from memcurator.model.transcript import Session
from memcurator.model.triggers import Trigger, checked
from memcurator.redact import redact, redact_folder, secrets_in
from memcurator.text import one_line, shorten

MAX_TEXT = 4000
MAX_SUMMARY = 20_000
MAX_QUOTE = 600
MAX_LABEL = 400  # a citation, a title, a branch

_NO_SIMPLE_COMMAND = r"""\w+=|[^'"]*(?: \|\|? | && |; )"""
_CITATIONS: dict[Route, str] = {
    "app": "added in the app",
    "cli": "added on the command line",
    "api": "added through the API",
    "import": "imported",
    "automatic": "added automatically",
}


class Intake:
    def __init__(
        self, memory: Memory, route: Route, note: Callable[[str], None], head: str = ""
    ) -> None:
        self._memory, self._note, self._head = memory, note, head
        self._today = clock.today()
        self.default_source = Source(_CITATIONS[route], self._today, commit=head)

    def text(self, text: str) -> str:
        """An entry's one line."""
        _refuse_longer(text, MAX_TEXT, "the text", "cite the file instead of repeating it")
        line = self._line(text)
        if not line:
            raise MemcuratorError("the text is empty")
        if self._memory.is_forgotten(line) or self._memory.is_forgotten(text):
            raise MemcuratorError("this text was erased with `forget`, and cannot be stored again")
        return line

    def topic(self, name: str, category: Category, present: str = "") -> str:
        """A bare subject keeps the scope of the `present` topic; a whole path says its own."""
        name = self._line(name).removeprefix("mem:")
        path = topic_path(name, category)
        root = slug(name.partition("/")[0])
        bare = root != GLOBAL.rstrip("/") and category_of(root) is None
        return topic_path(GLOBAL + path, category) if bare and is_global(present) else path

    def files(self, paths: Iterable[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, map(self._label, paths))))

    def triggers(self, when: Sequence[Trigger]) -> tuple[Trigger, ...]:
        for pattern in (it for each in when for it in each.patterns.get("runs", ())):
            if re.match(_NO_SIMPLE_COMMAND, pattern):
                self._note(
                    f"`runs` sees one command at a time, from its program on, so "
                    f'"{redact(pattern)}" will not fire. `writes` sees the whole call.'
                )
        return checked(
            trigger.with_patterns(
                {
                    name: tuple(self._unforgotten(self._redacted(each)) for each in patterns)
                    for name, patterns in trigger.patterns.items()
                }
            )
            for trigger in checked(when)
        )

    def sources(self, citation: str, sources: Iterable[Source]) -> tuple[Source, ...]:
        cited = [Source(citation)] if citation.strip() else []
        return combined(map(self._source, (*sources, *cited)))

    def summary(self, summary: Summary) -> Summary:
        _refuse_longer(summary.text, MAX_SUMMARY, "the summary", "shorten it")
        text = self._unforgotten(self._redacted(summary.text).strip())
        if not text:
            raise MemcuratorError("the summary is empty")
        title = self._unforgotten(self._label(summary.title))
        return replace(summary, title=title, text=text, author=self._label(summary.author))

    def session(self, session: Session) -> Session:
        """The user did not write these fields, so redacting them needs no note."""
        if not session.format or not session.id:
            raise MemcuratorError("a session needs a format and an id")
        labels = {
            name: shorten(redact(one_line(getattr(session, name))), MAX_LABEL)
            for name in ("title", "started", "updated", "branch", "commit", "remote")
        }
        labels["title"] = self._memory.without_forgotten(labels["title"])
        return replace(session, path=redact(session.path), cwd=redact_folder(session.cwd), **labels)

    def _source(self, source: Source) -> Source:
        quote = shorten(self._line(source.quote), MAX_QUOTE)
        is_of_now = not (source.added or source.session or source.anchor)
        return Source(
            ref=self._label(source.ref) or self.default_source.ref,
            added=_day(source.added) if source.added else self._today,
            quote="" if self._memory.is_forgotten(quote) else self._unforgotten(quote),
            session=one_line(source.session),
            anchor=one_line(source.anchor),
            branch=self._label(source.branch),
            commit=self._label(source.commit) or (self._head if is_of_now else ""),
        )

    def _unforgotten(self, text: str) -> str:
        """A transcript still holds what was erased, and a summary or quote can bring it back."""
        cleared = self._memory.without_forgotten(text)
        if cleared != text:
            self._note("Left out words that were erased with `forget`.")
        return cleared

    def _label(self, text: str) -> str:
        return shorten(self._line(text), MAX_LABEL)

    def _line(self, text: str) -> str:
        if not text:
            return ""
        # Some secrets are known by their line breaks, and others only once lines are joined.
        redacted = self._redacted(text)
        line = one_line(redacted)
        return line if line == redacted else self._redacted(line)

    def _redacted(self, text: str) -> str:
        redacted = redact(text)
        if redacted != text and (kinds := secrets_in(text)):
            self._note(f"Redacted before storing: {', '.join(kinds)}.")
        return redacted


def origin(source: Source) -> tuple[str, ...]:
    """What makes two sources the same one, whenever each was added."""
    return source.ref, source.quote, source.session, source.anchor


def combined(*groups: Iterable[Source]) -> tuple[Source, ...]:
    """Each source once, under its earliest date, earliest first."""
    found: dict[tuple[str, ...], Source] = {}
    everything = [source for group in groups for source in group]
    for source in sorted(everything, key=lambda source: source.added):
        found.setdefault(origin(source), source)
    return tuple(found.values())


def _day(text: str) -> str:
    try:
        return date.fromisoformat(text[:10]).isoformat()
    except ValueError:
        raise MemcuratorError(f"a source's date must be YYYY-MM-DD, not {text[:20]!r}") from None


def _refuse_longer(text: str, limit: int, what: str, advice: str) -> None:
    if len(text) > limit:
        raise MemcuratorError(
            f"{what} has {len(text):,} characters and the limit is {limit:,}: {advice}"
        )
