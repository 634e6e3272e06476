"""Whether two rules that clash somewhere are about the same thing, or only share a frame."""

from collections.abc import Sequence
from itertools import product

from memcurator.matching.alignment import Side, telling, weight
from memcurator.matching.claims import Term

_LEAST_MUTUAL = 0.3


class Clash:
    """Terms of one rule that seem to be at odds with terms of another."""

    def __init__(self, a: Side, ours: Sequence[Term], b: Side, theirs: Sequence[Term]) -> None:
        self._ours, self._theirs = _Setting(a, ours), _Setting(b, theirs)

    def is_real(self, agreement: float, context: float = 1) -> bool:
        """Whether the sentences around the terms agree, and name no rival subjects.

        One sentence must have the share `agreement` of its other terms in the other text,
        and those must weigh `context`.
        """
        less, more = sorted((self._ours.agreement(), self._theirs.agreement()))
        if more < agreement or less < _LEAST_MUTUAL:
            return False
        if min(self._ours.context(), self._theirs.context()) < context:
            return False
        rivals = product(self._ours.particulars(), self._theirs.particulars())
        return not any(self._are_rivals(ours, theirs) for ours, theirs in rivals)

    def is_exact(self) -> bool:
        """Whether the sentences differ in nothing else."""
        return min(self._ours.agreement(), self._theirs.agreement()) >= 0.85 and self.is_real(0)

    def _are_rivals(self, ours: Term, theirs: Term) -> bool:
        """Whether two different terms have the same place in their rules."""
        if ours.role == theirs.role != "plain" or ours.position == theirs.position == 0:
            return True
        if "contrast" in (ours.clause.kind, theirs.clause.kind):
            return ours.clause.kind == theirs.clause.kind
        a, b = self._ours.side, self._theirs.side
        return any(
            (near := a.beside(ours, step)) and b.beside(theirs, step) in a.twins.get(near, ())
            for step in (-1, 1)
        )


class _Setting:
    """The rest of the sentence in which some clashing terms stand."""

    def __init__(self, side: Side, clashing: Sequence[Term]) -> None:
        self.side = side
        self._clause = clashing[0].clause
        self._terms = [
            term
            for term in side.sentence(self._clause)
            if term in side.twins or term not in clashing
        ]

    def agreement(self) -> float:
        return self.side.share(self._terms)

    def context(self) -> float:
        return weight(term for term in telling(self._terms) if term in self.side.twins)

    def particulars(self) -> list[Term]:
        """The terms, not in the other text, that narrow down what the clash is said of."""
        return [
            term
            for term in telling(self._terms)
            if term not in self.side.twins
            if term.clause is self._clause
            or term.clause.kind == "contrast"
            or term.role in ("subject", "scope")
            or not term.position
        ]
