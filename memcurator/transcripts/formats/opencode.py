"""OpenCode: its database, `opencode export`, and the tree of files that came before both."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from memcurator.transcripts.builder import Builder
from memcurator.transcripts.locations import sidecar_json
from memcurator.transcripts.records import records
from memcurator.transcripts.source import SQLITE, Source
from memcurator.transcripts.values import Json

Message = tuple[Json, list[Json]]  # what is known of it, and its parts


def read(source: Source) -> Iterator[Builder]:
    if source.head.startswith(SQLITE):
        from memcurator.transcripts.formats.opencode_database import sessions

        yield from (_session(info, messages) for info, messages in sessions(source))
        return
    for record in records(source):
        if "info" in record:
            messages = (_exported(message) for message in record["messages"])
            yield _session(record["info"], messages)
        else:
            yield _session(record, _from_tree(source.path, record["id"].text))


def _exported(message: Json) -> Message:
    if "info" in message:
        return message["info"], list(message["parts"])
    return message, list(message["content"]) or [Json({"type": "text", "text": message.prose})]


def _from_tree(path: Path | None, session_id: str) -> Iterator[Message]:
    def listed(kind: str, owner: str) -> Iterator[Json]:
        if path and owner.isidentifier():
            folder = path.parent.parent.parent / kind / owner
            yield from map(sidecar_json, sorted(folder.glob("*.json")))

    for message in listed("message", session_id):
        yield message, list(listed("part", message["id"].text))


def _session(info: Json, messages: Iterable[Message]) -> Builder:
    session = Builder()
    title = info["title"].text
    session.about(
        id=info["id"].text,
        cwd=info["directory"].text,
        title="" if title.startswith("New session - ") else title,
        started=(info["time"]["created"] or info["time_created"]).time,
    )
    if info["parentID"] or info["parent_id"]:
        session.kind = "subagent"
    undone_from = info["revert"].parsed["messageID"].text
    for message, parts in messages:
        if undone_from and message["id"].text == undone_from:
            break
        session.at(
            message["id"].text, (message["time"]["created"] or message["time_created"]).value
        )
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
        failed = state["status"].text == "error" or bool(state["metadata"]["exit"])
        session.result("", state.prose.removeprefix("Error: "), failed)
        session.answer(answer.prose for answer in state["metadata"]["answers"])
