"""Write the JSON backup."""

from pathlib import Path

from memcurator.delivery.exports import backup
from memcurator.delivery.sync.destination import read_bytes
from memcurator.errors import MemcuratorError
from memcurator.files import write_atomically
from memcurator.workspace.core import Workspace


def backup_bytes(workspace: Workspace) -> bytes:
    return backup.encode(backup.backup_of(workspace.memory()))


def own_backup(workspace: Workspace) -> Path:
    """Where `auto_export` keeps one, since a backup does not belong in the checkout."""
    return workspace.folder / "export.json"


def write_backup(workspace: Workspace, path: Path) -> bool:
    """Returns whether the file changed. Only the user can read it."""
    data, before = backup_bytes(workspace), read_bytes(path)
    if data == before:
        return False
    if before.strip() and backup.FORMAT.encode() not in before:
        raise MemcuratorError(f"{path} exists and is not a backup; choose another name")
    try:
        write_atomically(path, data)
    except OSError as error:
        raise MemcuratorError(f"cannot write {path}: {error.strerror}") from error
    return True
