"""Say what state each store is in, and bring a damaged one back from a backup."""

import os
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import count as numbers
from pathlib import Path

import msgspec
from msgspec import Struct

from memcurator import clock
from memcurator.errors import Blocked, MemcuratorError
from memcurator.files import write_atomically
from memcurator.store import format
from memcurator.store.file import StoreFile
from memcurator.store.format import NewerFormat, Tables, Unreadable
from memcurator.store.store import Store
from memcurator.text import count


class Condition(Struct, frozen=True):
    scope: str  # "project" or "global"
    path: Path
    state: str  # "12 entries, 5 backups", "not written yet", or what is wrong
    remedy: str = ""

    @property
    def sound(self) -> bool:
        return not self.remedy


class Backup(Struct, frozen=True):
    name: str
    at: str
    entries: int
    data: bytes


def conditions(store: Store) -> list[Condition]:
    """The project's store, then the global one. Changes nothing and never raises."""
    return [Condition(scope, file.path, *_condition(file)) for scope, file in store.files.items()]


def _condition(file: StoreFile) -> tuple[str, str]:
    try:
        snapshot = file.load()
        file.change_sets(snapshot)
    except Blocked as error:
        return "sound, but some of its history is not", error.args[0]
    except NewerFormat as error:
        return str(error), "upgrade memcurator"
    except Unreadable as error:
        if backup := next(sound_backups(file), None):
            return str(error), f"`memcurator restore` brings back {_described(backup)}"
        return str(error), "no backup can be read; `memcurator restore --empty` starts afresh"
    except OSError as error:
        return f"unreadable ({error.strerror})", "check the permissions of the file and its folder"
    nearest = next(folder for folder in file.path.parents if folder.exists())
    if not os.access(nearest, os.W_OK):
        return "read-only", f"make {nearest} writable"
    if snapshot.data is None:
        return "not written yet", ""
    backups = count(len(file.backups()), "backup")
    return f"{count(_live(snapshot.tables), 'entry')}, {backups}", ""


def sound_backups(file: StoreFile) -> Iterator[Backup]:
    """Those that can be read, newest first."""
    for path in file.backups():
        try:
            data, modified = path.read_bytes(), path.stat().st_mtime
            tables = format.decode(data)
        except (OSError, Unreadable):
            continue
        yield Backup(
            path.stem, clock.stamp(datetime.fromtimestamp(modified, UTC)), _live(tables), data
        )


def mend(store: Store, *, or_empty: bool = False) -> list[str]:
    """Restore whichever stores are damaged, and say what was done."""
    done = []
    with store.lock():
        for file in filter(_is_damaged, store.files.values()):
            backup = next(sound_backups(file), None)
            if backup is None and not or_empty:
                raise Blocked(
                    f"{file.path} has no backup that can be read. "
                    "`memcurator restore --empty` sets it aside and starts afresh"
                )
            done.append(_restore(file, backup))
    return done


def go_back(store: Store, name: str) -> str:
    """Restore the backup of this name, whatever state its store is in."""
    with store.lock():
        for file in store.files.values():
            for backup in sound_backups(file):
                if backup.name == name:
                    return _restore(file, backup)
    raise MemcuratorError(f"no sound backup is named {name}; see `memcurator restore --list`")


def _is_damaged(file: StoreFile) -> bool:
    try:
        file.load()
    except NewerFormat as error:
        raise Blocked(f"{file.path} is {error}. Upgrade memcurator") from error
    except Unreadable:
        return True
    return False


def _restore(file: StoreFile, backup: Backup | None) -> str:
    kept = ""
    if file.path.exists():
        names = (file.folder / f"store.damaged-{number}.json" for number in numbers(1))
        aside = next(path for path in names if not path.exists())
        write_atomically(aside, file.path.read_bytes())
        kept = f" The file that it replaced is kept as {aside}."
    write_atomically(file.path, backup.data if backup else msgspec.json.encode(format.empty()))
    file.back_up()
    return f"Restored {file.path} to {_described(backup) if backup else 'an empty store'}.{kept}"


def _described(backup: Backup) -> str:
    when = f"{clock.local(backup.at):%Y-%m-%d %H:%M:%S}"
    return f"the backup of {when} ({count(backup.entries, 'entry')})"


def _live(tables: Tables) -> int:
    return sum(not entry.pruned for entry in tables.entries.values())
