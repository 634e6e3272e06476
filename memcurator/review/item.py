"""A candidate or a summary in a review: what the user made of it, and the changes that follow."""

from collections.abc import Mapping
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from memcurator.model.changes import Add, Change, Cite, Edit, Pin, Reject, Summarize
from memcurator.model.draft import Candidate, Evidence
from memcurator.model.memory import FORGOTTEN, Entry, Memory, Source, Summary
from memcurator.model.topics import Category, is_global, rescoped
from memcurator.model.transcript import Session

MAX_SOURCES = 20

Choice = Literal["undecided", "approved", "cited", "merged", "replacing", "rejected"]


class Item(Struct, frozen=True, omit_defaults=True):
    key: str
    proposed: Candidate
    text: str
    category: Category
    topic: str
    pinned: bool = False
    choice: Choice = "undecided"
    target: Entry | None = None  # the stored entry, as it was when it was cited or merged into
    merged: str = ""  # what the target will say

    @classmethod
    def of(cls, candidate: Candidate) -> "Item":
        return cls(candidate.key, candidate, candidate.text, candidate.category, candidate.topic)

    @property
    def undecided(self) -> bool:
        return self.choice == "undecided"

    @property
    def is_own(self) -> bool:
        """Whether the user typed or picked it."""
        return self.proposed.origin == "user"

    @property
    def untouched(self) -> bool:
        return not self.is_own and self == Item.of(self.proposed)

    @property
    def edited(self) -> bool:
        return self.text != self.proposed.text

    @property
    def outcome(self) -> str:
        """What memory will say."""
        return self.merged or self.text

    @property
    def is_passage(self) -> bool:
        """Whether it is a lead that nobody has worded or accepted yet."""
        return self.proposed.lead and not self.edited and self.choice in ("undecided", "rejected")

    @property
    def sessions(self) -> list[str]:
        """The keys of those that it quotes."""
        return list(dict.fromkeys(each.session for each in self.proposed.evidence if each.session))

    def without_forgotten(self, memory: Memory) -> "Item | None":
        """None if it holds erased words. Undecided, if only the entry that it went into did."""
        proposed, target = self.proposed, self.target
        quotes = (each.quote for each in proposed.evidence)
        if _holds_forgotten(memory, self.text, self.topic, proposed.text, proposed.why, *quotes):
            return None
        if target is None:
            return self
        texts = (self.merged, target.text, *(source.quote for source in target.sources))
        if target.id in memory.entries and not _holds_forgotten(memory, *texts):
            return self
        return replace(self, choice="undecided", target=None, merged="")

    def changes(self, sessions: Mapping[str, Session]) -> list[Change]:
        if self.undecided:
            return []
        evidence = self.proposed.evidence
        if self.choice == "rejected":
            quoted = tuple(_source(each, sessions) for each in evidence[:MAX_SOURCES])
            return [Reject(self.proposed.text, self.category, self.topic, quoted)]
        sources = tuple(_source(each, sessions) for each in _best_of_each_session(evidence))
        if self.target:
            return self._changes_to(self.target, sources)
        return [self._approval(sources)]

    def _approval(self, sources: tuple[Source, ...]) -> Change:
        given = self.proposed.change
        if given is None:
            given = Add(self.text, self.category, sources=sources, files=self.proposed.files)
        if isinstance(given, Add):
            given = replace(given, pinned=given.pinned or self.pinned)
        elif not isinstance(given, Edit):
            return given
        return replace(given, text=self.text, category=self.category, topic=self.topic)

    def _changes_to(self, target: Entry, sources: tuple[Source, ...]) -> list[Change]:
        changes: list[Change] = []
        if self.choice != "cited":
            changes.append(Edit(target.id, self.merged, sources=sources, rev=target.rev))
        elif sources:
            changes.append(Cite(target.id, sources=sources))
        if self.pinned and not target.pinned:
            changes.append(Pin(target.id))
        if is_global(self.topic) and not is_global(target.topic):
            topic = rescoped(target.topic, target.category, everywhere=True)
            changes.append(Edit(target.id, topic=topic))
        return changes


class SummaryItem(Struct, frozen=True, omit_defaults=True):
    key: str  # its session's
    summary: Summary
    choice: Choice = "undecided"

    @property
    def undecided(self) -> bool:
        return self.choice == "undecided"

    @property
    def edited(self) -> bool:
        return self.summary.author == "user"

    @property
    def untouched(self) -> bool:
        return self.undecided and not self.edited

    @property
    def on_request(self) -> bool:
        """One that was assembled without a model mostly repeats the first question."""
        return self.untouched and self.summary.author == "assembled"

    @property
    def text(self) -> str:
        return self.summary.title

    @property
    def sessions(self) -> list[str]:
        return [self.key]

    def without_forgotten(self, memory: Memory) -> "SummaryItem":
        title, text = map(memory.without_forgotten, (self.summary.title, self.summary.text))
        return replace(self, summary=replace(self.summary, title=title, text=text))

    def changes(self, sessions: Mapping[str, Session]) -> list[Change]:
        if self.choice != "approved" or self.key not in sessions:
            return []
        return [Summarize(sessions[self.key], self.summary)]


def _holds_forgotten(memory: Memory, *texts: str) -> bool:
    return any(FORGOTTEN in memory.without_forgotten(text) for text in texts)


def _best_of_each_session(evidence: tuple[Evidence, ...]) -> list[Evidence]:
    best: dict[str, Evidence] = {}
    for each in evidence:
        best.setdefault(each.ref or each.session, each)
    return list(best.values())[:MAX_SOURCES]


def _source(evidence: Evidence, sessions: Mapping[str, Session]) -> Source:
    session = sessions.get(evidence.session) or next(iter(sessions.values()))
    return Source(
        ref=evidence.ref or session.citation,
        quote=evidence.quote,
        session="" if session.format == "import" else session.key,
        anchor=evidence.anchor,
        branch=session.branch,
        commit=session.commit,
    )
