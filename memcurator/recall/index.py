"""A full-text index in SQLite. It is only a cache: deleted or damaged, it is made again."""

import json
import sqlite3
from collections.abc import Callable, Collection, Iterable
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
    CREATE TABLE IF NOT EXISTS passages (id INTEGER PRIMARY KEY, turn INT, role TEXT, text TEXT);
    CREATE VIRTUAL TABLE IF NOT EXISTS terms USING fts5(words, content='', tokenize='ascii');
"""
_BEST = f"""
    SELECT rowid FROM terms
    WHERE terms MATCH ? AND rowid >> {_BITS} IN (SELECT value FROM json_each(?))
    ORDER BY bm25(terms), rowid DESC LIMIT ?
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
        return self._with(
            lambda database: dict(database.execute("SELECT key, version FROM documents"))
        )

    def put(self, documents: Iterable[Document]) -> None:
        """Each replaces the document of its key."""
        new = list(documents)

        def write(database: sqlite3.Connection) -> None:
            for key, version, passages in new:
                _remove(database, key)
                added = database.execute(
                    "INSERT INTO documents VALUES (NULL, ?, ?)", (key, version)
                )
                rows = list(enumerate(passages[: 1 << _BITS], (added.lastrowid or 0) << _BITS))
                database.executemany(
                    "INSERT INTO passages VALUES (?, ?, ?, ?)", [(at, *each) for at, each in rows]
                )
                database.executemany(
                    "INSERT INTO terms (rowid, words) VALUES (?, ?)",
                    [(at, " ".join(terms_of(each.text))) for at, each in rows],
                )

        self._with(write)

    def remove(self, keys: Collection[str]) -> None:
        def write(database: sqlite3.Connection) -> None:
            for key in keys:
                _remove(database, key)

        self._with(write)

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


def _remove(database: sqlite3.Connection, key: str) -> None:
    database.execute("UPDATE documents SET version = '' WHERE key = ?", (key,))  # takes the lock
    for (number,) in database.execute("SELECT id FROM documents WHERE key = ?", (key,)).fetchall():
        span = (number << _BITS, (number + 1 << _BITS) - 1)
        rows = database.execute("SELECT id, text FROM passages WHERE id BETWEEN ? AND ?", span)
        database.executemany(
            "INSERT INTO terms (terms, rowid, words) VALUES ('delete', ?, ?)",
            [(at, " ".join(terms_of(text))) for at, text in rows.fetchall()],
        )
        database.execute("DELETE FROM passages WHERE id BETWEEN ? AND ?", span)
        database.execute("DELETE FROM documents WHERE id = ?", (number,))


def _find(
    database: sqlite3.Connection, query: Query, keys: Collection[str], limit: int
) -> list[tuple[str, Passage]]:
    """With every term, or else with most of them: the commonest are dropped first."""

    def frequency(term: str) -> int:
        return int(database.execute("SELECT count(*) FROM terms(?)", (term,)).fetchone()[0])

    documents = database.execute("SELECT id, key FROM documents")
    wanted = {number: key for number, key in documents if key in keys}
    terms = [f'"{term}"*' if query.is_beginning(term) else f'"{term}"' for term in query.terms]
    # A term that is nowhere can only be dropped, so it counts as the commonest.
    rarest_first = sorted(terms, key=lambda term: frequency(term) or inf) if terms[1:] else terms
    found: list[int] = []
    for kept in range(len(terms), len(terms) // 2, -1) if wanted else ():
        arguments = (" ".join(rarest_first[:kept]), json.dumps(list(wanted)), limit)
        if found := [at for (at,) in database.execute(_BEST, arguments)]:
            break
    passage = "SELECT turn, role, text FROM passages WHERE id = ?"
    return [
        (wanted[at >> _BITS], Passage(*database.execute(passage, (at,)).fetchone())) for at in found
    ]
