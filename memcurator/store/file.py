"""One store file, a project's or the global one, with its backups and archived history."""

from functools import cached_property
from pathlib import Path
from zlib import crc32

import msgspec
from msgspec.structs import replace

from memcurator.errors import Blocked
from memcurator.files import write_atomically
from memcurator.model.history import ChangeSet
from memcurator.store import format
from memcurator.store.format import META_ID, Meta, NewerFormat, Tables, Unreadable

MAX_INLINE_DELTAS = 500  # more are archived, so that history does not slow each write
RECENT_BACKUPS = 5  # the latest writes
DAILY_BACKUPS = 7  # and the last write of this many days
_MICROSECONDS_A_DAY = 86_400_000_000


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


class StoreFile:
    """Whatever changes it needs the lock on its `path`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.path = folder / "store.json"
        self.backup_folder, self.archive_folder = folder / "backups", folder / "history"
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
            if not self.backups():
                return None
        try:
            return self.path.read_bytes()  # another process may have just made its first write
        except FileNotFoundError:
            raise Unreadable("missing, though it has backups") from None

    def change_sets(self, snapshot: Snapshot) -> list[ChangeSet]:
        """An archive counts only once the store names it, so one that a kill left does no harm."""
        found: list[ChangeSet] = []
        for path in (self.archive_folder / name for name in snapshot.meta.archives):
            try:
                found += msgspec.json.decode(path.read_bytes(), type=list[ChangeSet])
            except FileNotFoundError:
                continue
            except (OSError, msgspec.DecodeError, UnicodeDecodeError) as error:
                raise Blocked(
                    f"cannot read {path} ({error}). "
                    "Move it aside to go on without those change sets"
                ) from error
        return [*found, *snapshot.tables.change_sets.values()]

    def backups(self) -> list[Path]:
        """Newest first."""
        found = [path for path in self.backup_folder.glob("*.json") if path.stem.isdecimal()]
        return sorted(found, key=lambda path: int(path.stem), reverse=True)

    def set_aside(self) -> list[Path]:
        """The files that restoring has replaced."""
        return sorted(self.folder.glob("store.damaged-*.json"))

    def sweep(self) -> None:
        """Remove the temporary files of a writer that was killed."""
        for pattern in (".store.json.*.tmp", "backups/.*.tmp", "history/.*.tmp"):
            for path in self.folder.glob(pattern):
                path.unlink()

    def write(self, base: Snapshot, change_set: ChangeSet) -> None:
        """Replace the file by `base` with one change set made and logged."""
        from memcurator.store import database

        updates = database.updates_for(base.tables, change_set.deltas)
        meta = replace(base.meta, version=format.VERSION, serial=change_set.serial)
        log = base.tables.change_sets
        inline = [*log.values(), change_set]
        try:
            self.sweep()
            if sum(len(each.deltas) for each in inline) > MAX_INLINE_DELTAS:
                name = f"{change_set.serial}-{len(change_set.deltas)}.json"
                write_atomically(self.archive_folder / name, msgspec.json.encode(inline))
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
        """A copy and not a link, because whatever damages a file in place damages its links."""
        latest = self.load()
        # After a restore, the store's serial can be behind those of its backups.
        serial = max([latest.meta.serial, *(int(path.stem) + 1 for path in self.backups())])
        # Not synced: a power cut can cost this copy, but then the store itself is whole.
        write_atomically(self.backup_folder / f"{serial}.json", latest.data or b"", sync=False)
        paths = self.backups()
        last_of_day = {int(path.stem) // _MICROSECONDS_A_DAY: path for path in reversed(paths)}
        for path in set(paths[RECENT_BACKUPS:]) - set(list(last_of_day.values())[-DAILY_BACKUPS:]):
            path.unlink()

    def roll_back(self, base: Snapshot) -> None:
        if base.data is None:
            self.path.unlink()
        else:
            write_atomically(self.path, base.data)
