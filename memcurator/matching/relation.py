"""How two texts stand to each other. The answer depends on nothing but the two."""

from itertools import product
from math import sqrt

from rapidfuzz import fuzz

from memcurator.matching.alignment import Side, align
from memcurator.matching.clauses import Term, read_rule, telling, weight
from memcurator.matching.conflicts import conflict
from memcurator.matching.grammar import DIRECTED, LIST_GLUE, OPPOSED
from memcurator.model.draft import Relation
from memcurator.text import short_options, wording

SAME_WORDING = "the same wording"
_RELATED = 0.35
_LEAST_OVERLAP = 0.2
_LOOKALIKE = 85
_LEAST_CORE = 3  # in terms
_REPEATED = 0.78  # how much of each text the other must have


def compare(a: str, b: str) -> Relation:
    return judge(a, b)[0]


def judge(a: str, b: str) -> tuple[Relation, str]:
    """The relation, and the reason for it in a few words."""
    if wording(a) == wording(b):
        return "duplicate", SAME_WORDING
    first, second = read_rule(a), read_rule(b)
    ours, theirs = align(first, second)
    overlap = sqrt(ours.share(ours.terms) * theirs.share(theirs.terms))
    if overlap < _LEAST_OVERLAP:
        return "related" if fuzz.ratio(a, b) >= _LOOKALIKE else "new", ""
    if reason := conflict(ours, theirs):
        return "conflict", reason
    has_other_options = short_options(a) - short_options(b) and short_options(b) - short_options(a)
    if not (first.cut or second.cut or has_other_options) and _repeats(ours, theirs):
        return "duplicate", "they say the same in nearly the same words"
    return "related" if overlap >= _RELATED else "new", ""


def _repeats(a: Side, b: Side) -> bool:
    """Whether the two say the same in the same sense, but for an ordinary word or so."""
    if any(t.clause.asserts for t in a.terms) != any(t.clause.asserts for t in b.terms):
        return False  # one only gives it as an example, perhaps of what not to do
    ours, theirs = _core(a, b), _core(b, a)
    if min(a.share(ours), b.share(theirs)) < _REPEATED:
        return False
    own_a, own_b = _unanswered(a, ours), _unanswered(b, theirs)
    # One word in place of another may be a synonym, or an opposite that we do not know.
    replaced = any(
        a.in_place_of(first, b, second)
        for first, second in product(own_a, own_b)
        if telling([first, second])
    )
    narrowed = any(map(_narrows, telling(own_a + own_b)))
    return not (replaced or narrowed or is_reversed(a.twins)) and _same_sense(a) and _same_sense(b)


def _core(side: Side, other: Side) -> list[Term]:
    """Its terms, less any reason, example or further remark that only this one of the two has."""
    if telling(other.own) or weight(side.twins) < _LEAST_CORE or side.share(side.terms) < 0.5:
        return side.terms
    if "but" in side.tokens:  # what follows takes something back
        return side.terms
    return [
        term
        for clause in side.clauses
        if side.share(clause.terms) or clause.kind in ("condition", "exception")
        for term in clause.terms
    ]


def _unanswered(side: Side, terms: list[Term]) -> list[Term]:
    """The terms that the other text lacks. Reasons and examples may be put differently."""
    return [term for term in terms if term not in side.twins and term.clause.kind != "aside"]


def _narrows(term: Term) -> bool:
    """Whether a rule with this term is a different rule, and not just a fuller one."""
    if term.clause.kind == "label":
        return False
    return term.named or term.word.number or term.role in ("subject", "scope") or not term.position


def _same_sense(side: Side) -> bool:
    return all(
        term.clause.kind == "label" or any(agree(term, twin) for twin in twins)
        for term, twins in side.twins.items()
    )


def agree(term: Term, twin: Term) -> bool:
    """Whether one word is meant the same way in two places."""
    return term.sense == twin.sense and {term.after, twin.after} not in OPPOSED


def is_reversed(twins: dict[Term, list[Term]]) -> bool:
    """Whether "to", "on" or the like leads to one term here, and to another there."""
    return any(
        term.after in DIRECTED
        and not any(twin.after == term.after or twin.after in LIST_GLUE for twin in found)
        and any(twin.after == term.after for others in twins.values() for twin in others)
        for term, found in twins.items()
    )
