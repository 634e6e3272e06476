"""Proposals that are at hand, arranged for a review."""

from collections.abc import Sequence

from msgspec.structs import replace

from memcurator.model.proposal import Proposal
from memcurator.review.lookup import MemoryLookup
from memcurator.review.review import Pile

URGENT = 0.8  # what is worth more than this comes before any lesson
OF_EACH_ORIGIN = 3


def of_origin(origin: str, proposals: Sequence[Proposal]) -> Pile:
    return Pile(origin, lambda _: proposals, origin)


def best_first(proposals: Sequence[Proposal], lessons: Pile) -> Pile:
    """A short queue: a few of each urgent kind, then the lessons. The rest is a key away."""
    urgent: list[Proposal] = []
    rest: list[Proposal] = []
    for each in sorted(proposals, key=lambda each: -each.worth):
        has_room = sum(other.origin == each.origin for other in urgent) < OF_EACH_ORIGIN
        (urgent if each.worth > URGENT and has_room else rest).append(each)
    later = [replace(each, worth=0) for each in rest]

    def offers(lookup: MemoryLookup) -> list[Proposal]:
        first = [*urgent, *lessons.offers(lookup)]
        return [*first, *(later if first else rest)]

    return lessons._replace(offers=offers)
