"""Write the JSON backup, and note where, so that `forget` can reach it."""

import os
from pathlib import Path

from memcurator.errors import MemcuratorError
from memcurator.files import write_atomically
from memcurator.sharing.exports import backup
from memcurator.sharing.sync.destination import read_bytes
from memcurator.store import Store
from memcurator.text import fingerprint

_NOTES = "exported-backups"  # beside a project's store: a file for each, holding its path


def backup_bytes(store: Store) -> bytes:
    return backup.encode(backup.backup_of(store.read()))


def own_backup(store: Store) -> Path:
    """Where `auto_export` keeps one, since a backup does not belong in the checkout."""
    return store.folder / "export.json"


def write_backup(store: Store, path: Path) -> bool:
    """Returns whether the file changed. Only the user can read it."""
    data, before = backup_bytes(store), read_bytes(path)
    if data == before:
        return False
    if before.strip() and not _is_backup(before):
        raise MemcuratorError(f"{path} exists and is not a backup; choose another name")
    try:
        write_atomically(path, data)
        write_atomically(store.folder / _NOTES / fingerprint(str(path)), os.fsencode(path))
    except OSError as error:
        raise MemcuratorError(f"cannot write {path}: {error.strerror}") from error
    return True


def written_backups(project_folder: Path) -> list[Path]:
    """Those that are still where they were written."""
    paths = (Path(os.fsdecode(note.read_bytes())) for note in project_folder.glob(f"{_NOTES}/*"))
    readable = (path for path in paths if os.path.isfile(path) and os.access(path, os.R_OK))
    return [path for path in readable if _is_backup(path.read_bytes())]


def _is_backup(data: bytes) -> bool:
    return backup.FORMAT.encode() in data
