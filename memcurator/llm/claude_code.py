"""Claude Code as the model."""

import os
from pathlib import Path
from typing import Any

from msgspec import Struct

from memcurator.known_agents import agent_folder, moved_by
from memcurator.llm.agent import Agent, Outcome, events, json_argument, not_a_command, says, written
from memcurator.llm.programs import Run
from memcurator.llm.protocol import Request

# Without this, `@path` anywhere in a prompt attaches that file, even with every tool off.
NO_ATTACHMENTS = {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1"}


class Event(Struct):
    type: str = ""
    subtype: str = ""
    result: str | None = None
    is_error: bool = False
    errors: list[str] = []
    usage: dict[str, Any] = {}
    error: object = None
    error_status: int | None = None

    @property
    def tokens(self) -> int:
        used = (count for name, count in self.usage.items() if name.endswith("put_tokens"))
        return sum(count for count in used if isinstance(count, int))


class ClaudeCode(Agent):
    label = "Claude Code"
    vendor = "Anthropic"
    seen_formats = frozenset({"claude-code", "claude-ai"})
    program = "claude"
    package = "@anthropic-ai/claude-code"
    log_in = "run `claude auth login`"
    key_variable = "ANTHROPIC_API_KEY"
    provider_variables = (
        *(f"CLAUDE_CODE_USE_{cloud}" for cloud in ("BEDROCK", "VERTEX", "FOUNDRY")),
        *("ANTHROPIC_BASE_URL", "ANTHROPIC_AUTH_TOKEN"),
    )

    def is_logged_in(self) -> bool:
        state = (moved_by("CLAUDE_CONFIG_DIR") or Path.home()) / ".claude.json"
        return bool(
            os.environ.get("CLAUDE_CODE_OAUTH_TOKEN")
            or os.path.exists(agent_folder("claude-code") / ".credentials.json")
            or says(state, r'"oauthAccount"\s*:\s*\{')  # on macOS, the rest is in the keychain
        )

    def body(self, request: Request) -> dict[str, Any]:
        return {
            "instructions": request.instructions,
            "prompt": not_a_command(request.content),
            "schema": _all_optional(request.schema),
        }

    def prepare(self, body: dict[str, Any], folder: Path) -> tuple[list[str], dict[str, str]]:
        instructions = written(folder / "instructions.md", body["instructions"])
        arguments = [
            *("--print", "--output-format", "stream-json", "--verbose"),
            "--safe-mode",  # no hooks, plugins or CLAUDE.md; unlike --bare, it keeps the log-in
            *("--tools", ""),
            "--strict-mcp-config",
            "--disable-slash-commands",
            "--no-session-persistence",
            *("--system-prompt-file", instructions.name),
            *("--json-schema", json_argument(body["schema"])),
        ]
        # Its own ten retries would outlast the time limit, even on a key that is refused.
        return arguments, NO_ATTACHMENTS | {"CLAUDE_CODE_MAX_RETRIES": "3"}

    def read(self, run: Run) -> Outcome:
        outcome = Outcome()
        for event in events(run.stdout, Event):
            if event.subtype == "api_retry":
                outcome.retrying = f"{event.error_status or 'no reply'}: {event.error}"
            elif event.type == "result" and event.is_error:
                outcome.error = event.result or " ".join(event.errors) or event.subtype
            elif event.type == "result":
                outcome.text, outcome.tokens = event.result or "", event.tokens
        return outcome


def _all_optional(schema: dict[str, Any]) -> dict[str, Any]:
    """Claude Code sends the whole request again over a missing field, which we can do without."""
    relaxed = {key: value for key, value in schema.items() if key != "required"}
    if "items" in schema:
        relaxed["items"] = _all_optional(schema["items"])
    if properties := schema.get("properties"):
        relaxed["properties"] = {name: _all_optional(each) for name, each in properties.items()}
    return relaxed
