"""Which entries repeat or contradict each other, by their positions in a list."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from memcurator.matching import Matcher, pairs
from memcurator.model.draft import Relation
from memcurator.model.memory import Entry

Progress = Callable[[int, int], None]

# Past this many, pairing the whole store is quicker than looking each one up.
_MOST_LOOKUPS = 200


class Overlap(NamedTuple):
    first: int
    second: int
    relation: Relation
    reason: str


def among(entries: Sequence[Entry], progress: Progress | None = None) -> list[Overlap]:
    found = pairs([entry.text for entry in entries], progress)
    return [Overlap(pair.first, pair.second, pair.relation, pair.reason) for pair in found]


def touching(
    entries: Sequence[Entry], chosen: Sequence[Entry], progress: Progress | None = None
) -> list[Overlap]:
    """Only the overlaps in which a chosen entry takes part."""
    position = {entry.id: index for index, entry in enumerate(entries)}
    if len(chosen) > _MOST_LOOKUPS:
        wanted = {position[entry.id] for entry in chosen}
        return [each for each in among(entries, progress) if wanted & {each.first, each.second}]
    verdicts = Matcher(entries).match([entry.text for entry in chosen]) if chosen else []
    found = {}
    for entry, verdict in zip(chosen, verdicts, strict=True):
        for match in verdict.matches:
            if match.id != entry.id and match.relation in ("duplicate", "conflict"):
                first, second = sorted((position[entry.id], position[match.id]))
                found[first, second] = Overlap(first, second, match.relation, match.reason)
    return list(found.values())
