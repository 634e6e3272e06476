"""Take entries out of a store for good: from its file, its history and its backups."""

from collections.abc import Collection, Iterable
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from memcurator.files import write_atomically
from memcurator.model.history import ChangeSet, Delta, EntryDelta, RejectionDelta
from memcurator.model.tombstones import Tombstone
from memcurator.store import format
from memcurator.store.eraser import Eraser
from memcurator.store.file import StoreFile
from memcurator.store.format import META_ID, Tables, Unreadable


class Erasure(Struct, frozen=True):
    ids: Collection[str]  # the entries that go altogether
    eraser: Eraser  # for their words, wherever else those appear
    tombstones: tuple[Tombstone, ...] = ()


def erase(file: StoreFile, erasure: Erasure) -> None:
    """The caller holds the lock. The store goes last, so an interrupted run can be repeated."""
    file.sweep()
    for path in (*file.set_aside(), *file.backups.paths()):
        _erase_from_store(path, erasure)
    for path in file.archive.folder.glob("*.json"):
        _erase_from_archive(path, erasure)
    if file.path.exists():
        _erase_from_store(file.path, erasure)


def _erase_from_store(path: Path, erasure: Erasure) -> None:
    try:
        tables = format.decode(path.read_bytes())
    except Unreadable:
        erasure.eraser.file(path)
    else:
        _rewrite(path, tables, _without(tables, erasure), erasure.eraser)


def _erase_from_archive(path: Path, erasure: Erasure) -> None:
    try:
        change_sets = msgspec.json.decode(path.read_bytes(), type=list[ChangeSet])
    except (msgspec.DecodeError, UnicodeDecodeError):
        erasure.eraser.file(path)
    else:
        _rewrite(path, change_sets, _history_without(change_sets, erasure), erasure.eraser)


def _rewrite(path: Path, before: object, after: object, eraser: Eraser) -> None:
    data = msgspec.json.encode(after)
    if eraser.may_hold(data.decode()):
        data = msgspec.json.encode(eraser.value(msgspec.json.decode(data)))
    if data != msgspec.json.encode(before):
        write_atomically(path, data)


def _without(tables: Tables, erasure: Erasure) -> Tables:
    meta = tables.meta[META_ID]
    history = _history_without(tables.change_sets.values(), erasure)
    return replace(
        tables,
        meta={META_ID: replace(meta, forgotten=meta.forgotten + erasure.tombstones)},
        entries={n: entry for n, entry in tables.entries.items() if entry.id not in erasure.ids},
        rejections={
            n: rejection
            for n, rejection in tables.rejections.items()
            if not erasure.eraser.mentions(rejection.text)
        },
        change_sets=dict(enumerate(history, start=1)),
    )


def _history_without(change_sets: Iterable[ChangeSet], erasure: Erasure) -> list[ChangeSet]:
    remaining = []
    for change_set in change_sets:
        deltas = tuple(delta for delta in change_set.deltas if not _concerns(delta, erasure))
        if deltas or not change_set.deltas:
            remaining.append(replace(change_set, deltas=deltas))
    return remaining


def _concerns(delta: Delta, erasure: Erasure) -> bool:
    if isinstance(delta, RejectionDelta):
        # Its id is an unsalted hash of its text, so a mark in place of the text would not do.
        rejection = delta.before or delta.after
        return rejection is not None and erasure.eraser.mentions(rejection.text)
    return isinstance(delta, EntryDelta) and delta.key in erasure.ids
