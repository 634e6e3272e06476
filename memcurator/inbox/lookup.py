"""What the store already says about a candidate: its nearest entries, and past rejections."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec.structs import replace

from memcurator.extraction.known_topics import KnownTopics
from memcurator.inbox.settled import Settled
from memcurator.matching import Matcher
from memcurator.model.draft import Candidate, Match
from memcurator.model.memory import Memory, Rejection

if TYPE_CHECKING:
    from memcurator.matching.semantic import Embedder

_MODEL_SAYS = "so the model says"


class MemoryLookup:
    def __init__(self, memory: Memory, embedder: "Embedder | None" = None) -> None:
        self.memory = memory
        self.matcher = Matcher(memory.live, embedder)
        self._rejections = Matcher([each.as_entry() for each in memory.rejections.values()])
        self._nearest: dict[str, list[Match]] = {}
        self._rejected: dict[str, Rejection | None] = {}

    @cached_property
    def settled(self) -> Settled:
        return Settled(self.memory)

    @cached_property
    def topics(self) -> KnownTopics:
        return KnownTopics(self.memory.topics)

    def look_up(self, texts: Sequence[str]) -> None:
        """Match many texts in one pass, ahead of the questions below."""
        texts = [text for text in texts if text not in self._nearest]
        if not texts:
            return
        verdicts = zip(self.matcher.match(texts), self._rejections.match(texts), strict=True)
        for text, (stored, rejected) in zip(texts, verdicts, strict=True):
            self._nearest[text] = [match for match in stored.matches if match.relation != "new"]
            repeats = rejected.relation == "duplicate"
            self._rejected[text] = (
                self.memory.rejections[rejected.matches[0].id] if repeats else None
            )

    def matches(self, candidate: Candidate, text: str) -> list[Match]:
        """The entries worth showing beside a candidate that now says `text`, likeliest first."""
        if candidate.revises:
            entry = self.memory.entries.get(candidate.revises)
            differs = entry and entry.text != text
            return [Match(entry.id, entry.text, 1, "related")] if entry and differs else []
        self.look_up([text])
        matches = self._nearest[text]
        named = None if text != candidate.text else self._named_by_model(candidate, matches)
        return [named, *(each for each in matches if each.id != named.id)] if named else matches

    def rejection(self, candidate: Candidate) -> Rejection | None:
        self.look_up([candidate.text])
        twin = self.memory.rejections.get(self.settled.became(candidate.same_as))
        return self._rejected[candidate.text] or twin

    def excludes(self, candidate: Candidate) -> bool:
        """Whether it was erased, or the same turn gave it in other words and that was rejected."""
        if self.memory.is_forgotten(candidate.text):
            return True
        rejection = self.rejection(candidate)
        anchors = {source.anchor for source in rejection.sources} if rejection else set()
        return any(each.anchor in anchors for each in candidate.evidence if each.anchor)

    def _named_by_model(self, candidate: Candidate, matches: list[Match]) -> Match | None:
        # It may have named a waiting lesson, which has been approved since.
        opposite = candidate.contradicts or self.settled.became(candidate.opposes)
        same = candidate.repeats or self.settled.became(candidate.same_as)
        entries = self.memory.entries
        entry = entries.get(opposite) or entries.get(same)
        if entry is None or entry.pruned:
            return None
        ours = next((match for match in matches if match.id == entry.id), None)
        if ours and ours.relation == "conflict":
            return ours
        named = Match(entry.id, entry.text, ours.score if ours else 0, "duplicate", _MODEL_SAYS)
        return replace(named, relation="conflict") if entry.id == opposite else named
