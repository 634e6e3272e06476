"""Whether two rules that clash somewhere are about the same thing, or only share a frame."""

from collections.abc import Sequence
from itertools import product

from memcurator.matching.alignment import Side, telling, weight
from memcurator.matching.claims import Term

_CONTEXT_IF_BOTH_DIFFER = 3


class Clash:
    """Terms of one rule that seem to be at odds with terms of another."""

    def __init__(self, a: Side, ours: Sequence[Term], b: Side, theirs: Sequence[Term]) -> None:
        self._ours, self._theirs = _Setting(a, ours), _Setting(b, theirs)

    def is_real(self, agreement: float, mutual: float = 0.3, context: float = 1) -> bool:
        """Whether the sentences around the terms agree, and name no rival subjects.

        One sentence must have the share `agreement` of its other terms in the other text,
        both must have the share `mutual`, and those terms must weigh `context`.
        """
        less, more = sorted((self._ours.agreement(), self._theirs.agreement()))
        if more < agreement or less < mutual:
            return False
        if self._ours.says_more() and self._theirs.says_more():
            context = max(context, _CONTEXT_IF_BOTH_DIFFER)
        if min(self._ours.context(), self._theirs.context()) < context:
            return False
        rivals = product(self._ours.particulars(), self._theirs.particulars())
        return not any(self._are_rivals(ours, theirs) for ours, theirs in rivals)

    def _are_rivals(self, ours: Term, theirs: Term) -> bool:
        """Whether two different terms have the same place in their rules."""
        if ours.role == theirs.role != "plain" or ours.position == theirs.position == 0:
            return True
        if "contrast" in (ours.clause.kind, theirs.clause.kind):
            return ours.clause.kind == theirs.clause.kind
        return self._ours.side.in_place_of(ours, self._theirs.side, theirs)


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

    def says_more(self) -> bool:
        """Whether it has terms of its own, up to the end of the clashing clause."""
        end = self._clause.terms[-1].position
        return any(
            term not in self.side.twins and term.position <= end for term in telling(self._terms)
        )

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
