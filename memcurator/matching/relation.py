"""How two texts stand to each other. The answer depends on nothing but the two."""

from math import sqrt

from memcurator.matching.alignment import Side, align, telling, weight
from memcurator.matching.claims import read_claim
from memcurator.matching.conflicts import contradiction
from memcurator.model.draft import Relation
from memcurator.text import wording

SAME_WORDING = "the same wording"
_RELATED = 0.35
_LEAST_OVERLAP = 0.2
_REPEATED = 0.7  # how much of the longer text the shorter must have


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
    if reason := contradiction(ours, theirs):
        return "conflict", reason
    if _repeats(ours, theirs) or _repeats(theirs, ours):
        return "duplicate", "they say the same in nearly the same words"
    return "related" if overlap >= _RELATED else "new", ""


def _repeats(short: Side, long: Side) -> bool:
    """Whether `long` says all that `short` does, in the same sense, and little more."""
    if telling(short.own) or long.share(long.terms) < _REPEATED:
        return False
    narrowed = any(term.clause.kind == "exception" for term in long.own)
    return not narrowed and _same_sense(short) and _same_sense(long) and weight(short.twins) >= 1


def _same_sense(side: Side) -> bool:
    return all(
        any(term.sense == twin.sense for twin in twins) or term.clause.kind == "label"
        for term, twins in side.twins.items()
    )
