"""The index through which hooks find the few entries that a prompt or a tool call is about.

It is a SQLite file beside each store, holds only redacted text, and may be deleted at any time.
"""

import json
import os
import sqlite3
from collections.abc import Collection, Sequence
from pathlib import Path

from memcurator import state
from memcurator.errors import MemcuratorError

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from typing import Any

FORMAT = 6
INDEX_FILE = "context.sqlite"
STALE_FILE = "stale.json"  # apart from the index: a global entry can be stale in one project alone
# An entry's `keys` are its terms and citations, or if it has triggers, FIELD<tab>TEXT for some text
# that each pattern needs. `postings` lists for each key the entries that have it. `basis` is
# the checksum of the store that it was made from.
SCHEMA = (
    "CREATE TABLE IF NOT EXISTS about (version TEXT, entries INT, terms INT, basis INT)",
    """CREATE TABLE IF NOT EXISTS entries (
        number INTEGER PRIMARY KEY, id TEXT UNIQUE, text TEXT, digests TEXT,
        day TEXT, triggers TEXT, terms INTEGER, keys TEXT, link TEXT, checksum INTEGER
    )""",
    "CREATE TABLE IF NOT EXISTS postings (key TEXT PRIMARY KEY, entries INTEGER, numbers TEXT)",
)
AMONG = "IN (SELECT value FROM json_each(?))"


class Indexed:
    """One entry, and the folder of its store."""

    def __init__(
        self, folder: Path, row: tuple[int, str, str, str, str, str, int, str, str, int]
    ) -> None:
        self.folder = folder
        self.number, self.id, self.text, self.digests, self.day = row[:5]
        self.triggers, self.term_count, self.keys, self.link = row[5:9]  # the first is JSON


class EntryIndex:
    def __init__(self, folder: Path, database: sqlite3.Connection) -> None:
        self.folder = folder
        self._database = database
        about = database.execute("SELECT * FROM about").fetchone() or ("", 0, 0)
        self.version: str = about[0]
        self.entry_count: int = about[1]
        self.term_count: int = about[2]  # summed over the entries

    def counts(self, keys: Collection[str]) -> dict[str, int]:
        """How many entries have each key. One that none has is absent."""
        query = f"SELECT key, entries FROM postings WHERE key {AMONG}"
        return dict(self._select(query, json.dumps(list(keys), ensure_ascii=False)))

    def numbers(self, key: str) -> list[int]:
        """The entries that have a key, oldest first."""
        return _numbers(self._select("SELECT numbers FROM postings WHERE key = ?", key))

    def entries(self, values: Collection[int | str], column: str = "number") -> list[Indexed]:
        query = f"SELECT * FROM entries WHERE {column} {AMONG}"
        rows = self._select(query, json.dumps(list(values))) if values else []
        return [Indexed(self.folder, row) for row in rows]

    def may_fire(self, moment: str, text: str) -> list[Indexed]:
        """The entries with a trigger for this moment that the text could match."""
        query = f"""SELECT numbers FROM postings WHERE key BETWEEN '{moment}\t' AND '{moment}\n'
            AND instr(?, substr(key, {len(moment) + 2}))"""
        return self.entries(set(_numbers(self._select(query, text))))

    def awaited(self, commands: str) -> list[str]:
        """The patterns of `unless_ran` that these commands could match."""
        query = """SELECT substr(key, 12) AS pattern FROM postings
            WHERE key BETWEEN 'unless_ran\t' AND 'unless_ran\n'
            AND instr(?, substr(pattern, 1, instr(pattern || '*', '*') - 1))"""
        return [pattern for (pattern,) in self._select(query, commands)]

    def close(self) -> None:
        self._database.close()

    def _select(self, query: str, value: str) -> "list[Any]":
        try:
            whole = value.encode(errors="replace").decode()  # SQLite takes no lone surrogate
            return self._database.execute(query, [whole]).fetchall()
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_CORRUPT:
                self.close()
                (self.folder / INDEX_FILE).unlink(missing_ok=True)  # the next hook makes it anew
            raise MemcuratorError(f"cannot read {self.folder / INDEX_FILE}: {error}") from error


def _numbers(rows: Sequence[tuple[str]]) -> list[int]:
    return [int(number) for (numbers,) in rows for number in numbers.split()]


def version_of(folder: Path) -> str:
    """What changes whenever the store in a folder does. Empty when there is no store."""
    try:
        status = os.stat(folder / "store.json")
    except FileNotFoundError:
        return ""
    return f"{FORMAT} {status.st_ino} {status.st_size} {status.st_mtime_ns}"


def load_index(folder: Path) -> EntryIndex | None:
    """None if the file is missing, damaged or made from another version of the store."""
    if not (version := version_of(folder)) or not (folder / INDEX_FILE).exists():
        return None
    database = sqlite3.connect(folder / INDEX_FILE, timeout=1)
    try:
        index = EntryIndex(folder, database)
        if index.version == version:
            return index
    except sqlite3.Error:
        pass
    database.close()
    return None


def load_stale(folder: Path) -> set[str]:
    ids = state.load_plain(folder / STALE_FILE)
    return set(map(str, ids)) if isinstance(ids, list) else set()
