"""Keep a store's index up to date. A write costs only the entries that it changed."""

import json
import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from functools import lru_cache
from pathlib import Path
from zlib import crc32

import msgspec

from memcurator.agents.context.citations import cited_by
from memcurator.agents.context.index import (
    AMONG,
    FORMAT,
    INDEX_FILE,
    SCHEMA,
    EntryIndex,
    load_index,
    version_of,
)
from memcurator.agents.context.ranking import day_of, digests, inert, link_of
from memcurator.errors import MemcuratorError
from memcurator.language.words import terms
from memcurator.model.memory import Entry
from memcurator.model.topics import GLOBAL
from memcurator.model.triggers import Trigger
from memcurator.store import Store
from memcurator.triggers.matcher import folded

# Each batch is committed, so a hook that runs out of time leaves less for the next to do.
BATCH = 5000
_NOT_LITERAL = r"^!|^\./|\[.*\]|\{.*\}|[*?\\\n]"  # in a pattern for paths


def refresh_index(store: Store, folder: Path) -> None:
    path = folder / INDEX_FILE
    if index := load_index(folder):
        index.close()
    elif not version_of(folder):
        path.unlink(missing_ok=True)
    else:
        try:
            _update_file(store, path)
        except sqlite3.Error as error:
            raise MemcuratorError(f"cannot write {path}: {error}") from error


def current_index(store: Store, folder: Path) -> EntryIndex:
    """It is served from memory if the file cannot be written."""
    with suppress(MemcuratorError, OSError):
        refresh_index(store, folder)
    if index := load_index(folder):
        return index
    database = sqlite3.connect(":memory:", isolation_level=None)
    _update(database, store, folder)
    return EntryIndex(folder, database)


def _update_file(store: Store, path: Path) -> None:
    def attempt() -> None:
        path.touch(mode=0o600)
        with closing(sqlite3.connect(path, timeout=30, isolation_level=None)) as database:
            _update(database, store, path.parent)

    try:
        attempt()
    except sqlite3.DatabaseError as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
            raise
        path.unlink(missing_ok=True)  # it is damaged, or of another format
        attempt()


def _update(database: sqlite3.Connection, store: Store, folder: Path) -> None:
    database.execute("PRAGMA synchronous = OFF")
    database.execute("PRAGMA secure_delete = ON")
    is_whole = False
    while not is_whole:
        database.execute("BEGIN IMMEDIATE")
        for statement in SCHEMA:
            database.execute(statement)
        version = version_of(folder)  # before the store is read, so that it is never too new
        snapshot = (store.shared if folder == store.home.global_store else store.own).snapshot()
        (basis,) = database.execute("SELECT max(basis) FROM about").fetchone()
        outdated, missing = _differences(database, store, folder, snapshot.changed_since.get(basis))
        _replace(database, outdated, missing[:BATCH])
        is_whole = len(missing) <= BATCH
        database.execute("DELETE FROM about")
        database.execute(
            "INSERT INTO about SELECT ?, count(*), total(terms), ? FROM entries",
            (version, snapshot.checksum) if is_whole else ("", None),
        )
        database.execute("COMMIT")


def _differences(
    database: sqlite3.Connection, store: Store, folder: Path, changed: list[str] | None
) -> tuple[list[str], list[Entry]]:
    """The ids to take out and the entries to put in, among those `changed` if that is known."""
    stored, everywhere = store.read().entries, folder == store.home.global_store
    where, values = (f"WHERE id {AMONG}", [json.dumps(changed)]) if changed else ("", [])
    indexed = dict(database.execute(f"SELECT id, checksum FROM entries {where}", values))
    live = (entry for entry in map(stored.get, changed or stored) if entry and not entry.pruned)
    missing = []
    for entry in (it for it in live if it.topic.startswith(GLOBAL) is everywhere):
        if indexed.get(entry.id) == _checksum(entry):
            del indexed[entry.id]
        else:
            missing.append(entry)
    return list(indexed), missing


def _replace(database: sqlite3.Connection, outdated: list[str], entries: list[Entry]) -> None:
    """Each key's row is rewritten once."""
    execute, ids = database.execute, [json.dumps(outdated)]
    gone = dict(execute(f"SELECT CAST(number AS TEXT), keys FROM entries WHERE id {AMONG}", ids))
    execute(f"DELETE FROM entries WHERE id {AMONG}", ids)
    added: dict[str, list[str]] = defaultdict(list)
    for entry in entries:
        number, keys = _insert(database, entry)
        for key in keys:
            added[key].append(number)
    for key in added.keys() | {key for keys in gone.values() for key in keys.split("\n")}:
        (before,) = execute("SELECT numbers FROM postings WHERE key = ?", [key]).fetchone() or [""]
        if numbers := [it for it in before.split() if it not in gone] + added[key]:
            execute("REPLACE INTO postings VALUES (?,?,?)", (key, len(numbers), " ".join(numbers)))
        else:
            execute("DELETE FROM postings WHERE key = ?", [key])


def _insert(database: sqlite3.Connection, entry: Entry) -> tuple[str, list[str]]:
    """Returns its number and its keys."""
    text = inert(entry.text)
    if entry.when:
        found, keys = set(), sorted({key for each in entry.when for key in _trigger_keys(each)})
    else:
        found = {*terms(text), *_subject_terms(entry.topic)}
        keys = sorted(found | cited_by(text, map(inert, entry.files)))
    triggers = msgspec.json.encode([(each.patterns, each.stop) for each in entry.when]).decode()
    to_give = entry.id, text, " ".join(digests(entry)), day_of(entry), triggers
    row = *to_give, len(found), "\n".join(keys), link_of(entry), _checksum(entry)
    inserted = database.execute("INSERT INTO entries VALUES (NULL,?,?,?,?,?,?,?,?,?)", row)
    return str(inserted.lastrowid), keys


def _checksum(entry: Entry) -> int:
    return crc32(msgspec.msgpack.encode(entry), FORMAT)


def _trigger_keys(trigger: Trigger) -> Iterator[str]:
    for moment, patterns in trigger.patterns.items():
        for pattern in patterns:
            if moment == "unless_ran":
                yield f"{moment}\t{' '.join(pattern.split())}"
            elif moment == "asked":
                yield f"{moment}\t{max(folded(pattern).split('*'), key=len)}"
            elif moment in ("runs", "fails", "edits"):
                pieces = re.split(_NOT_LITERAL if moment == "edits" else r"[*\n]", pattern)
                yield f"{moment}\t{max((piece.strip('/') for piece in pieces), key=len)}"


@lru_cache(maxsize=1024)
def _subject_terms(topic: str) -> Iterable[str]:
    """A topic's first part names only the category."""
    subject = topic.partition("/")[2]
    return () if subject == "general" else terms(inert(subject))
