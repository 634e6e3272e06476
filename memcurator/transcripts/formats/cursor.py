"""Cursor's agent transcripts. They record no ids, folder or tool results."""

import re
from collections.abc import Iterator
from pathlib import Path

from memcurator.transcripts.builder import Builder
from memcurator.transcripts.formats.blocks import add_reply, add_user_message, blocks_of
from memcurator.transcripts.locations import folder_of_slug
from memcurator.transcripts.records import records
from memcurator.transcripts.source import Source

_HIDDEN_REASONING = re.compile(r"^\[REDACTED\]$|\s\[REDACTED\]\Z", re.MULTILINE)
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def read(source: Source) -> Iterator[Builder]:
    session = located(source.path)
    for record in records(source):
        role, blocks = record["role"].text, blocks_of(record["message"]["content"])
        if role == "user":
            add_user_message(session, blocks)
        elif role == "assistant":
            for block in blocks:
                block.text = _HIDDEN_REASONING.sub("", block.text)
            add_reply(session, blocks)
        elif blocks:
            session.stranger(role, record.prose)
        elif record["type"].text != "turn_ended":
            session.unknown[record["type"].text] += 1
    yield session


def located(path: Path | None) -> Builder:
    """A session that knows what its place, `<slug>/agent-transcripts/.../<id>`, says of it."""
    session = Builder()
    if path is None:
        return session
    name = path.name.partition(".")[0]
    folder = next((part for part in path.parents if part.name == "agent-transcripts"), None)
    if folder or _UUID.fullmatch(name):
        session.about(id=name)
    if folder:
        session.about(cwd=folder_of_slug(folder.parent.name))
    if path.parent.name == "subagents":
        session.kind = "subagent"
    return session
