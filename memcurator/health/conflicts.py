"""Entries that contradict each other. Only the user can say which holds, so there is no fix."""

from collections.abc import Iterator, Sequence

from memcurator.health.overlaps import Overlap
from memcurator.model.health import Finding
from memcurator.model.memory import Entry
from memcurator.model.topics import is_global


def find(entries: Sequence[Entry], overlaps: Sequence[Overlap]) -> Iterator[Finding]:
    """One finding for each entry that a newer one contradicts, however many do."""

    def recency(position: int) -> tuple[str, int]:
        return max(source.added for source in entries[position].sources), position

    rivals: dict[int, tuple[int, str]] = {}
    for first, second, relation, reason in overlaps:
        if relation != "conflict" or (entries[first].confirmed and entries[second].confirmed):
            continue
        older, newer = sorted((first, second), key=recency)
        if older not in rivals or recency(newer) > recency(rivals[older][0]):
            rivals[older] = newer, reason
    for older, (newer, reason) in sorted(rivals.items()):
        yield _finding(entries[older], entries[newer], reason)


def _finding(older: Entry, newer: Entry, difference: str) -> Finding:
    ids = (older.id, newer.id)
    reason = "these contradict each other" + (f": {difference}" if difference else "")
    if is_global(older.topic) and not is_global(newer.topic):
        remedy = "confirm both if this project is an exception to the global entry, or edit one"
        return Finding("conflict", ids, reason, remedy)
    return Finding("conflict", ids, reason, "choose the one that holds, or confirm both")
