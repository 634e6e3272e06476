"""Keep a store's index up to date. A write costs only the entries that it changed."""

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
    FORMAT,
    INDEX_FILE,
    SCHEMA,
    EntryIndex,
    load_index,
    version_of,
)
from memcurator.agents.context.ranking import day_of, digests, inert
from memcurator.errors import MemcuratorError
from memcurator.language.words import terms
from memcurator.model.memory import Entry
from memcurator.model.topics import GLOBAL
from memcurator.model.triggers import Trigger
from memcurator.store import Store
from memcurator.triggers.matcher import folded

# Each batch is committed, so a hook that runs out of time leaves less for the next to do.
BATCH = 5000
_Checksums = tuple[int, dict[str, int]]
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
    except (sqlite3.DatabaseError, msgspec.DecodeError) as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
            raise
        path.unlink(missing_ok=True)  # it is damaged, or of another format
        attempt()


def _update(database: sqlite3.Connection, store: Store, folder: Path) -> None:
    database.execute("PRAGMA synchronous = OFF")
    database.execute("PRAGMA secure_delete = ON")
    done = False
    while not done:
        database.execute("BEGIN IMMEDIATE")
        version = version_of(folder)  # before the store is read, so that it is never too new
        for statement in SCHEMA:
            database.execute(statement)
        done = _update_batch(database, store, folder == store.home.global_store)
        database.execute("UPDATE about SET version = ?", [version if done else ""])
        database.execute("COMMIT")


def _update_batch(database: sqlite3.Connection, store: Store, everywhere: bool) -> bool:
    """Whether the index now holds all the entries."""
    saved = database.execute("SELECT * FROM checksums").fetchone()
    # The checksum of the store that it was made from, and that of each entry.
    basis, indexed = msgspec.msgpack.decode(saved[0], type=_Checksums) if saved else (-1, {})
    if not saved:
        database.execute("INSERT INTO checksums VALUES (NULL)")
        database.execute("INSERT INTO about VALUES (NULL, 0, 0)")
    snapshot, stored = (store.shared if everywhere else store.own).snapshot(), store.read().entries
    keys = snapshot.changed_since.get(basis) or stored | indexed
    live = (entry for entry in map(stored.get, keys) if entry and not entry.pruned)
    entries = [entry for entry in live if entry.topic.startswith(GLOBAL) is everywhere]
    encode = msgspec.msgpack.Encoder().encode
    checksums = {entry.id: crc32(encode(entry), FORMAT) for entry in entries}
    outdated = [key for key in keys if key in indexed and checksums.get(key) != indexed[key]]
    postings = _Postings(database)
    for entry_id in outdated:
        postings.remove(entry_id)
        del indexed[entry_id]
    missing = [entry for entry in entries if entry.id not in indexed]
    for entry in missing[:BATCH]:
        postings.add(entry)
        indexed[entry.id] = checksums[entry.id]
    postings.save()
    is_whole = len(missing) <= BATCH
    basis = snapshot.checksum if is_whole else -1
    database.execute("UPDATE checksums SET all_entries = ?", [encode((basis, indexed))])
    return is_whole


class _Postings:
    """Gathers changes to the entries, to rewrite each key's row once."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._added: dict[str, list[str]] = defaultdict(list)
        self._removed: dict[str, set[str]] = defaultdict(set)
        self._entries = self._terms = 0

    def add(self, entry: Entry) -> None:
        text = inert(entry.text)
        if entry.when:
            found, keys = set(), sorted({key for each in entry.when for key in _trigger_keys(each)})
        else:
            found = {*terms(text), *_subject_terms(entry.topic)}
            keys = sorted(found | cited_by(text, map(inert, entry.files)))
        row = (
            entry.id,
            text,
            " ".join(digests(entry)),
            day_of(entry),
            msgspec.json.encode([(each.patterns, each.stop) for each in entry.when]).decode(),
            len(found),
            "\n".join(keys),
        )
        inserted = self._database.execute("INSERT INTO entries VALUES (NULL,?,?,?,?,?,?,?)", row)
        for key in keys:
            self._added[key].append(str(inserted.lastrowid))
        self._entries, self._terms = self._entries + 1, self._terms + len(found)

    def remove(self, entry_id: str) -> None:
        query = "SELECT number, terms, keys FROM entries WHERE id = ?"
        for number, term_count, keys in self._database.execute(query, [entry_id]).fetchall():
            for key in keys.split("\n"):
                self._removed[key].add(str(number))
            self._entries, self._terms = self._entries - 1, self._terms - term_count
        self._database.execute("DELETE FROM entries WHERE id = ?", [entry_id])

    def save(self) -> None:
        execute = self._database.execute
        for key in self._added.keys() | self._removed.keys():
            row = execute("SELECT numbers FROM postings WHERE key = ?", [key]).fetchone()
            numbers, removed = row[0].split() if row else [], self._removed.get(key)
            if removed:
                numbers = [number for number in numbers if number not in removed]
            if numbers := numbers + self._added.get(key, []):
                row = key, len(numbers), " ".join(numbers)
                execute("INSERT OR REPLACE INTO postings VALUES (?, ?, ?)", row)
            else:
                execute("DELETE FROM postings WHERE key = ?", [key])
        totals = self._entries, self._terms
        execute("UPDATE about SET entries = entries + ?, terms = terms + ?", totals)


def _trigger_keys(trigger: Trigger) -> Iterator[str]:
    for moment, patterns in trigger.patterns.items():
        for pattern in patterns:
            if moment == "unless_ran":
                yield f"{moment}\t{' '.join(pattern.split())}"
            elif moment == "asked":
                yield f"{moment}\t{folded(pattern)}"
            elif moment in ("runs", "fails", "edits"):
                pieces = re.split(_NOT_LITERAL if moment == "edits" else r"[*\n]", pattern)
                yield f"{moment}\t{max((piece.strip('/') for piece in pieces), key=len)}"


@lru_cache(maxsize=1024)
def _subject_terms(topic: str) -> Iterable[str]:
    """A topic's first part names only the category."""
    subject = topic.partition("/")[2]
    return () if subject == "general" else terms(inert(subject))
