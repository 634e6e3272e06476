"""What an agent tells a hook on standard input, and the shape in which it takes an answer."""

import json
import os
import re
import sys
from contextlib import suppress
from pathlib import Path

from memcurator.agents.hooks.time_limit import Fields, within
from memcurator.errors import MemcuratorError
from memcurator.known_agents import AGENT_NAMES, AGENTS

INPUT_SECONDS = 0.7  # Codex allows a session-end hook one second
MAX_INPUT_BYTES = 16_000_000


class Payload:
    def __init__(self, fields: Fields, command: str, configured_for: str, project: str) -> None:
        self._fields, self._project = fields, project
        self._command, self._configured_for = command, configured_for
        # Cursor also runs the hooks in Claude Code's settings, with its own payload.
        by_cursor = "cursor_version" in fields or "workspace_roots" in fields
        self.agent = "cursor" if by_cursor else configured_for or "claude-code"
        usual = (event for event, ours in AGENTS[self.agent].hooks.items() if ours == command)
        self.event = self._text("hook_event_name") or next(usual)
        self.source = self._text("source")
        self.transcript = self._text("transcript_path")
        self.session_id = self._text("session_id") or self._text("conversation_id")
        self.subagent, self.subagent_type = self._text("agent_id"), self._text("agent_type")
        # With -p, Gemini CLI puts a start hook's text before what was asked.
        self.prompt = self._text("prompt").rpartition("</hook_context>")[2]
        self.tool, self.tool_input = self._text("tool_name"), fields.get("tool_input")
        self.is_before_call = self.event.lower() in ("pretooluse", "beforetool")
        response = fields.get("tool_response")
        self._response = response if isinstance(response, dict) else {"output": response or ""}

    @property
    def folders(self) -> list[Path]:
        """Where the session's project may be, the likeliest first."""
        if self._project:
            return [Path(self._project)]
        roots = given if isinstance(given := self._fields.get("workspace_roots"), list) else []
        # Cursor writes /c:/work.
        roots = [re.sub(r"^/(?=\w:)", "", it) if os.name == "nt" else it for it in map(str, roots)]
        arguments = self.tool_input.values() if isinstance(self.tool_input, dict) else ()
        named = [f"{it}{os.sep}" for it in (*arguments, self._text("cwd")) if roots[1:]]
        roots.sort(key=lambda root: [not it.startswith(root + os.sep) for it in named])
        # The variable stays where the session began, while `cwd` follows each `cd`.
        began = os.environ.get(AGENTS[self.agent].project_variable)
        return list(map(Path, filter(None, [*roots, began, self._text("cwd")]))) or [Path.cwd()]

    @property
    def cwd(self) -> Path:
        return Path(self._text("cwd") or self.folders[0]).absolute()

    @property
    def failure(self) -> str:
        """The output of a call that has failed. Codex tells no exit status, so any counts there."""
        if self._fields.get("is_interrupt") or self._text("failure_type") == "permission_denied":
            return ""
        output = "\n".join(str(part) for part in self._response.values() if part)
        if self.agent == "gemini-cli":
            failed = self._response.get("error") or re.search(r"Exit Code: -?[1-9]", output)
            return output if failed else ""
        with suppress(ValueError, LookupError, TypeError):
            if (result := json.loads(self._text("tool_output")))["exitCode"]:  # Cursor's
                return "\n".join(map(str, result.values()))
        error = self._text("error") or self._text("error_message")
        return output if self.agent == "codex" else error

    @property
    def takes_context(self) -> bool:
        """Whether the agent would pass this hook's text on to the model."""
        if self.agent == "gemini-cli":
            return not (self.is_before_call or self._response.get("error"))
        return self.agent != "cursor" or self.event.lower() in ("sessionstart", "posttooluse")

    @property
    def is_idle(self) -> bool:
        """Whether Codex only rehearses the call, or Cursor also runs its own copy of this hook."""
        if self._fields.get("review_only"):
            return True
        as_another = self._configured_for not in ("", self.agent)
        return as_another and AGENTS["cursor"].has_hook(self._command)

    def reply(self, context: str = "", *, refusal: str = "", to_person: str = "") -> Fields:
        """It never says "allow", which would skip the user's own permission prompt."""
        if self.agent == "cursor":  # which shows the person nothing else
            denial = {"permission": "deny", "agent_message": refusal, "user_message": to_person}
            return dict(denial) if refusal else {"additional_context": context} if context else {}
        reply: Fields = {"systemMessage": to_person} if to_person else {}
        specific = {"additionalContext": context} if context else {}
        if refusal and self.agent == "gemini-cli":
            reply |= {"decision": "deny", "reason": refusal}
        elif refusal:
            specific |= {"permissionDecision": "deny", "permissionDecisionReason": refusal}
        if specific:
            reply["hookSpecificOutput"] = {"hookEventName": self.event, **specific}
        return reply

    def _text(self, name: str) -> str:
        value = self._fields.get(name)
        return value if isinstance(value, str) else ""


def read_payload(command: str, agent: str, project: str) -> Payload:
    if agent not in ("", *AGENT_NAMES):
        raise MemcuratorError(f"--agent must be one of {', '.join(AGENT_NAMES)}")
    by_hand = sys.stdin is None or sys.stdin.isatty()
    fields = {} if by_hand else within(INPUT_SECONDS, "the agent's input", _read_object)
    return Payload(fields, command, agent, project)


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
