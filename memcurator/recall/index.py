"""A full-text index in SQLite. It is only a cache: deleted or damaged, it is made again."""

import json
import sqlite3
from collections.abc import Callable, Collection
from contextlib import closing
from math import inf
from pathlib import Path
from typing import NamedTuple, TypeVar

from memcurator.errors import Blocked
from memcurator.files import make_private_folder
from memcurator.recall.query import Query, terms_of

Result = TypeVar("Result")

# A passage's row number begins with its document's, so that a search is narrowed without a join.
_BITS = 20
_SCHEMA = """
    PRAGMA synchronous = OFF;
    PRAGMA secure_delete = ON;
    CREATE TABLE IF NOT EXISTS documents (id INTEGER PRIMARY KEY, key TEXT UNIQUE, version TEXT);
    CREATE VIRTUAL TABLE IF NOT EXISTS passages
        USING fts5(terms, turn UNINDEXED, role UNINDEXED, text UNINDEXED, tokenize='ascii');
"""
_ADD = "INSERT INTO passages (rowid, terms, turn, role, text) VALUES (?, ?, ?, ?, ?)"
_GET = "SELECT turn, role, text FROM passages WHERE rowid = ?"
_BEST = f"""
    SELECT rowid FROM passages(?) WHERE rowid >> {_BITS} IN (SELECT value FROM json_each(?))
    ORDER BY bm25(passages), rowid DESC LIMIT ?
"""


class Passage(NamedTuple):
    turn: int | None
    role: str
    text: str  # redacted


Document = tuple[str, str, list[Passage]]  # with its key and its version


class FullText:
    def __init__(self, path: Path) -> None:
        self._path = path

    def versions(self) -> dict[str, str]:
        return self._with(lambda it: dict(it.execute("SELECT key, version FROM documents")))

    def put(self, documents: list[Document], gone: Collection[str] = ()) -> None:
        """Each replaces the document of its key. Those with the keys in `gone` are removed."""
        self._with(lambda database: _put(database, documents, gone))

    def find(self, query: Query, keys: Collection[str], limit: int) -> list[tuple[str, Passage]]:
        """The best passages of these documents, with their keys."""
        return self._with(lambda database: _find(database, query, keys, limit))

    def _with(self, work: Callable[[sqlite3.Connection], Result]) -> Result:
        """Opened afresh each time, since `forget` deletes the file."""

        def attempt() -> Result:
            make_private_folder(self._path.parent)
            self._path.touch(mode=0o600)
            with closing(sqlite3.connect(self._path, timeout=30)) as database, database:
                database.executescript(_SCHEMA)
                return work(database)

        try:
            try:
                return attempt()
            except sqlite3.DatabaseError as error:
                if isinstance(error, sqlite3.OperationalError):  # busy, full or read-only
                    raise
                self._path.unlink(missing_ok=True)
                return attempt()
        except (OSError, sqlite3.Error) as error:
            raise Blocked(f"cannot use the search index {self._path}: {error}") from error


def _put(database: sqlite3.Connection, documents: list[Document], gone: Collection[str]) -> None:
    database.execute("BEGIN IMMEDIATE")
    for key in (*gone, *(key for key, _, _ in documents)):
        if old := database.execute("SELECT id FROM documents WHERE key = ?", (key,)).fetchone():
            span = (old[0] << _BITS, (old[0] + 1) << _BITS)
            database.execute("DELETE FROM passages WHERE rowid >= ? AND rowid < ?", span)
            database.execute("DELETE FROM documents WHERE id = ?", old)
    for key, version, passages in documents:
        added = database.execute("INSERT INTO documents VALUES (NULL, ?, ?)", (key, version))
        rows = enumerate(passages[: 1 << _BITS], (added.lastrowid or 0) << _BITS)
        database.executemany(_ADD, [(at, " ".join(terms_of(it.text)), *it) for at, it in rows])


def _find(
    database: sqlite3.Connection, query: Query, keys: Collection[str], limit: int
) -> list[tuple[str, Passage]]:
    """With every term, or else with most of them: the commonest are dropped first."""

    def frequency(term: str) -> int:
        return int(database.execute("SELECT count(*) FROM passages(?)", (term,)).fetchone()[0])

    documents = database.execute("SELECT id, key FROM documents")
    wanted = {number: key for number, key in documents if key in keys}
    terms = [f'"{term}"*' if query.is_beginning(term) else f'"{term}"' for term in query.terms]
    # A term that is nowhere can only be dropped, so it counts as the commonest.
    rarest_first = sorted(terms, key=lambda term: frequency(term) or inf) if terms[1:] else terms
    for kept in range(len(terms), len(terms) // 2, -1):
        arguments = (" ".join(rarest_first[:kept]), json.dumps(list(wanted)), limit)
        if best := database.execute(_BEST, arguments).fetchall():
            return [
                (wanted[at >> _BITS], Passage(*database.execute(_GET, (at,)).fetchone()))
                for (at,) in best
            ]
    return []
