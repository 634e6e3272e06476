"""Cursor's agent transcripts. They record no ids, folder or tool results."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from memcurator.transcripts.builder import Builder
from memcurator.transcripts.formats.anthropic_content import add_reply, add_user_message, blocks_of
from memcurator.transcripts.records import records
from memcurator.transcripts.source import Source

_HIDDEN_REASONING = re.compile(r"^\[REDACTED\]$|\s\[REDACTED\]\Z", re.MULTILINE)
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def read(source: Source) -> Iterator[Builder]:
    session = located(source)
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


def located(source: Source) -> Builder:
    """A session that knows what its place, `<slug>/agent-transcripts/.../<id>`, says of it."""
    session, path = Builder(source.with_calls), source.path
    if path is None:
        return session
    name = path.name.partition(".")[0]
    folder = next((part for part in path.parents if part.name == "agent-transcripts"), None)
    if folder or _UUID.fullmatch(name):
        session.about(id=name)
    if folder:
        session.about(cwd=_folder_of_slug(folder.parent.name))
    if path.parent.name == "subagents":
        session.kind = "subagent"
    return session


def _folder_of_slug(slug: str) -> str:
    """The folder whose path gives this slug. Slugs are lossy, so the disk is asked at each step."""
    wanted, root = _slug(slug), Path(os.path.abspath(os.sep))
    if os.name == "nt" and wanted[1:2] == "-":
        wanted, root = wanted[2:], Path(f"{wanted[0].upper()}:\\")
    return str(_descend(root, wanted) or "") if wanted else ""


def _descend(folder: Path, wanted: str) -> Path | None:
    try:
        names = sorted(os.listdir(folder), key=lambda name: (-len(name), name))
    except OSError:  # a folder that cannot be listed may still be entered
        words = wanted.split("-") if os.path.isdir(folder) else []
        names = ["-".join(words[:end]) for end in range(len(words), 0, -1)]
    for name in names:
        step = _slug(name)
        if step == wanted and os.path.isdir(folder / name):
            return folder / name
        leads_on = step and wanted.startswith(f"{step}-")
        if leads_on and (found := _descend(folder / name, wanted[len(step) + 1 :])):
            return found
    return None


def _slug(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", text.lower()).strip("-")
