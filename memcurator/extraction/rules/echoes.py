"""Find where the same thing is said again. A word that is rare in the session counts for more."""

from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from math import log, sqrt

from memcurator.extraction.rules.dialogue import Statement

_REMEMBERED = 12  # statements for each term, which keeps a huge session linear
_SMOOTHING = 20  # statements, so that a short chat has no common words
_ECHO = 0.25


class Echoes:
    def __init__(self, statements: Sequence[Statement]) -> None:
        self.mentions = Counter(term for said in statements for term in said.terms)
        total = len(statements) + _SMOOTHING
        self._weights = {term: log(total / count) for term, count in self.mentions.items()}
        self._sizes = {
            said: sqrt(sum(map(self._weights.__getitem__, said.terms))) for said in statements
        }
        self._echoes: dict[Statement, dict[Statement, float]] = {said: {} for said in statements}
        self._link(statements)

    def of(self, said: Statement) -> dict[Statement, float]:
        """The statements of other messages that resemble this one, and how closely."""
        return self._echoes[said]

    def likeness(self, first: Statement, second: Statement) -> float:
        """From 0 to 1: the cosine of their weighted terms."""
        shared = sum(map(self._weights.__getitem__, first.terms & second.terms))
        return shared and shared / (self._sizes[first] * self._sizes[second])

    def _link(self, statements: Sequence[Statement]) -> None:
        recent: dict[str, deque[Statement]] = defaultdict(lambda: deque(maxlen=_REMEMBERED))
        for said in statements:
            shared = Counter(earlier for term in said.terms for earlier in recent[term])
            for earlier, terms in shared.items():
                if terms > 1 and earlier.message is not said.message:
                    likeness = self.likeness(said, earlier)
                    if likeness > _ECHO:
                        self._echoes[said][earlier] = self._echoes[earlier][said] = likeness
            for term in said.terms:
                recent[term].append(said)
