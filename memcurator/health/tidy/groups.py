"""Cut a store that is too large for one request into groups of related entries."""

from collections.abc import Iterator, Sequence

from memcurator.extraction.assisted.digest import size
from memcurator.matching.neighbours import Neighbours
from memcurator.model.memory import Entry

MAX_ENTRIES = 600  # past this, an answer takes too long and misses more
MAX_BYTES = 150_000
_BYTES_AROUND_TEXT = 90
_LEAST_LIKENESS = 0.25
_MAX_RELATIVES = 20


def groups(entries: Sequence[Entry], max_bytes: int) -> list[list[Entry]]:
    """Entries with words in common stay together, and otherwise those of one topic."""
    entries = sorted(entries, key=lambda entry: entry.topic)
    max_bytes = min(max_bytes, MAX_BYTES)
    if len(entries) <= MAX_ENTRIES and _size(entries) <= max_bytes:
        return [entries] if entries else []
    found: list[list[Entry]] = [[]]
    room = max_bytes
    for relatives in _related(entries):
        if found[-1] and (_size(relatives) > room or len(found[-1] + relatives) > MAX_ENTRIES):
            found.append([])
            room = max_bytes
        found[-1] += relatives
        room -= _size(relatives)
    return found


def _size(entries: Sequence[Entry]) -> int:
    return sum(size(entry.text) + _BYTES_AROUND_TEXT for entry in entries)


def _related(entries: Sequence[Entry]) -> Iterator[list[Entry]]:
    """The likest pairs are joined first, for as long as a set stays small."""
    neighbours = Neighbours([entry.text for entry in entries])
    pairs = [
        (likeness, one, other)
        for one, entry in enumerate(entries)
        for other, likeness in neighbours.nearest(entry.text).items()
        if likeness >= _LEAST_LIKENESS
    ]
    sets = [[at] for at in range(len(entries))]
    for _, one, other in sorted(pairs, reverse=True):
        if (
            sets[one] is not sets[other]
            and len(joined := sets[one] + sets[other]) <= _MAX_RELATIVES
        ):
            for at in joined:
                sets[at] = joined
    for at, members in enumerate(sets):
        if at == min(members):
            yield [entries[each] for each in sorted(members)]
