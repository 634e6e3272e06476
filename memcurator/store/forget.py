"""Erase an entry for good, wherever we have kept its words. It is the one write with no undo."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from memcurator.model.history import EntryDelta
from memcurator.model.ids import completed, new_id
from memcurator.model.memory import FORGOTTEN, Entry, Memory
from memcurator.model.tombstones import Tombstone
from memcurator.model.topics import is_global
from memcurator.store import Store
from memcurator.store.eraser import Eraser
from memcurator.store.erasure import Erasure
from memcurator.store.scrub import scrub
from memcurator.text import key_like

MIN_QUOTE = 16  # a shorter one, such as "yes, do that", gives nothing away
WARNING = (
    "Git history, your agents' own transcripts and copies that you made may still hold the text. "
    "If it was a secret, change the secret."
)


class Forgotten(NamedTuple):
    notes: list[str]  # what the user should be told
    was_global: bool


def find(store: Store, entry_id: str) -> Entry:
    """By its id or the start of it, even when only the history still has it."""
    latest = {entry.id: entry for entry in _every_state(store)}
    return latest[completed(entry_id, latest, "entry")]


def states_of(store: Store, entry_id: str) -> list[Entry]:
    """An entry as it has ever been, and those that were merged into it."""
    return _Traces(store, entry_id).states


def bystanders(store: Store, entry_id: str) -> list[Entry]:
    """The other live entries that hold the same words, and would lose them."""
    return _Traces(store, entry_id).bystanders


def forget(store: Store, entry_id: str, exported: Callable[[Path], list[Path]]) -> Forgotten:
    """`exported` gives the backups that were exported from the store in a folder."""
    with store.lock():
        traces = _Traces(store, entry_id)
        notes = [f"The same words were erased from entry {e.id}." for e in traces.bystanders]
        erasure, salt = Erasure(traces.ids, traces.eraser), new_id()
        notes += scrub(store, erasure, exported)
        stones = tuple(Tombstone.of(text, salt) for text in sorted(traces.texts))
        erasure.apply_to(store.shared, stones if traces.shared else ())
        erasure.apply_to(store.own, stones)
    return Forgotten(notes, traces.shared)


class _Traces:
    """All that an entry has said: each wording, its quotes, and any key among them."""

    def __init__(self, store: Store, entry_id: str) -> None:
        memory, everything = store.read(), _every_state(store)
        lineage = _lineage(memory, find(store, entry_id).id)
        self.states = states = [entry for entry in everything if entry.id in lineage]
        wordings = {entry.text for entry in states}
        quotes = {source.quote for entry in states for source in entry.sources}
        triggers = {str(entry.when) for entry in states}
        keys = {key for text in wordings | quotes | triggers for key in key_like(text)}
        self.texts = wordings | keys | {quote for quote in quotes if len(quote) >= MIN_QUOTE}
        self.eraser = Eraser(self.texts, lineage)
        self.shared = any(is_global(entry.topic) for entry in states)
        self.bystanders = [
            entry
            for entry in memory.live
            if entry.id not in lineage and self.eraser.mentions(entry.text)
        ]
        # An entry that says nothing else goes too, or only the mark would be left of it.
        latest = {entry.id: entry.text for entry in everything}
        self.ids = lineage | {
            id for id, text in latest.items() if self.eraser.text(text) == FORGOTTEN
        }


def _every_state(store: Store) -> list[Entry]:
    """Each entry as it has ever been, oldest first."""
    past = [
        entry
        for change_set in store.history()
        for delta in change_set.deltas
        if isinstance(delta, EntryDelta)
        for entry in (delta.before, delta.after)
        if entry
    ]
    return [*past, *store.read().entries.values()]


def _lineage(memory: Memory, entry_id: str) -> set[str]:
    """The entry and those merged into it, which are its earlier wordings."""
    ids, added = set[str](), {entry_id}
    while added:
        ids |= added
        added = {entry.id for entry in memory.entries.values() if entry.merged_into in added} - ids
    return ids
