"""Which entries repeat or contradict each other, by their positions in a list."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from memcurator.matching import Matcher, pairs
from memcurator.model.draft import Relation
from memcurator.model.memory import Entry
from memcurator.model.progress import Progress

# Past this many, pairing the whole store is quicker than looking each one up.
_MOST_LOOKUPS = 200

# What import puts around a statement: its heading, the files that it is for, its code block.
_LEAD_IN = re.compile(r"(.+?)(?: — |: )")
_SCOPE = re.compile(r" \(in `[^()]+`\)$")
_POINTER = re.compile(r" \(see [^()]+:\d+\)")
_FILE_OF_LINE = re.compile(r"(.+):\d+$")


class Overlap(NamedTuple):
    first: int
    second: int
    relation: Relation
    reason: str


def among(entries: Sequence[Entry], progress: Progress | None = None) -> list[Overlap]:
    found = pairs(list(map(_statement, entries)), progress)
    return _comparable(entries, (Overlap(p.first, p.second, p.relation, p.reason) for p in found))


def touching(
    entries: Sequence[Entry], chosen: Sequence[Entry], progress: Progress | None = None
) -> list[Overlap]:
    """Only the overlaps in which a chosen entry takes part."""
    position = {entry.id: index for index, entry in enumerate(entries)}
    if len(chosen) > _MOST_LOOKUPS:
        wanted = {position[entry.id] for entry in chosen}
        return [each for each in among(entries, progress) if wanted & {each.first, each.second}]
    if not chosen:
        return []
    matcher = Matcher([replace(entry, text=_statement(entry)) for entry in entries])
    found = {}
    for entry, verdict in zip(chosen, matcher.match(list(map(_statement, chosen))), strict=True):
        for match in verdict.matches:
            if match.id != entry.id and match.relation in ("duplicate", "conflict"):
                first, second = sorted((position[entry.id], position[match.id]))
                found[first, second] = Overlap(first, second, match.relation, match.reason)
    return _comparable(entries, found.values())


def _statement(entry: Entry) -> str:
    return _POINTER.sub("", _SCOPE.sub("", entry.text))


def _comparable(entries: Sequence[Entry], overlaps: Iterable[Overlap]) -> list[Overlap]:
    return [each for each in overlaps if not _are_apart(entries[each.first], entries[each.second])]


def _are_apart(one: Entry, other: Entry) -> bool:
    """They are about different files or code, or are items of one list, alike in form alone."""
    for aside in (_SCOPE, _POINTER):
        ours, theirs = aside.findall(one.text), aside.findall(other.text)
        if ours and theirs and ours != theirs:
            return True
    within = _list_of(one)
    return within is not None and within == _list_of(other)


def _list_of(entry: Entry) -> tuple[str, str] | None:
    """The file that an entry came from, and the words that led in to it there."""
    file, lead_in = _FILE_OF_LINE.match(entry.sources[0].ref), _LEAD_IN.match(entry.text)
    return (file[1], lead_in[1]) if file and lead_in else None
