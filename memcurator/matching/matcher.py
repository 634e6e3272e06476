"""Holding new texts against the stored entries."""

from collections.abc import Sequence
from heapq import nlargest

from rapidfuzz import fuzz, process

from memcurator.matching.neighbours import Neighbours
from memcurator.matching.relation import SAME_WORDING, judge
from memcurator.matching.semantic import Embedder
from memcurator.model.draft import Match, Verdict
from memcurator.model.memory import Entry
from memcurator.model.rule import Rule

NEAREST = 3
_ALIKE = 300
_JUDGED = 6
_WORTH_READING = 0.2
_RELATED = 0.28
# How much of a score comes from meaning, when there is an embedder.
_MEANING_SHARE = 0.65


class Matcher:
    def __init__(
        self, entries: Sequence[Entry] | Sequence[Rule], embedder: Embedder | None = None
    ) -> None:
        self._entries = entries
        self._texts = [entry.text for entry in entries]
        self._neighbours = Neighbours(self._texts)
        self._embedder = embedder

    @classmethod
    def for_one_text(cls, entries: Sequence[Entry], text: str) -> "Matcher":
        """Over the entries spelt most like it. Indexing a large store would cost far more."""
        texts = [entry.text.lower() for entry in entries]
        alike = process.extract(text.lower(), texts, scorer=fuzz.token_sort_ratio, limit=_ALIKE)
        return cls([entries[at] for _, _, at in alike])

    def match(self, texts: Sequence[str]) -> list[Verdict]:
        """For each text, its nearest three entries and how it stands to the first."""
        scores = [self._neighbours.nearest(text) for text in texts]
        if self._embedder and texts and self._texts:
            meanings = self._embedder.similarities(texts, self._texts)
            scores = list(map(_blend, scores, meanings))
        return list(map(self._verdict, texts, scores))

    def _verdict(self, text: str, scores: dict[int, float]) -> Verdict:
        if len(scores) < NEAREST:
            scores = self._lookalikes(text) | scores
        nearest = nlargest(_JUDGED, scores, key=lambda at: (scores[at], self._texts[at] == text))
        judged = [_match(text, self._entries[at], scores[at], at == nearest[0]) for at in nearest]
        matches = nlargest(NEAREST, judged, key=lambda match: match.score)
        return Verdict(text, matches[0].relation if matches else "new", tuple(matches))

    def _lookalikes(self, text: str) -> dict[int, float]:
        """The nearest by spelling alone, for a text that shares next to no terms with any."""
        lowered = map(str.lower, self._texts)
        found = process.extract(text.lower(), lowered, scorer=fuzz.ratio, limit=NEAREST)
        # Any two sentences are about half alike by this measure, so only the top end counts.
        return {at: (likeness / 100) ** 4 / 2 for _, likeness, at in found}


def _blend(by_words: dict[int, float], by_meaning: Sequence[float]) -> dict[int, float]:
    nearest = nlargest(_JUDGED, range(len(by_meaning)), key=by_meaning.__getitem__)
    return {
        at: _MEANING_SHARE * max(by_meaning[at], 0) + (1 - _MEANING_SHARE) * by_words.get(at, 0)
        for at in (*by_words, *nearest)
    }


def _match(text: str, entry: Entry | Rule, score: float, is_nearest: bool) -> Match:
    worth_reading = is_nearest or score >= _WORTH_READING
    relation, reason = judge(text, entry.text) if worth_reading else ("new", "")
    if relation in ("duplicate", "conflict"):
        # It outranks a slightly closer entry that only resembles the text.
        score = 1 if reason == SAME_WORDING else (1 + score) / 2 - 0.01
    elif score >= _RELATED or relation == "related":
        relation = "related"
    else:
        relation, reason = "new", ""
    place = entry.id if isinstance(entry, Entry) else entry.place
    return Match(place, entry.text, round(min(score, 1.0), 3), relation, reason)
