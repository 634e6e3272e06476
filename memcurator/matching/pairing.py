"""The duplicates and conflicts within one set of texts, without comparing all with all."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Literal

from msgspec import Struct

from memcurator.language.index import index
from memcurator.matching.relation import SAME_WORDING, judge
from memcurator.matching.vocabulary import terms
from memcurator.model.progress import Progress
from memcurator.text import wording

_PROBES = 5  # how many of a text's rarest terms are looked up
_WINDOW = 16  # how far to either side, among the texts that hold such a term
_CANDIDATES = 10
_CROWD = 4  # more texts than this, equally alike, are a list that shares a frame
_LEAST_OVERLAP = 0.5
_PROGRESS_STEP = 500


class Pair(Struct, frozen=True):
    first: int
    second: int  # always the greater
    relation: Literal["duplicate", "conflict"]
    reason: str


def pairs(texts: Sequence[str], progress: Progress | None = None) -> Iterator[Pair]:
    """Pairs of positions, a bounded number for each text.

    Many copies of one text are each paired with the first, so follow the pairs to get clusters.
    `progress(done, total)` may raise Cancelled.
    """
    originals: dict[str, int] = {}
    for position, text in enumerate(texts):
        first = originals.setdefault(wording(text), position)
        if first != position:
            yield Pair(first, position, "duplicate", SAME_WORDING)

    partners = _Partners({at: terms(texts[at]) for at in originals.values()})
    seen = set()
    for done, (position, others) in enumerate(partners):
        if progress and done % _PROGRESS_STEP == 0:
            progress(done, len(originals))
        for other in others:
            first, second = sorted((position, other))
            if (first, second) in seen:
                continue
            seen.add((first, second))
            relation, reason = judge(texts[first], texts[second])
            if relation == "duplicate" or relation == "conflict":
                yield Pair(first, second, relation, reason)
            if relation == "duplicate" and other < position:
                break  # the earlier text speaks for both


class _Partners:
    """For each text, the few others that are worth reading beside it."""

    def __init__(self, term_sets: dict[int, set[str]]) -> None:
        counts = Counter(chain.from_iterable(term_sets.values()))
        by_frequency = sorted(counts, key=lambda term: (-counts[term], term))
        rank = {term: number for number, term in enumerate(by_frequency)}
        self._first_unique = sum(count > 1 for count in counts.values())
        # Commonest terms first, so that sorting brings texts of one frame side by side.
        rows = sorted((sorted(map(rank.__getitem__, found)), at) for at, found in term_sets.items())
        self._ranks = [ranks for ranks, _ in rows]
        self._positions = [position for _, position in rows]
        self._holders = index(enumerate(self._ranks))

    def __iter__(self) -> Iterator[tuple[int, list[int]]]:
        first_of_twins = 0
        for row, position in enumerate(self._positions):
            if self._ranks[row] != self._ranks[first_of_twins]:
                first_of_twins = row
            # Twins have the same terms, and may yet say the same or the opposite.
            twins = range(first_of_twins, min(row, first_of_twins + _CROWD))
            yield position, [self._positions[other] for other in (*twins, *self._closest(row))]

    def _closest(self, row: int) -> list[int]:
        own = set(self._ranks[row])
        alike = []
        for other in self._candidates(row):
            shared = len(own.intersection(self._ranks[other]))
            if shared >= _LEAST_OVERLAP * len(own):
                alike.append((shared / (len(own) + len(self._ranks[other]) - shared), other))
        alike.sort(reverse=True)
        crowd = alike[_CROWD][0] if len(alike) > _CROWD else 0
        return [other for likeness, other in alike if likeness > crowd]

    def _candidates(self, row: int) -> set[int]:
        ranks = self._ranks[row]
        probes = ranks[: bisect_left(ranks, self._first_unique)][-_PROBES:]
        votes: Counter[int] = Counter()
        for term in probes:
            holders = self._holders[term]
            here = bisect_left(holders, row)
            votes.update(holders[max(here - _WINDOW, 0) : here + _WINDOW + 1])
        del votes[row]
        needed = 1 if len(ranks) <= 2 else 2
        found = [other for other, count in votes.items() if count >= needed]
        found.sort(key=lambda other: (-votes[other], abs(other - row)))
        # Within a long list of one frame, it is the one rare term that points at a partner.
        rarest = self._holders[probes[-1]] if probes else []
        partners = rarest if len(rarest) <= _CROWD else []
        return {*found[:_CANDIDATES], *partners} - {row}
