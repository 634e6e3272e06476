"""What an agent tells a hook on standard input. None of it is ever logged."""

import json
import os
import re
import sys
from contextlib import suppress
from pathlib import Path

from memcurator.agents.hooks.time_limit import Fields, within
from memcurator.errors import MemcuratorError
from memcurator.known_agents import AGENT_NAMES, agent_folder, announced_project

INPUT_SECONDS = 0.7  # Codex allows a session-end hook one second
MAX_INPUT_BYTES = 16_000_000


class Payload:
    def __init__(self, fields: Fields, configured_for: str, project: str = "") -> None:
        self._fields = fields
        self._project = project
        self._configured_for = configured_for
        # Cursor also runs the hooks in Claude Code's settings, with its own payload.
        by_cursor = "cursor_version" in fields or "workspace_roots" in fields
        self.agent = "cursor" if by_cursor else configured_for or "claude-code"
        self.source = self._text("source")
        self.session_id = self._text("session_id") or self._text("conversation_id")
        self.transcript = self._text("transcript_path")
        self.event = self._text("hook_event_name")
        self.prompt = self._text("prompt")
        # A subagent shares the session's id, and has a context of its own.
        session = self.session_id or self.transcript
        self.conversation = f"{self.agent} {session} {self._text('agent_id')}"

    @property
    def tool_input(self) -> Fields:
        given = self._fields.get("tool_input")
        return given if isinstance(given, dict) else {"input": given}

    @property
    def folder(self) -> Path:
        roots = self._fields.get("workspace_roots")
        root = roots[0] if isinstance(roots, list) and roots and isinstance(roots[0], str) else ""
        if os.name == "nt":
            root = re.sub(r"^/(?=[A-Za-z]:)", "", root)  # Cursor writes /c:/work
        return Path(
            self._project or root or self._text("cwd") or announced_project() or os.getcwd()
        )

    @property
    def is_second_call(self) -> bool:
        """Whether Cursor ran this as another agent's hook, and runs its own as well."""
        as_another = self._configured_for not in ("", self.agent)
        return as_another and has_hook("cursor", "hooks.json", "session-start")

    def _text(self, name: str) -> str:
        value = self._fields.get(name)
        return value if isinstance(value, str) else ""


def has_hook(agent: str, file: str, event: str) -> bool:
    """Whether the user's settings for an agent run this hook of ours."""
    path = agent_folder(agent) / file
    return path.is_file() and f"hook {event} --agent {agent}".encode() in path.read_bytes()


def read_payload(agent: str, project: str) -> Payload:
    if agent not in ("", *AGENT_NAMES):
        raise MemcuratorError(f"--agent must be one of {', '.join(AGENT_NAMES)}")
    by_hand = sys.stdin is None or sys.stdin.isatty()
    fields = {} if by_hand else within(INPUT_SECONDS, "the agent's input", _read_object)
    return Payload(fields, agent, project)


def _read_object() -> Fields:
    """Stops at the end of the object, since an agent may leave the pipe open."""
    # A buffered reader's lock, if still held at exit, would abort the interpreter.
    stream = getattr(sys.stdin.buffer, "raw", sys.stdin.buffer)
    data = bytearray()
    while len(data) < MAX_INPUT_BYTES and (chunk := stream.read(1 << 20)):
        data += chunk
        if chunk.rstrip(b" \t\r\n\0").endswith(b"}"):
            with suppress(ValueError, RecursionError):
                fields: Fields = json.loads(data.decode(json.detect_encoding(data), "replace"))
                return fields
    if not data.strip():
        return {}  # a script that has nothing to say, where a person would have a terminal
    raise MemcuratorError(f"the agent's input ({len(data)} bytes) is not a JSON object")
