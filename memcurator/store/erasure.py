"""Take entries out of a store for good: from its file, its history and its backups."""

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from memcurator.files import write_atomically
from memcurator.model.history import ChangeSet, Delta, EntryDelta, RejectionDelta
from memcurator.model.tombstones import Tombstone
from memcurator.store import format
from memcurator.store.eraser import Eraser
from memcurator.store.file import StoreFile
from memcurator.store.format import META_ID, Tables, Unreadable


class Erasure(NamedTuple):
    ids: Collection[str]  # the entries that go altogether
    eraser: Eraser  # for their words, wherever else those appear

    def apply_to(self, file: StoreFile, tombstones: tuple[Tombstone, ...] = ()) -> None:
        """The caller holds the lock. The store goes last, so an interrupted run can be repeated."""
        file.sweep()
        archives = list(file.archive_folder.glob("*.json"))
        for path in filter(Path.exists, (*file.set_aside(), *file.backups(), *archives, file.path)):
            data = path.read_bytes()
            try:
                if path in archives:
                    kept: object = self._history(msgspec.json.decode(data, type=list[ChangeSet]))
                else:
                    kept = self._tables(format.decode(data), tombstones)
            except (Unreadable, msgspec.DecodeError, UnicodeDecodeError):
                self.eraser.file(path)
                continue
            erased = msgspec.json.encode(kept)
            if self.eraser.may_hold(erased.decode()):
                erased = msgspec.json.encode(self.eraser.value(msgspec.json.decode(erased)))
            if erased != data:
                write_atomically(path, erased)

    def _tables(self, tables: Tables, tombstones: tuple[Tombstone, ...]) -> Tables:
        meta, mentions = tables.meta[META_ID], self.eraser.mentions
        return replace(
            tables,
            meta={META_ID: replace(meta, forgotten=meta.forgotten + tombstones)},
            entries={at: it for at, it in tables.entries.items() if it.id not in self.ids},
            rejections={at: it for at, it in tables.rejections.items() if not mentions(it.text)},
            change_sets=dict(enumerate(self._history(tables.change_sets.values()), start=1)),
        )

    def _history(self, change_sets: Iterable[ChangeSet]) -> list[ChangeSet]:
        remaining = []
        for change_set in change_sets:
            deltas = tuple(delta for delta in change_set.deltas if not self._concerns(delta))
            if deltas or not change_set.deltas:
                remaining.append(replace(change_set, deltas=deltas))
        return remaining

    def _concerns(self, delta: Delta) -> bool:
        if isinstance(delta, RejectionDelta):
            # Its id is an unsalted hash of its text, so a mark in place of the text would not do.
            rejection = delta.before or delta.after
            return rejection is not None and self.eraser.mentions(rejection.text)
        return isinstance(delta, EntryDelta) and delta.key in self.ids
