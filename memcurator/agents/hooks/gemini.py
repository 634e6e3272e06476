"""Gemini CLI loses what a start hook gives, so its start context comes with a prompt instead.

It drops that hook's text on a resume and ignores it after /clear. No hook tells of a compression,
or that a cancelled prompt took our text with it, so the transcript has to.
"""

import json
import os
from contextlib import suppress

from memcurator.agents.hooks.given import Given
from memcurator.tags import CONTEXT_TAG

_SNAPSHOT = "<state_snapshot>"
_TELLING = [word.encode() for word in (CONTEXT_TAG, _SNAPSHOT, '"removeIds"', '"$rewindTo"')]


def without_mentions(text: str) -> str:
    """With -p, a start hook's text joins the prompt, where a bare `@name` attaches a file."""
    return text.replace("@", "\\@")


def needs_start_context(given: Given, transcript: str) -> bool:
    """If it was given and is lost, all that came after it is taken as lost too."""
    start, holders = given.transcript_read
    if not given.has_start_context:
        start = _size(transcript)  # nothing before this can be lost
    elif start > _size(transcript):  # the session goes on in a new file
        start, holders = 0, set()
    data = _whole_lines(transcript, start)
    history = _History(holders)
    for line in data.splitlines():
        if any(word in line for word in _TELLING):
            with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
                history.apply(json.loads(line))
    if history.was_cut and not history.holders:
        given.clear()
    given.note_transcript_read(start + len(data), history.holders)
    return not given.has_start_context


class _History:
    """Follows the first message that holds our text, and the copy that a compression spares."""

    def __init__(self, holders: set[str]) -> None:
        self.holders = holders
        self.was_cut = False

    def apply(self, record: dict[str, dict[str, list[str]]]) -> None:
        if "$patch" in record:
            self._remove(record["$patch"].get("removeIds", []))
        elif "$rewindTo" in record:
            self._remove([str(record["$rewindTo"])])
        elif str(record.get("type")) == "user":
            self._add(str(record.get("id")), _texts(record["content"]))

    def _add(self, message_id: str, texts: list[str]) -> None:
        if any(text.lstrip().startswith(_SNAPSHOT) for text in texts):
            self.holders, self.was_cut = set(), True
        elif not self.holders and any(map(_is_start_context, texts)):
            self.holders = set(message_id.split())

    def _remove(self, ids: list[str]) -> None:
        if self.holders.intersection(ids):
            self.holders, self.was_cut = set(), True


def _is_start_context(text: str) -> bool:
    return text.startswith("<hook_context>") and CONTEXT_TAG in text and "\n## " in text


def _texts(content: object) -> list[str]:
    parts = content if isinstance(content, list) else [content]
    return [str(part.get("text", "") if isinstance(part, dict) else part) for part in parts]


def _size(path: str) -> int:
    return os.path.getsize(path) if os.path.isfile(path) else 0


def _whole_lines(path: str, start: int) -> bytes:
    if _size(path) <= start:
        return b""
    with open(path, "rb") as file:
        file.seek(start)
        data = file.read()
    return data[: data.rfind(b"\n") + 1]
