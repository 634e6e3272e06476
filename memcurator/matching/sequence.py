"""Conflicts in which two rules have the same things in another order."""

from collections.abc import Iterator
from itertools import combinations

from memcurator.matching.alignment import Side
from memcurator.matching.clash import Clash
from memcurator.matching.grammar import LIST_GLUE

_DIRECTED = ("to", "from", "into", "than", "on")


def reversed_steps(a: Side, b: Side) -> Iterator[str]:
    """What comes first in one comes last in the other."""
    if not any(clause.time for clause in a.clauses):
        return
    single = [
        (term, twins[0]) for term, twins in a.twins.items() if len(twins + b.twins[twins[0]]) == 2
    ]
    for (first, first_twin), (second, second_twin) in combinations(single, 2):
        ours = first.clause.time - second.clause.time
        theirs = first_twin.clause.time - second_twin.clause.time
        same_force = (first.denied or second.denied) == (first_twin.denied or second_twin.denied)
        if ours * theirs < 0 and same_force and Clash(a, [first], b, [first_twin]).is_real(0.8):
            yield f"they put {first.word.text} and {second.word.text} in opposite orders"


def exchanges(a: Side, b: Side) -> Iterator[str]:
    """The same words, with two that are not items of a list in each other's places."""
    if a.own or b.own or len(a.terms) != len(b.terms):
        return
    moved = [(x, y) for x, y in zip(a.terms, b.terms, strict=True) if y not in a.twins[x]]
    if len(moved) != 2 or moved[1][0].after != moved[1][1].after:
        return
    (first, _), (second, _) = moved
    links = [term.after for term in a.terms[first.position + 1 : second.position + 1]]
    listed = any(links) and LIST_GLUE.issuperset(filter(None, links))
    if second.after in _DIRECTED or (len(links) > 1 and not listed):
        yield f"{first.word.text} and {second.word.text} have changed places"
