"""The `json` target: everything that the user has approved or rejected, in one file."""

import msgspec
from msgspec import Struct

from memcurator.errors import MemcuratorError
from memcurator.model.memory import Entry, Memory, Rejection, SessionRecord

FORMAT = "memcurator-backup"
VERSION = 1


class _Header(Struct):
    format: str
    version: int


class Backup(_Header):
    entries: list[Entry] = []
    sessions: list[SessionRecord] = []
    rejections: list[Rejection] = []
    aliases: dict[str, str] = {}


def backup_of(memory: Memory) -> Backup:
    entries, sessions = list(memory.entries.values()), list(memory.sessions.values())
    rejections = list(memory.rejections.values())
    return Backup(FORMAT, VERSION, entries, sessions, rejections, memory.aliases)


def encode(backup: Backup) -> bytes:
    return msgspec.json.format(msgspec.json.encode(backup, order="deterministic")) + b"\n"


def decode(text: str, name: str) -> Backup:
    try:
        header = msgspec.json.decode(text, type=_Header)
        if header.format != FORMAT:
            raise msgspec.DecodeError(f"its format is {header.format[:40]!r}")
        if header.version > VERSION:
            raise MemcuratorError(f"{name} was written by a newer memcurator; upgrade to read it")
        return msgspec.json.decode(text, type=Backup)
    except (msgspec.DecodeError, RecursionError) as error:
        raise MemcuratorError(
            f"{name} is not a backup made by `memcurator export --to json`: {error}"
        ) from error
