"""How two texts stand to each other. The answer depends on nothing but the two."""

from itertools import product
from math import sqrt

from memcurator.matching import polarity, sequence, slots
from memcurator.matching.alignment import Side, align, telling
from memcurator.matching.claims import Term
from memcurator.matching.grammar import OPPOSED
from memcurator.matching.reader import read_claim
from memcurator.model.draft import Relation
from memcurator.text import wording

SAME_WORDING = "the same wording"
_RELATED = 0.35
_LEAST_OVERLAP = 0.2
_REPEATED = 0.7  # how much of the longer text the shorter must have
_REWORDED = 0.8  # and of both, when each has words of its own

# The ways in which one rule contradicts another. Each yields its reasons.
_CONTRADICTIONS = (
    polarity.reversed_choices,
    polarity.denials,
    polarity.omissions,
    sequence.reversed_steps,
    slots.opposites,
    slots.quantities,
    slots.choices,
    sequence.exchanges,
)


def compare(a: str, b: str) -> Relation:
    return judge(a, b)[0]


def judge(a: str, b: str) -> tuple[Relation, str]:
    """The relation, and the reason for it in a few words."""
    if wording(a) == wording(b):
        return "duplicate", SAME_WORDING
    ours, theirs = align(read_claim(a), read_claim(b))
    overlap = sqrt(ours.share(ours.terms) * theirs.share(theirs.terms))
    if overlap < _LEAST_OVERLAP:
        return "new", ""
    for contradictions in _CONTRADICTIONS:
        if reason := next(contradictions(ours, theirs), ""):
            return "conflict", reason
    if _repeats(ours, theirs) or _repeats(theirs, ours):
        return "duplicate", "they say the same in nearly the same words"
    return "related" if overlap >= _RELATED else "new", ""


def _repeats(short: Side, long: Side) -> bool:
    """Whether `long` says all that `short` does, in the same sense, and little more."""
    if long.share(long.terms) < _REPEATED or not short.twins:
        return False
    if telling(short.own) and not _differ_in_passing(short, long):
        return False
    return not any(map(_narrows, telling(long.own))) and _same_sense(short) and _same_sense(long)


def _differ_in_passing(short: Side, long: Side) -> bool:
    """Whether each has only an ordinary word or so of its own, and not in place of the other's."""
    ours, theirs = telling(short.own), telling(long.own)
    return (
        min(short.share(short.terms), long.share(long.terms)) >= _REWORDED
        and not any(term.named or _narrows(term) for term in (*ours, *theirs))
        and not any(short.in_place_of(a, long, b) for a, b in product(ours, theirs))
    )


def _narrows(term: Term) -> bool:
    """Whether a rule with this term is a different rule, and not just a fuller one."""
    if term.clause.kind in ("label", "aside"):
        return False
    return term.word.number or term.word.path or term.role in ("subject", "scope")


def _agree(term: Term, twin: Term) -> bool:
    return term.sense == twin.sense and {term.after, twin.after} not in OPPOSED


def _same_sense(side: Side) -> bool:
    return all(
        any(_agree(term, twin) for twin in twins) or term.clause.kind == "label"
        for term, twins in side.twins.items()
    )
