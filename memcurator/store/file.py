"""One store file, a project's or the global one, with its backups and archived history."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from functools import cached_property
from itertools import count
from pathlib import Path
from zlib import crc32

from msgspec import Struct
from msgspec.structs import replace

from memcurator.errors import Blocked
from memcurator.files import locked, write_atomically
from memcurator.model.history import AliasDelta, ChangeSet, Delta, FileDelta, RecordDelta
from memcurator.store import archive, format
from memcurator.store.backups import Backups
from memcurator.store.format import META_ID, Alias, Meta, NewerFormat, Tables, Unreadable


class Snapshot:
    """What a file held at one moment. `data` is None while there is no file."""

    def __init__(self, data: bytes | None, tables: Tables) -> None:
        self.data, self.tables = data, tables
        # If we wrote it: the checksum of what it replaced, and the keys that differ from that.
        self.changed_since: dict[int, list[str]] = {}

    @cached_property
    def checksum(self) -> int:
        return crc32(self.data or b"")

    @property
    def meta(self) -> Meta:
        return self.tables.meta[META_ID]

    @cached_property
    def doc_ids(self) -> dict[str, dict[str, int]]:
        """For each table, TinyDB's id for each of our keys."""
        tables = self.tables
        return {
            "entries": {entry.id: doc_id for doc_id, entry in tables.entries.items()},
            "sessions": {record.session.key: doc_id for doc_id, record in tables.sessions.items()},
            "rejections": {record.id: doc_id for doc_id, record in tables.rejections.items()},
            "aliases": {alias.old: doc_id for doc_id, alias in tables.aliases.items()},
        }


class StoreFile:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.path = folder / "store.json"
        self.backups = Backups(folder)
        self.archive = archive.Archive(folder)
        self._latest = Snapshot(None, format.empty())

    def load(self) -> Snapshot:
        """The same object while the bytes are the same: sizes and times can miss a write."""
        latest, data = self._latest, self._read()
        if data != latest.data:
            latest = Snapshot(data, format.empty() if data is None else format.decode(data))
            self._latest = latest
        return latest

    def snapshot(self) -> Snapshot:
        """As `load`, with any failure told as BLOCKED and what to do about it."""
        try:
            return self.load()
        except NewerFormat as error:
            raise Blocked(f"{self.path} is {error}. Upgrade memcurator") from error
        except Unreadable as error:
            raise Blocked(f"{self.path} is {error}. Run `memcurator restore`") from error
        except OSError as error:
            raise Blocked(f"cannot read {self.path}: {error.strerror}") from error

    def _read(self) -> bytes | None:
        try:
            return self.path.read_bytes()
        except FileNotFoundError:
            if not self.backups.paths():
                return None
        try:
            return self.path.read_bytes()  # another process may have just made its first write
        except FileNotFoundError:
            raise Unreadable("missing, though it has backups") from None

    def change_sets(self, snapshot: Snapshot) -> list[ChangeSet]:
        archived = [found for name in snapshot.meta.archives for found in self.archive.read(name)]
        return [*archived, *snapshot.tables.change_sets.values()]

    def set_aside(self) -> list[Path]:
        """The files that restoring has replaced."""
        return sorted(self.folder.glob("store.damaged-*.json"))

    def lock(self) -> AbstractContextManager[None]:
        """Everything below needs it."""
        return locked(self.path)

    def sweep(self) -> None:
        """Remove the temporary files of a writer that was killed."""
        leftovers = [*self.folder.glob(f".{self.path.name}.*.tmp")]
        for folder in (self.backups.folder, self.archive.folder):
            leftovers += folder.glob(".*.tmp")
        for path in leftovers:
            path.unlink()

    def write(self, base: Snapshot, change_set: ChangeSet) -> None:
        """Replace the file by `base` with one change set made and logged."""
        from memcurator.store import database

        updates = _record_updates(base, change_set.deltas)
        meta = replace(base.meta, serial=change_set.serial)
        log = base.tables.change_sets
        try:
            self.sweep()
            if archive.is_due(inline := [*log.values(), change_set]):
                name = f"{change_set.serial}-{len(change_set.deltas)}.json"
                self.archive.write(name, inline)
                meta = replace(meta, archives=(*meta.archives, name))
                updates["change_sets"] = dict.fromkeys(log)
            else:
                updates["change_sets"] = {max(log, default=0) + 1: change_set}
            updates["meta"] = {META_ID: meta}
            self._latest = written = Snapshot(*database.update(self.path, base.tables, updates))
            written.changed_since[base.checksum] = [delta.key for delta in change_set.deltas]
        except OSError as error:
            raise Blocked(f"cannot write {self.path}: {error.strerror}") from error

    def back_up(self) -> None:
        latest = self.load()
        if latest.data is not None:
            self.backups.add(latest.meta.serial, latest.data)

    def roll_back(self, base: Snapshot) -> None:
        if base.data is None:
            self.path.unlink()
        else:
            write_atomically(self.path, base.data)


def _record_updates(base: Snapshot, deltas: Iterable[Delta]) -> dict[str, dict[int, Struct | None]]:
    unused = {name: count(max(ids.values(), default=0) + 1) for name, ids in base.doc_ids.items()}
    updates: dict[str, dict[int, Struct | None]] = {}
    for delta in deltas:
        if isinstance(delta, FileDelta):
            continue  # it is only logged
        table = str(delta.__struct_config__.tag)
        doc_id = base.doc_ids[table].get(delta.key) or next(unused[table])
        updates.setdefault(table, {})[doc_id] = _record(delta)
    return updates


def _record(delta: RecordDelta) -> Struct | None:
    if isinstance(delta, AliasDelta):
        return Alias(delta.key, delta.after) if delta.after else None
    return delta.after
