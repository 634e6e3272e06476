"""OpenCode: its database, `opencode export`, and the tree of files that came before both."""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

from memcurator.errors import MemcuratorError
from memcurator.loose_json import Json, json_in
from memcurator.model.transcript import Session
from memcurator.text import one_line
from memcurator.transcripts.builder import Builder
from memcurator.transcripts.errors import NotATranscript, SeveralSessions
from memcurator.transcripts.records import records
from memcurator.transcripts.source import LENIENT, SQLITE, Source

Message = tuple[Json, list[Json]]  # what is known of it, and its parts

MAX_IN_MEMORY_BYTES = 512 << 20


def read(source: Source) -> Iterator[Builder]:
    if source.head.startswith(SQLITE):
        yield from _stored_sessions(source)
        return
    for record in records(source):
        if "info" in record:
            yield _session(source, record["info"], map(_with_parts, record["messages"]))
        else:
            yield _session(source, record, _from_tree(source.path, record["id"].text))


def _with_parts(message: Json) -> Message:
    """1.x keeps the two apart. A message of 2.x holds its parts, or only its text."""
    if "info" in message:
        return message["info"], list(message["parts"])
    text = (message["text"] or message["summary"] or message["content"]).prose
    return message, list(message["content"]) or [Json({"type": "text", "text": text})]


def _from_tree(path: Path | None, session_id: str) -> Iterator[Message]:
    def listed(kind: str, owner: str) -> Iterator[Json]:
        if path and owner.isidentifier():
            folder = path.parent.parent.parent / kind / owner
            yield from map(json_in, sorted(folder.glob("*.json")))

    for message in listed("message", session_id):
        yield message, list(listed("part", message["id"].text))


def _session(source: Source, info: Json, messages: Iterable[Message]) -> Builder:
    session = Builder(source.with_calls)
    title = info["title"].text
    session.about(
        id=info["id"].text,
        cwd=info["directory"].text,
        title="" if title.startswith("New session - ") else title,
        started=_created(info).time,
    )
    if info["parentID"] or info["parent_id"]:
        session.kind = "subagent"
    undone_from = info["revert"].parsed["messageID"].text
    for message, parts in messages:
        if undone_from and message["id"].text == undone_from:
            break
        session.at(message["id"].text, _created(message).value)
        role = (message["role"] or message["type"]).text
        if role == "user":
            _add_prompt(session, parts)
        elif role == "compaction" or message["summary"].value is True:
            texts = (part["text"].text for part in parts if part["type"].text == "text")
            session.add("injected", "\n".join(texts), "compaction")
        elif role == "assistant":
            for part in parts:
                _add_part(session, part)
            if message["error"]["name"].text == "MessageAbortedError":
                session.interruption()
        elif "type" not in message:  # 2.x has more types, and none is conversation
            session.stranger(role, "\n".join(part.prose for part in parts))
    return session


def _created(record: Json) -> Json:
    return record["time"]["created"] or record["time_created"]


def _add_prompt(session: Builder, parts: list[Json]) -> None:
    typed = []
    for part in parts:
        if part["synthetic"] or part["ignored"]:
            session.add("injected", part["text"].text)
        else:
            typed.append(_unquoted(part["text"].text))
    session.prompt(*typed)


def _unquoted(text: str) -> str:
    """`opencode run` stores its argument inside quotes."""
    inner = text.strip()[1:-1]
    quoted = text.strip() == f'"{inner}"' and '"' not in inner.replace('\\"', "")
    return inner.replace('\\"', '"') if quoted else text


def _add_part(session: Builder, part: Json) -> None:
    kind, state = part["type"].text, part["state"]
    if kind == "text":
        session.add("injected" if part["synthetic"] else "agent", part["text"].text)
    elif kind == "reasoning":
        session.add("thought", part["text"].text)
    elif kind == "tool":
        session.call("", (part["tool"] or part["name"]).text, state["input"].value)
        outcome = state["structured"] or state["metadata"]
        failed = state["status"].text == "error" or bool(outcome["exit"])
        session.result("", state.prose.removeprefix("Error: "), failed)
        session.answer(answer.prose for answer in outcome["answers"])


def _stored_sessions(source: Source) -> Iterator[Builder]:
    """Those in the database. Its other tables hold credentials, and stay unread."""
    try:
        with closing(_connect(source)) as connection:
            database = _Database(connection, source)
            rows = _wanted(database.sessions(), source)
            for number, row in enumerate(rows):
                source.report(source.size * number // len(rows))
                yield _session(source, row, database.messages(row["id"].text))
    except (sqlite3.Error, UnicodeError) as error:
        cause = one_line(str(error))
        raise MemcuratorError(f"cannot read the database {source.name}: {cause}") from error


def _connect(source: Source) -> sqlite3.Connection:
    with source.open() as file:
        is_plain = file.read(len(SQLITE)) == SQLITE
    if not (source.path and is_plain):
        return _in_memory(source)
    path = source.path.resolve()
    # A plain read-only connection would leave -wal and -shm files in the agent's folder.
    if not os.path.exists(f"{path}-wal"):
        options = "immutable=1"
    elif os.path.exists(f"{path}-shm"):
        options = "mode=ro"
    else:
        options = f"mode=ro&vfs={'win32' if os.name == 'nt' else 'unix'}-none"
    connection = sqlite3.connect(f"{path.as_uri()}?{options}", uri=True, check_same_thread=False)
    if "vfs" in options:  # nobody has it open, so the log's index can be kept in memory
        connection.execute("PRAGMA locking_mode=EXCLUSIVE")
    return connection


def _in_memory(source: Source) -> sqlite3.Connection:
    image = bytearray()
    for chunk in source.chunks():
        image += chunk
        if len(image) > MAX_IN_MEMORY_BYTES:
            raise MemcuratorError(f"{source.name} is a large database; name it as a plain file")
    image[18:20] = b"\1\1"  # these say that there is no write-ahead log to look for
    connection = sqlite3.connect(":memory:", check_same_thread=False)
    connection.deserialize(image)
    return connection


def _wanted(rows: list[Json], source: Source) -> list[Json]:
    """A database can hold thousands of sessions, so they are listed without being read."""
    if source.wanted is None:
        return rows
    start = source.wanted.removeprefix("ses_")
    exact = [row for row in rows if row["id"].text == source.wanted]
    rows = exact or [row for row in rows if row["id"].text.removeprefix("ses_").startswith(start)]
    if len(rows) > 1:
        raise SeveralSessions(source.name, [_listed(row, source) for row in rows])
    return rows


def _listed(row: Json, source: Source) -> Session:
    session = _session(source, row, [])
    session.about(title=row["title"].text or "Untitled session", updated=row["time_updated"].time)
    return session.finish("opencode", source.name if source.path else "").session


class _Database:
    def __init__(self, connection: sqlite3.Connection, source: Source) -> None:
        connection.text_factory = lambda data: data.decode(errors=LENIENT)
        connection.row_factory = sqlite3.Row
        self._connection, self._source = connection, source
        listed = connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
        self._tables = {row["name"] for row in listed}
        if not self._tables & {"message", "session_message"}:
            raise NotATranscript(f"{source.name} is a SQLite database, but not OpenCode's")

    def sessions(self) -> list[Json]:
        rows = (row for table in ("session", "session_v2") for row in self._rows(table))
        return list({row["id"].text: row for row in rows}.values())

    def messages(self, session_id: str) -> Iterator[Message]:
        """2.x leaves the 1.x tables stale, while 1.x keeps only metadata in the 2.x table."""
        newer = self._rows("session_message", "session_id", session_id)
        if any(row["type"].text in ("user", "assistant") for row in newer):
            yield from (_with_parts(self._unpacked(row)) for row in newer)
            return
        for row in self._rows("message", "session_id", session_id):
            parts = self._rows("part", "message_id", row["id"].text)
            yield self._unpacked(row), [self._unpacked(part) for part in parts]

    def _rows(self, table: str, column: str = "", value: str = "") -> list[Json]:
        """In order. Columns come and go between releases, so none but the key is named."""
        if table not in self._tables:
            return []
        query = f"SELECT * FROM {table}" + (f" WHERE {column} = ?" if column else "")
        rows = self._connection.execute(query, [value] if column else [])
        return sorted(
            (Json(dict(row)) for row in rows),
            key=lambda row: (row["seq"].number, row["time_created"].number, row["id"].text),
        )

    def _unpacked(self, row: Json) -> Json:
        data = row["data"].value
        fields = Json(data.decode(errors=LENIENT) if isinstance(data, bytes) else data).parsed.value
        if not isinstance(fields, dict):
            self._source.warn("skipped database rows that are not valid JSON")
            return row
        return Json(row.value | fields)
