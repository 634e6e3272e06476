"""One small conversation in every format, and the pieces to write others from."""

import io
import json
import sqlite3
import zipfile
from contextlib import closing

from memcurator.transcripts import read_bytes

ASK, REPLY = "Why does the café import fail?", "The ledger file is locked."
RULE, DONE = "Never retry a refund.", "Noted."
SAID = [("human", ASK), ("agent", REPLY), ("human", RULE), ("agent", DONE)]
TURNS = [("user" if role == "human" else "assistant", text) for role, text in SAID]
TIME, MILLISECONDS, STAMP = "2026-03-04T05:06:07.890Z", 1772600767890, "2026-03-04T05:06:07Z"
THREAD = "0199aaaa-0000-7000-8000-00000000000{}".format


def jsonl(*records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records).encode()


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def parse(*records):
    return read_bytes(jsonl(*records))


def said(transcript):
    return [(turn.role, turn.text) for turn in transcript.messages]


def human(transcript):
    return [turn.text for turn in transcript.turns if turn.role == "human"]


def calls(transcript):
    return [(turn.text, turn.failed) for turn in transcript.turns if turn.role == "tool"]


def text(words):
    return {"type": "text", "text": words}


def claude(kind, uuid, parent, content=None, **fields):
    message = {} if content is None else {"message": {"role": kind, "content": content}}
    place = {"sessionId": "s-1", "cwd": "/srv/ledger", "gitBranch": "main", "timestamp": TIME}
    return {"type": kind, "uuid": uuid, "parentUuid": parent, **place, **message, **fields}


def claude_chain(*turns):
    """Each turn is a record type, its content and perhaps more fields."""
    return [
        claude(kind, f"u{n}", f"u{n - 1}" if n else None, content, **(more[0] if more else {}))
        for n, (kind, content, *more) in enumerate(turns)
    ]


def queue(operation, content=None, **fields):
    return {"type": "queue-operation", "operation": operation, "content": content, **fields}


def codex(envelope, **payload):
    return {"timestamp": TIME, "type": envelope, "payload": payload}


def codex_meta(thread=1, **fields):
    return codex("session_meta", id=THREAD(thread), cwd="/srv/ledger", **fields)


def codex_item(role, *texts):
    return codex("response_item", type="message", role=role, content=list(map(text, texts)))


def codex_said(role, words):
    event = "user_message" if role == "user" else "agent_message"
    return [codex_item(role, words), codex("event_msg", type=event, message=words)]


def gemini(key, kind, content, **fields):
    return {"id": key, "timestamp": TIME, "type": kind, "content": content, **fields}


def chatgpt(key="c-1", turns=TURNS):
    mapping = {"root": {"message": None, "parent": None}}
    for n, (role, words) in enumerate(turns):
        message = {"author": {"role": role}, "content": {"content_type": "text", "parts": [words]}}
        mapping[f"{key}-{n}"] = {"message": message, "parent": list(mapping)[-1]}
    return {"id": key, "title": None, "mapping": mapping, "current_node": list(mapping)[-1]}


def opencode_database(path, sessions=("ses_one",), newer=()):
    """`newer` holds the type and data of rows for the table that 2.x uses."""
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(
            """
            PRAGMA journal_mode = WAL;
            CREATE TABLE session (id, parent_id, directory, title, revert, time_created);
            CREATE TABLE message (id, session_id, time_created, data);
            CREATE TABLE part (id, message_id, data);
            CREATE TABLE session_message (id, session_id, type, seq, data);
            """
        )
        for key in sessions:
            row = key, None, "/srv/ledger", f"About {key}", None, MILLISECONDS
            database.execute("INSERT INTO session VALUES (?, ?, ?, ?, ?, ?)", row)
            for n, (role, words) in enumerate(TURNS):
                row = f"{key}_{n}", key, MILLISECONDS + n, json.dumps({"role": role})
                database.execute("INSERT INTO message VALUES (?, ?, ?, ?)", row)
                row = f"part_{n}", f"{key}_{n}", json.dumps(text(words))
                database.execute("INSERT INTO part VALUES (?, ?, ?)", row)
        for n, (kind, data) in enumerate(newer):
            row = f"new_{n}", sessions[0], kind, n, json.dumps(data)
            database.execute("INSERT INTO session_message VALUES (?, ?, ?, ?, ?)", row)
    return path


def _each(make):
    return [make(n, role, words) for n, (role, words) in enumerate(TURNS)]


def _either(role, user, assistant):
    return user if role == "user" else assistant


def _written(heading, user, assistant):
    turns = _each(lambda n, role, words: _either(role, user, assistant).format(words))
    return (heading + "".join(turns)).encode()


GEMINI_HEADER = {"sessionId": "g-1", "projectHash": "abc", "startTime": TIME}
PAIRS = [(ASK, REPLY), (RULE, DONE)]

RECORDS = {
    "claude-code": claude_chain(*((role, [text(words)]) for role, words in TURNS)),
    "codex": [codex_meta(), *(record for turn in TURNS for record in codex_said(*turn))],
    "gemini-cli": [
        GEMINI_HEADER,
        *_each(lambda n, role, words: gemini(f"m{n}", _either(role, "user", "gemini"), words)),
    ],
    "qwen-code": [
        record | {"message": {"parts": [{"text": record["message"]["content"]}]}}
        for record in claude_chain(*TURNS)
    ],
    "opencode": [
        {
            "info": {"id": "ses_one", "directory": "/srv/ledger"},
            "messages": _each(
                lambda n, role, words: {"info": {"role": role}, "parts": [text(words)]}
            ),
        }
    ],
    "cursor": _each(
        lambda n, role, words: {
            "role": role,
            "message": {
                "content": [
                    text(
                        _either(role, "<user_query>\n{}\n</user_query>", "{}\n\n[REDACTED]").format(
                            words
                        )
                    )
                ]
            },
        }
    ),
    "copilot-cli": [
        {"type": "session.start", "data": {"sessionId": "p-1", "context": {"cwd": "/srv/ledger"}}},
        *_each(lambda n, role, words: {"type": f"{role}.message", "data": {"content": words}}),
    ],
    "vscode-chat": [
        {
            "responderUsername": "Copilot",
            "requests": [{"message": {"text": a}, "response": [{"value": b}]} for a, b in PAIRS],
        }
    ],
    "cline": _each(
        lambda n, role, words: {
            "ts": MILLISECONDS + n,
            "type": "say",
            "say": ["task", "text", "user_feedback", "completion_result"][n],
            "text": words,
        }
    ),
    "pi": [
        {"type": "session", "id": "pi-1", "cwd": "/srv/ledger"},
        *_each(
            lambda n, role, words: {"type": "message", "message": {"role": role, "content": words}}
        ),
    ],
    "chatgpt": [chatgpt()],
    "claude-ai": [
        {
            "uuid": "a-1",
            "chat_messages": _each(
                lambda n, role, words: {"sender": _either(role, "human", role), "text": words}
            ),
        }
    ],
    "neo": [
        {"sessionId": "n-1", "prompt": a, "response": b, "timestamp": MILLISECONDS + n}
        for n, (a, b) in enumerate(PAIRS)
    ],
    "messages": _each(lambda n, role, words: {"role": role, "content": words}),
}

TEXTS = {
    "specstory": _written(
        "<!-- Generated by SpecStory -->\n\n",
        "_**User**_\n\n{}\n\n---\n\n",
        "_**Agent (m)**_\n\n{}\n\n",
    ),
    "cursor-markdown": _written(
        "# Refunds\n_Exported on 4.3.2026 from Cursor (2.1)_\n\n",
        "---\n\n**User**\n\n{}\n\n",
        "---\n\n**Cursor**\n\n{}\n\n",
    ),
    "cursor-text": _written("", "user:\n<user_query>\n{}\n</user_query>\n\n", "assistant:\n{}\n\n"),
    "aider": _written(
        "\n# aider chat started at 2026-03-04 05:06:07\n\n",
        "#### {}  \n\n",
        "{}\n\n> Tokens: 1k sent, 9 received.  \n\n",
    ),
    "text": _written("", "User: {}\n", "Assistant: {}\n"),
}

SAMPLES = {name: jsonl(*records) for name, records in RECORDS.items()} | TEXTS
