"""A working copy of memory, which knows what has been changed in it."""

from collections.abc import Iterator
from typing import Generic, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from memcurator.model.history import (
    AliasDelta,
    Delta,
    EntryDelta,
    RejectionDelta,
    SessionDelta,
    Verb,
)
from memcurator.model.memory import Entry, Memory
from memcurator.model.topics import is_global
from memcurator.text import caseless, wording

Record = TypeVar("Record")


class Plan(Struct, frozen=True):
    """What some changes would do. Nothing has been written."""

    deltas: tuple[Delta, ...]  # one for each record that ends up different
    ids: tuple[str, ...]  # for each change, the entry that it concerned, or ""
    notes: tuple[str, ...]  # what the user should be told
    memory: Memory  # the result


class Table(Generic[Record]):
    def __init__(self, before: dict[str, Record]) -> None:
        self.before = before
        self.now = before.copy()
        self._touched: dict[str, None] = {}

    def put(self, key: str, record: Record | None) -> None:
        self._touched[key] = None
        if record is None:
            self.now.pop(key, None)
        else:
            self.now[key] = record

    def changes(self) -> Iterator[tuple[str, Record | None, Record | None]]:
        for key in self._touched:
            before, after = self.before.get(key), self.now.get(key)
            if before != after:
                yield key, before, after


class WorkingCopy:
    def __init__(self, memory: Memory) -> None:
        self.before = memory
        self.entries = Table(memory.entries)
        self.sessions = Table(memory.sessions)
        self.rejections = Table(memory.rejections)
        self.aliases = Table(memory.aliases)
        self.consolidated: set[str] = set()  # the ids that survived a merge
        self.departures: list[tuple[str, str]] = []  # an id, and a topic that it was live in
        self._notes: dict[str, None] = {}
        self._by_wording: dict[str, tuple[str, ...]] | None = None

    def note(self, text: str) -> None:
        self._notes[text] = None

    def put(self, entry: Entry) -> str:
        """Keep an entry. Its revision moves at most once, and only for what a reader would see."""
        before = self.before.entries.get(entry.id)
        if before:
            entry = replace(entry, rev=before.rev + (_substance(entry) != _substance(before)))
        present = self.entries.now.get(entry.id)
        if present and not present.pruned and (entry.pruned or entry.topic != present.topic):
            self.departures.append((entry.id, present.topic))
        self.entries.put(entry.id, entry)
        if self._by_wording is not None and (not present or present.text != entry.text):
            key = caseless(entry.text)
            self._by_wording[key] = (*self._by_wording.get(key, ()), entry.id)
        return entry.id

    def remove(self, entry: Entry) -> None:
        if not entry.pruned:
            self.departures.append((entry.id, entry.topic))
        self.entries.put(entry.id, None)

    def repeated_by(self, text: str, topic: str) -> Entry | None:
        """The live entry that says just this, wherever an entry in `topic` would be seen."""
        if self._by_wording is None:
            self._by_wording = _index_by_wording(self.entries.now)
        wanted = wording(text)
        found = [
            entry
            for entry in map(self.entries.now.__getitem__, self._by_wording.get(caseless(text), ()))
            if not entry.pruned
            and wording(entry.text) == wanted
            and (is_global(entry.topic) or not is_global(topic))
        ]
        return min(found, key=lambda entry: is_global(entry.topic), default=None)

    def survivor(self, entry: Entry) -> Entry:
        """The entry that this one lives on in, through any number of merges."""
        seen = {entry.id}
        while entry.merged_into in self.entries.now and entry.merged_into not in seen:
            entry = self.entries.now[entry.merged_into]
            seen.add(entry.id)
        return entry

    def plan(self, ids: tuple[str, ...] = ()) -> Plan:
        deltas: tuple[Delta, ...] = (
            *(
                EntryDelta(key, self._verb(key, before, after), before, after)
                for key, before, after in self.entries.changes()
            ),
            *(SessionDelta(*change) for change in self.sessions.changes()),
            *(RejectionDelta(*change) for change in self.rejections.changes()),
            *(AliasDelta(*change) for change in self.aliases.changes()),
        )
        memory = replace(
            self.before,
            entries=self.entries.now,
            sessions=self.sessions.now,
            rejections=self.rejections.now,
            aliases=self.aliases.now,
        )
        return Plan(deltas, ids, tuple(self._notes), memory)

    def _verb(self, key: str, before: Entry | None, after: Entry | None) -> Verb:
        if after is None or after.pruned:
            return "consolidated" if after and after.merged_into else "deleted"
        if key in self.consolidated:
            return "consolidated"
        return "written" if before is None or before.pruned else "edited"


def _substance(entry: Entry) -> tuple[object, ...]:
    return entry.text, entry.topic, entry.category, entry.pruned


def _index_by_wording(entries: dict[str, Entry]) -> dict[str, tuple[str, ...]]:
    index: dict[str, tuple[str, ...]] = {}
    for id, entry in entries.items():
        # Stored text has tidy spacing, so this is `caseless` for ASCII, at a fraction of the cost.
        text = entry.text
        key = text.lower().rstrip(".") if text.isascii() else caseless(text)
        index[key] = (*index[key], id) if key in index else (id,)
    return index
