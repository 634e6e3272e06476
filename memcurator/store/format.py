"""What a store file holds, and how an older one is brought up to date. See docs/store.md."""

from collections.abc import Callable
from typing import Any

import msgspec
from msgspec import Struct

from memcurator.model.history import ChangeSet
from memcurator.model.memory import Entry, Rejection, SessionRecord
from memcurator.model.tombstones import Tombstone

VERSION = 3

# Each step turns the plain JSON of the version that names it into that of the next.
MIGRATIONS: dict[int, Callable[[dict[str, Any]], None]] = {
    1: lambda plain: None,  # version 2 only adds a kind of delta, for changes to rule files
    2: lambda plain: None,  # version 3 only adds triggers, which an older release would drop
}


class Unreadable(Exception):
    """Some bytes are not a store. The message completes "store.json is ..."."""


class NewerFormat(Unreadable):
    """A later release wrote the file, and only such a release can read it."""


class Meta(Struct, frozen=True):
    version: int
    serial: int = 0  # that of the latest change set
    archives: tuple[str, ...] = ()  # the files that hold earlier change sets, oldest first
    forgotten: tuple[Tombstone, ...] = ()


class Alias(Struct, frozen=True):
    old: str
    new: str


class Tables(Struct, frozen=True):
    """A whole store file. Each table maps TinyDB's document ids to records."""

    meta: dict[int, Meta]
    entries: dict[int, Entry]
    sessions: dict[int, SessionRecord]
    rejections: dict[int, Rejection]
    aliases: dict[int, Alias]
    change_sets: dict[int, ChangeSet]


class _Version(Struct):
    version: int


class _Header(Struct):
    meta: dict[int, _Version]


META_ID = 1


def empty() -> Tables:
    return Tables({META_ID: Meta(VERSION)}, {}, {}, {}, {}, {})


def decode(data: bytes) -> Tables:
    if not data or data.isspace():
        raise Unreadable("empty")
    try:
        tables = _current(data) or _migrated(data)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise Unreadable(f"damaged ({error})") from error
    if not all(entry.sources for entry in tables.entries.values()):
        raise Unreadable("damaged (an entry has no source)")
    return tables


def _current(data: bytes) -> Tables | None:
    """The usual case in one pass, or None for a file that needs a closer look."""
    try:
        tables = msgspec.json.decode(data, type=Tables)
    except msgspec.ValidationError:
        return None
    meta = tables.meta.get(META_ID)
    return tables if meta and meta.version == VERSION else None


def _migrated(data: bytes) -> Tables:
    meta = msgspec.json.decode(data, type=_Header).meta.get(META_ID)
    if meta is None or (meta.version < VERSION and meta.version not in MIGRATIONS):
        raise Unreadable("damaged (it has no known format version)")
    if meta.version > VERSION:
        raise NewerFormat(f"in format {meta.version}, and this release reads up to {VERSION}")
    plain = msgspec.json.decode(data)
    for version in range(meta.version, VERSION):
        MIGRATIONS[version](plain)
    plain["meta"][str(META_ID)]["version"] = VERSION
    return msgspec.convert(plain, Tables, str_keys=True)
