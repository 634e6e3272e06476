"""What a store file holds. See docs/reference/store.md."""

import msgspec
from msgspec import Struct

from memcurator.model.history import ChangeSet
from memcurator.model.memory import Entry, Rejection, SessionRecord
from memcurator.model.tombstones import Tombstone

# Version 2 only added the deltas of rule files, and 3 triggers, so earlier files read as they are.
VERSION = 3
META_ID = 1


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


def empty() -> Tables:
    return Tables({META_ID: Meta(VERSION)}, {}, {}, {}, {}, {})


def decode(data: bytes) -> Tables:
    if not data or data.isspace():
        raise Unreadable("empty")
    try:
        meta = msgspec.json.decode(data, type=_Header).meta.get(META_ID)
        if meta is None or meta.version < 1:
            raise Unreadable("damaged (it has no known format version)")
        if meta.version > VERSION:
            raise NewerFormat(f"in format {meta.version}, and this release reads up to {VERSION}")
        tables = msgspec.json.decode(data, type=Tables)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise Unreadable(f"damaged ({error})") from error
    if not all(entry.sources for entry in tables.entries.values()):
        raise Unreadable("damaged (an entry has no source)")
    return tables
