"""Finding the few texts that share the most telling terms with another."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from heapq import nlargest
from math import fsum, log, sqrt

from rapidfuzz import process
from rapidfuzz.distance import JaroWinkler

from memcurator.language.index import index
from memcurator.matching.vocabulary import terms

# As if this many other texts were stored, so that a store of two does not find every word common.
_UNSEEN_TEXTS = 40
# Once this many texts share a rare term with the query, a common term only ranks them.
_ENOUGH_CANDIDATES = 400
_SHORTLIST = 16
_VARIANT_LIKENESS = 0.88
_VARIANT_CREDIT = 0.6


class Neighbours:
    def __init__(self, texts: Sequence[str]) -> None:
        self._terms = list(map(terms, texts))
        self._holders = index(enumerate(self._terms))
        self._vocabulary = sorted(self._holders)

    def nearest(self, text: str) -> dict[int, float]:
        """The positions of the likeliest texts, each with a similarity from 0 to 1."""
        wanted = terms(text)
        credits = self._credits(wanted)
        shared: dict[int, float] = defaultdict(float)
        for term in sorted(credits, key=lambda term: (len(self._holders[term]), term)):
            holders = self._holders[term]
            if len(holders) > len(shared) > _ENOUGH_CANDIDATES:
                holders = [position for position in shared if term in self._terms[position]]
            for position in holders:
                shared[position] += credits[term]
        size = self._size(wanted)
        rough = [(credit / sqrt(len(self._terms[at])), at) for at, credit in shared.items()]
        likeliest = [at for _, at in nlargest(_SHORTLIST, rough)]
        return {
            at: min(shared[at] / sqrt(size * self._size(self._terms[at])), 1) for at in likeliest
        }

    def _credits(self, wanted: set[str]) -> dict[str, float]:
        """What each stored term earns a text: in full if it is wanted, less if it is like one."""
        credits = {
            variant: min(self._weight(term), self._weight(variant)) * _VARIANT_CREDIT
            for term in sorted(wanted)
            for variant in self._variants(term)
        }
        return credits | {term: self._weight(term) for term in wanted if term in self._holders}

    def _variants(self, term: str) -> list[str]:
        """Stored terms that may be a misspelling of this one, or from the same root."""
        if not term.isalpha():
            return []
        start = bisect_left(self._vocabulary, term[:3])
        end = bisect_left(self._vocabulary, term[:3] + "\uffff", start)
        found = process.extract(
            term,
            self._vocabulary[start:end],
            scorer=JaroWinkler.similarity,
            score_cutoff=_VARIANT_LIKENESS,
            limit=3,
        )
        return [variant for variant, _, _ in found]

    def _weight(self, term: str) -> float:
        return log((len(self._terms) + _UNSEEN_TEXTS) / (len(self._holders.get(term, ())) + 1))

    def _size(self, found: set[str]) -> float:
        return fsum(map(self._weight, found))
