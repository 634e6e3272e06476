"""Cut a store that is too large for one request into groups of related entries."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from memcurator.matching.neighbours import Neighbours
from memcurator.model.rule import Rule

MAX_ENTRIES = 600  # past this, an answer takes too long and misses more
MAX_BYTES = 150_000
_BYTES_AROUND_TEXT = 90
_LEAST_LIKENESS = 0.25
_MAX_RELATIVES = 20


def groups(entries: Sequence[Rule], max_bytes: int) -> list[list[Rule]]:
    """Entries with words in common stay together, and otherwise those of one topic."""
    entries = sorted(entries, key=lambda rule: rule.entry.topic if rule.entry else "")
    max_bytes = min(max_bytes, MAX_BYTES)
    if len(entries) <= MAX_ENTRIES and _size(entries) <= max_bytes:
        return [entries] if entries else []
    found: list[list[Rule]] = [[]]
    room = max_bytes
    for relatives in _related(entries, max_bytes):
        if found[-1] and (_size(relatives) > room or len(found[-1] + relatives) > MAX_ENTRIES):
            found.append([])
            room = max_bytes
        found[-1] += relatives
        room -= _size(relatives)
    return found


def likest_lines(group: list[Rule], lines: list[Rule], room: int) -> list[Rule]:
    """As many of the rule files' lines as fit, in their own order."""
    neighbours = Neighbours([line.gist or line.text for line in lines])
    likeness = dict.fromkeys(range(len(lines)), 0.0)
    for at, score in (pair for rule in group for pair in neighbours.nearest(rule.text).items()):
        likeness[at] = max(likeness[at], score)
    ranked = sorted(likeness, key=lambda at: -likeness[at])
    fitting = bisect_right(list(accumulate(_size([lines[at]]) for at in ranked)), room)
    return [lines[at] for at in sorted(ranked[:fitting])]


def _size(entries: Sequence[Rule]) -> int:
    return sum(len(entry.text.encode(errors="replace")) + _BYTES_AROUND_TEXT for entry in entries)


def _related(entries: Sequence[Rule], max_bytes: int) -> Iterator[list[Rule]]:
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
        joined = sets[one] + sets[other]
        is_small = (
            len(joined) <= _MAX_RELATIVES and _size([entries[at] for at in joined]) <= max_bytes
        )
        if is_small and sets[one] is not sets[other]:
            for at in joined:
                sets[at] = joined
    for at, members in enumerate(sets):
        if at == min(members):
            yield [entries[each] for each in sorted(members)]
