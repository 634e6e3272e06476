"""What Gemini CLI does not tell its hooks, and they have to work out.

It drops a start hook's text on a resume and ignores it after /clear, so the start context comes
with a prompt. No hook tells of a compression, or that a cancelled prompt took our text with it, so
the transcript has to. And a subagent's calls look just like its parent's.
"""

import json
import os
from contextlib import suppress

from memcurator.agents.hooks.delivery import Delivery
from memcurator.tags import CONTEXT_TAG

_SNAPSHOT = "<state_snapshot>"
_TELLING = [word.encode() for word in (CONTEXT_TAG, _SNAPSHOT, '"removeIds"', '"$rewindTo"')]
# In the session's log: how far the transcript was read, when subagents came and went, and that a
# hook runs before each call.
_READ, _LEFT, _RETURNED, _HOOKED = "read", "delegated", "returned", "hooked"


def context_if_lost(delivery: Delivery) -> str:
    """At a prompt. If the start context is lost, all that came after it is taken as lost too."""
    log, transcript = delivery.log, delivery.payload.transcript
    read = log.held(_READ)
    start, holders = (int(read[-1].mark), set(read[-1].ids)) if read else (0, set())
    if not log.held("start"):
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
        delivery.attempt(log.clear)
    delivery.attempt(log.add, _READ, "", history.holders, str(start + len(data)))
    return _context_if_lacking(delivery)


def follow_subagents(delivery: Delivery) -> str:
    """At a call, which is a subagent's while its parent waits for one. Returns its context."""
    log, payload = delivery.log, delivery.payload
    if payload.tool == "invoke_agent":
        delivery.attempt(log.add, _LEFT if payload.is_before_call else _RETURNED)
        return ""
    running = begun = 0
    for line in log.lines:
        begun += line.kind == _LEFT and not running
        # A cancelled subagent never returns, but by the next prompt it is gone.
        change = {_LEFT: 1, _RETURNED: -1, _READ: -running}.get(line.kind, 0)
        running = max(running + change, 0)
    log.subagent = str(begun) if running else ""
    return _context_if_lacking(delivery) if running and payload.takes_context else ""


def is_new_call(delivery: Delivery) -> bool:
    """After a call it is only so if no hook runs before one, as `setup` used to leave it."""
    is_hooked = any(line.kind == _HOOKED for line in delivery.log.lines)
    if delivery.payload.is_before_call and not is_hooked:
        delivery.attempt(delivery.log.add, _HOOKED)
    return delivery.payload.is_before_call or not is_hooked


def _context_if_lacking(delivery: Delivery) -> str:
    if delivery.log.held("start"):
        return ""
    from memcurator.agents.hooks.start import start_context

    return start_context(delivery)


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
