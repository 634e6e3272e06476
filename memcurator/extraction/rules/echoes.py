"""Find where the same thing is said again. A word that is rare in the session counts for more."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from math import log, sqrt
from operator import attrgetter

from memcurator.extraction.language.terms import Terms
from memcurator.extraction.rules.dialogue import Statement

_REACH = 12  # uses of a term looked at on either side, which keeps a huge session linear
_SMOOTHING = 20  # statements, so that a short chat has no common words
_ECHO = 0.25

_order = attrgetter("order")


class Echoes:
    def __init__(self, statements: Sequence[Statement]) -> None:
        self._uses: dict[str, list[Statement]] = defaultdict(list)
        for said in statements:
            for term in said.terms:
                self._uses[term].append(said)
        self.mentions = {term: len(uses) for term, uses in self._uses.items()}
        total = len(statements) + _SMOOTHING
        self._weights = {term: log(total / count) for term, count in self.mentions.items()}
        self._size = cache(lambda terms: sqrt(self._weigh(terms)))

    def of(self, said: Statement, *, by_human: bool = False) -> dict[Statement, float]:
        """The statements of other messages that resemble this one, in order, and how closely."""
        sharing: list[Statement] = []
        for term in said.terms:
            uses = self._uses[term]
            place = bisect_left(uses, said.order, key=_order)
            sharing += uses[max(place - _REACH, 0) : place + _REACH]
        shared = Counter(other for other in sharing if other.message.human or not by_human)
        near = (other for other, terms in shared.items() if terms > 1)
        return {
            other: likeness
            for other in sorted(near, key=_order)
            if other.message is not said.message
            and (likeness := self.likeness(said, other)) > _ECHO
        }

    def likeness(self, first: Statement, second: Statement) -> float:
        """From 0 to 1: the cosine of their weighted terms."""
        shared = first.terms & second.terms
        if not shared:
            return 0.0
        # Rounding hides the order in which a set was summed, which differs from run to run.
        return round(self._weigh(shared) / (self._size(first.terms) * self._size(second.terms)), 6)

    def _weigh(self, terms: Terms) -> float:
        return sum(map(self._weights.__getitem__, terms))
