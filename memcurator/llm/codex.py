"""Codex as the model."""

import json
import os
import re
from pathlib import Path
from typing import Any

from msgspec import Struct, field

from memcurator.errors import MemcuratorError
from memcurator.files import read_text
from memcurator.known_agents import agent_folder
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


class _Item(Struct):
    type: str = ""
    text: str = ""


class _Error(Struct):
    message: str = ""


class _Usage(Struct):
    input_tokens: int = 0
    output_tokens: int = 0


class _Event(Struct):
    type: str
    message: str = ""
    item: _Item = field(default_factory=_Item)
    error: _Error = field(default_factory=_Error)
    usage: _Usage = field(default_factory=_Usage)


class Codex(Agent):
    label = "Codex"
    vendor = "OpenAI"
    seen_formats = frozenset({"codex", "codex-exec", "chatgpt"})
    program = "codex"
    package = "@openai/codex"
    log_in = "run `codex login`, or set your provider's key"
    key_variable = "CODEX_API_KEY"

    def is_logged_in(self) -> bool:
        return os.path.exists(agent_folder("codex") / "auth.json")

    def body(self, request: Request) -> dict[str, Any]:
        return {
            "instructions": request.instructions,
            "prompt": _MENTION.sub(f"${_JOINER}", request.content),
            "schema": _strict(request.schema),
        }

    def prepare(self, body: dict[str, Any], folder: Path) -> tuple[list[str], dict[str, str]]:
        instructions = written(folder / "instructions.md", body["instructions"])
        schema = written(folder / "schema.json", json.dumps(body["schema"]))
        servers = ",".join(f"{json_argument(name)}={{enabled=false}}" for name in _mcp_servers())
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
        for event in events(run.stdout, _Event):
            if event.type == "item.completed" and event.item.type == "agent_message":
                outcome.text = event.item.text.replace(_JOINER, "").replace("$\\u2060", "$")
            elif event.type == "turn.completed":
                outcome.tokens = event.usage.input_tokens + event.usage.output_tokens
            elif event.type == "turn.failed":
                outcome.error = event.error.message
            elif event.type == "error":
                outcome.retrying = event.message
        return outcome


def _mcp_servers() -> list[str]:
    import tomllib

    path = agent_folder("codex") / "config.toml"
    if not os.path.exists(path):
        return []
    try:
        return list(tomllib.loads(read_text(path)).get("mcp_servers", {}))
    except (MemcuratorError, ValueError, TypeError, RecursionError) as error:
        raise NotSetUp(
            f"cannot tell which MCP servers to turn off in {path}{quoted(error)}; mend that file"
        ) from None


def _strict(schema: dict[str, Any]) -> dict[str, Any]:
    """OpenAI refuses a schema in which an object has optional or unnamed properties."""
    if "items" in schema:
        return schema | {"items": _strict(schema["items"])}
    if schema.get("type") != "object":
        return schema
    properties = {name: _strict(each) for name, each in schema.get("properties", {}).items()}
    closed = {"required": list(properties), "additionalProperties": False}
    return schema | {"properties": properties} | closed
