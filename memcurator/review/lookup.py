"""What the store already says about a candidate: its nearest entries, and past rejections."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from memcurator.extraction.known_topics import KnownTopics
from memcurator.matching import Matcher
from memcurator.model.draft import Candidate, Match
from memcurator.model.memory import Entry, Memory, Rejection
from memcurator.review.settled import Settled

if TYPE_CHECKING:
    from memcurator.matching.semantic import Embedder

MODEL_SAYS = "so the model says"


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

    def matches(
        self, text: str, repeats: Sequence[str] = (), contradicts: Sequence[str] = ()
    ) -> list[Match]:
        """The entries worth showing beside a text, the likeliest first."""
        self.look_up([text])
        matches = self._nearest[text]
        named = self._named_by_model(repeats, contradicts, matches)
        return [named, *(each for each in matches if each.id != named.id)] if named else matches

    def rejection(self, text: str, repeats: Sequence[str] = ()) -> Rejection | None:
        self.look_up([text])
        return self._rejected[text] or self.memory.rejections.get(self.settled.became(repeats))

    def excludes(self, candidate: Candidate) -> bool:
        """Whether it was erased, or the same turn gave it in other words and that was rejected."""
        if self.memory.is_forgotten(candidate.text):
            return True
        rejection = self.rejection(candidate.text, candidate.same_as)
        anchors = {source.anchor for source in rejection.sources} if rejection else set()
        return any(each.anchor in anchors for each in candidate.evidence if each.anchor)

    def _named_by_model(
        self, repeats: Sequence[str], contradicts: Sequence[str], matches: list[Match]
    ) -> Match | None:
        opposite = self._entry_among(contradicts)
        if (entry := opposite or self._entry_among(repeats)) is None:
            return None
        ours = next((match for match in matches if match.id == entry.id), None)
        if ours and ours.relation == "conflict":
            return ours
        score = ours.score if ours else 0
        return Match(
            entry.id, entry.text, score, "conflict" if opposite else "duplicate", MODEL_SAYS
        )

    def _entry_among(self, names: Sequence[str]) -> Entry | None:
        """A model may have named a waiting lesson, which has been approved since."""
        entries = map(self.memory.entries.get, (*names, self.settled.became(names)))
        return next((entry for entry in entries if entry and not entry.pruned), None)
