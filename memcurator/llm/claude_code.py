"""Claude Code as the model."""

import os
from pathlib import Path
from typing import Any

from memcurator.known_agents import moved_by
from memcurator.llm.agent import Agent, Outcome, events, json_argument, not_a_command, written
from memcurator.llm.programs import Run
from memcurator.llm.protocol import Request
from memcurator.loose_json import Json, json_in

# Without this, `@path` anywhere in a prompt attaches that file, even with every tool off.
NO_ATTACHMENTS = {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1"}


class ClaudeCode(Agent):
    agent = "claude-code"
    vendor = "Anthropic"
    seen_formats = frozenset({"claude-code", "claude-ai"})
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
            or os.path.exists(self.home / ".credentials.json")
            or json_in(state)["oauthAccount"]  # on macOS, the rest is in the keychain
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
        for event in events(run.stdout):
            if event["subtype"].text == "api_retry":
                status = event["error_status"].text or "no reply"
                outcome.retrying = f"{status}: {event['error'].prose}"
            elif event["type"].text == "result":
                outcome = result_of(event)
        return outcome


def result_of(event: Json) -> Outcome:
    text = event["result"].text
    if event["is_error"]:
        return Outcome(error=text or " ".join(event["errors"].texts) or event["subtype"].text)
    used = (count.number for name, count in event["usage"].items() if name.endswith("put_tokens"))
    return Outcome(text, sum(used))


def _all_optional(schema: dict[str, Any]) -> dict[str, Any]:
    """Claude Code sends the whole request again over a missing field, which we can do without."""
    relaxed = {key: value for key, value in schema.items() if key != "required"}
    if "items" in schema:
        relaxed["items"] = _all_optional(schema["items"])
    if properties := schema.get("properties"):
        relaxed["properties"] = {name: _all_optional(each) for name, each in properties.items()}
    return relaxed
