"""The `json` target: everything that the user has approved or rejected, in one file."""

import os
from pathlib import Path

import msgspec
from msgspec import Struct

from memcurator.errors import Blocked, MemcuratorError
from memcurator.files import read_bytes, read_text, write_atomically
from memcurator.model.memory import Entry, Rejection, SessionRecord
from memcurator.store import Store
from memcurator.text import fingerprint
from memcurator.text_file import replacement, write

FORMAT = "memcurator-backup"
VERSION = 1

_OUR_OWN = rf'(?s)\s*\{{.*"format":\s*"{FORMAT}"'
_NOTES = "exported-backups"  # a file for each, holding its path, so that `forget` can reach it


class _Header(Struct):
    format: str
    version: int


class Backup(_Header):
    entries: list[Entry] = []
    sessions: list[SessionRecord] = []
    rejections: list[Rejection] = []
    aliases: dict[str, str] = {}


def backup_bytes(store: Store) -> bytes:
    memory = store.read()
    entries, sessions = list(memory.entries.values()), list(memory.sessions.values())
    rejections = list(memory.rejections.values())
    backup = Backup(FORMAT, VERSION, entries, sessions, rejections, memory.aliases)
    return msgspec.json.format(msgspec.json.encode(backup, order="deterministic")) + b"\n"


def read_backup(path: Path) -> Backup:
    text = read_text(path)
    try:
        header = msgspec.json.decode(text, type=_Header)
        if header.format != FORMAT:
            raise msgspec.DecodeError(f"its format is {header.format[:40]!r}")
        if header.version > VERSION:
            raise MemcuratorError(f"{path} was written by a newer memcurator; upgrade to read it")
        return msgspec.json.decode(text, type=Backup)
    except (msgspec.DecodeError, RecursionError) as error:
        raise MemcuratorError(
            f"{path} is not a backup made by `memcurator export --to json`: {error}"
        ) from error


def is_backup(path: Path) -> bool:
    start = read_bytes(path)[:4000].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    return path.suffix.lower() in (".json", ".jsonl") or (
        start.startswith(b"{") and FORMAT.encode() in start
    )


def own_backup(store: Store) -> Path:
    """Where `auto_export` keeps one, since a backup does not belong in the checkout."""
    return store.folder / "export.json"


def write_backup(store: Store, path: Path, *, force: bool = False) -> bool:
    """Returns whether the file changed. Only the user can read a new one."""
    rewrite = replacement(path, backup_bytes(store).decode(), _OUR_OWN, force=force)
    if changed := write([rewrite._replace(private=True)]):
        try:
            write_atomically(store.folder / _NOTES / fingerprint(str(path)), os.fsencode(path))
        except OSError as error:
            raise Blocked(f"cannot write in {store.folder}: {error.strerror}") from error
    return bool(changed)


def written_backups(project_folder: Path) -> list[Path]:
    """Those that are still where they were written."""
    paths = (Path(os.fsdecode(note.read_bytes())) for note in project_folder.glob(f"{_NOTES}/*"))
    readable = (path for path in paths if os.path.isfile(path) and os.access(path, os.R_OK))
    return [path for path in readable if FORMAT.encode() in path.read_bytes()]
