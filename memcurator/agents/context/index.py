"""The index through which hooks find the few entries that a prompt or a tool call is about.

It is a SQLite file beside each store, holds only redacted text, and may be deleted at any time.
"""

import json
import sqlite3
from collections.abc import Collection, Iterable
from pathlib import Path

from memcurator.agents.context.brief import Version
from memcurator.errors import MemcuratorError

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from typing import Any

INDEX_FILE = "context.sqlite"
# `keys` are an entry's terms and citations. `postings` lists for each key the entries that have it.
SCHEMA = (
    "CREATE TABLE IF NOT EXISTS about (version TEXT, entries INTEGER, terms INTEGER)",
    "CREATE TABLE IF NOT EXISTS checksums (all_entries BLOB)",
    """CREATE TABLE IF NOT EXISTS entries (
        number INTEGER PRIMARY KEY, id TEXT UNIQUE, text TEXT, imported_words TEXT,
        terms INTEGER, keys TEXT
    )""",
    "CREATE TABLE IF NOT EXISTS postings (key TEXT PRIMARY KEY, entries INTEGER, numbers TEXT)",
)
_MAX_PARAMETERS = 900


class Indexed:
    """One entry, and the folder of its store."""

    def __init__(self, folder: Path, row: tuple[int, str, str, str, int, str]) -> None:
        self.folder = folder
        self.number, self.id, self.text, self.imported_words, self.term_count, keys = row
        self.keys = set(keys.split("\n"))


class Index:
    def __init__(self, folder: Path, database: sqlite3.Connection) -> None:
        self.folder = folder
        self._database = database
        about = database.execute("SELECT * FROM about").fetchone() or ("null", 0, 0)
        self.version: Version | None = json.loads(about[0])
        self.entry_count: int = about[1]
        self.term_count: int = about[2]  # summed over the entries

    def counts(self, keys: Collection[str]) -> dict[str, int]:
        """How many entries have each key. One that none has is absent."""
        return dict(self._select("SELECT key, entries FROM postings WHERE key", keys))

    def numbers(self, key: str) -> list[str]:
        """The entries that have a key, oldest first."""
        rows = self._select("SELECT numbers FROM postings WHERE key", [key])
        return [number for (numbers,) in rows for number in numbers.split()]

    def entries(self, numbers: Collection[str]) -> list[Indexed]:
        rows = self._select("SELECT * FROM entries WHERE number", numbers)
        return [Indexed(self.folder, row) for row in rows]

    def close(self) -> None:
        self._database.close()

    def _select(self, query: str, among: Iterable[str]) -> "list[Any]":
        values = list(among)[:_MAX_PARAMETERS]
        marks = ",".join("?" for _ in values)
        try:
            return self._database.execute(f"{query} IN ({marks})", values).fetchall()
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_CORRUPT:
                self.close()
                (self.folder / INDEX_FILE).unlink(missing_ok=True)  # the next hook makes it anew
            raise MemcuratorError(f"cannot read {self.folder / INDEX_FILE}: {error}") from error


def load_index(folder: Path, version: Version) -> Index | None:
    """None if the file is missing, damaged or made from another version of the store."""
    if not (folder / INDEX_FILE).exists():
        return None
    database = sqlite3.connect(folder / INDEX_FILE, timeout=1)
    try:
        index = Index(folder, database)
        if index.version == version:
            return index
    except (sqlite3.Error, ValueError):
        pass
    database.close()
    return None
