"""Codex as the model."""

import json
import os
import re
import tomllib
from pathlib import Path
from typing import Any

from memcurator.errors import MemcuratorError
from memcurator.files import read_text
from memcurator.llm.agent import Agent, Outcome, events, json_argument, written
from memcurator.llm.programs import Run
from memcurator.llm.protocol import NotSetUp, Request, quoted

# Each is turned off by name, since --ignore-user-config would drop a custom provider too.
_FEATURES = (
    *("hooks", "memories", "plugins", "apps", "shell_tool", "unified_exec", "multi_agent"),
    *("view_image", "image_generation", "goals", "sleep_tool", "tool_suggest", "shell_snapshot"),
)
_SETTINGS = (
    *(f"features.{feature}=false" for feature in _FEATURES),
    "agents.enabled=false",
    "tools.experimental_request_user_input.enabled=false",
    "web_search=disabled",
    "approval_policy=never",  # so nothing can be allowed out of the read-only sandbox
    "notify=[]",
    "project_doc_max_bytes=0",
    "skills.include_instructions=false",
    "include_permissions_instructions=false",
    "include_environment_context=false",
)
# `$name` in a prompt loads the skill of that name. An invisible word joiner keeps it text.
_MENTION = re.compile(r"\$(?=[\w-])")
_JOINER = "\u2060"


class Codex(Agent):
    agent = "codex"
    vendor = "OpenAI"
    seen_formats = frozenset({"codex", "codex-exec", "chatgpt"})
    package = "@openai/codex"
    log_in = "run `codex login`, or set your provider's key"
    key_variable = "CODEX_API_KEY"

    def is_logged_in(self) -> bool:
        return os.path.exists(self.home / "auth.json")

    def body(self, request: Request) -> dict[str, Any]:
        return {
            "instructions": request.instructions,
            "prompt": _MENTION.sub(f"${_JOINER}", request.content),
            "schema": request.schema,
        }

    def prepare(self, body: dict[str, Any], folder: Path) -> tuple[list[str], dict[str, str]]:
        instructions = written(folder / "instructions.md", body["instructions"])
        schema = written(folder / "schema.json", json.dumps(body["schema"]))
        names = _mcp_servers(self.home / "config.toml")
        servers = ",".join(f"{json_argument(name)}={{enabled=false}}" for name in names)
        arguments = [
            *("exec", "--json", "--ephemeral", "--skip-git-repo-check"),
            *("--sandbox", "read-only"),
            *("--output-schema", schema.name),
            *("-c", f"model_instructions_file={json_argument(str(instructions))}"),
            *("-c", f"mcp_servers={{{servers}}}"),
        ]
        for setting in _SETTINGS:
            arguments += ["-c", setting]
        return arguments, {}

    def read(self, run: Run) -> Outcome:
        outcome = Outcome()
        for event in events(run.stdout):
            kind, item, usage = event["type"].text, event["item"], event["usage"]
            if kind == "item.completed" and item["type"].text == "agent_message":
                outcome.text = item["text"].text.replace(_JOINER, "").replace("$\\u2060", "$")
            elif kind == "turn.completed":
                outcome.tokens = usage["input_tokens"].number + usage["output_tokens"].number
            elif kind == "turn.failed":
                outcome.error = event["error"].prose
            elif kind == "error":
                outcome.retrying = event["message"].text
        return outcome


def _mcp_servers(path: Path) -> list[str]:
    if not os.path.exists(path):
        return []
    try:
        return list(tomllib.loads(read_text(path)).get("mcp_servers", {}))
    except (MemcuratorError, ValueError, TypeError, RecursionError) as error:
        raise NotSetUp(
            f"cannot tell which MCP servers to turn off in {path}{quoted(error)}; mend that file"
        ) from None
