"""Gemini CLI as the model."""

import json
import os
import re
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

from memcurator.llm.agent import Agent, Outcome, events, not_a_command, written
from memcurator.llm.programs import Run
from memcurator.llm.protocol import Request
from memcurator.loose_json import json_in

# With every tool denied it would send an empty list of them, which Google's API is known to
# refuse. So one stays declared, allowed only with arguments that no call can have.
_DENY_EVERY_TOOL = """\
[[rule]]
toolName = "*"
decision = "deny"
priority = 998

[[rule]]
toolName = "list_directory"
argsPattern = "^$"
decision = "allow"
priority = 999
"""
# The scratch folder's own settings, which are laid over the user's.
_SETTINGS = {
    "hooksConfig": {"enabled": False},
    "skills": {"enabled": False},
    "ide": {"enabled": False},
    "context": {"includeDirectoryTree": False, "loadMemoryFromIncludeDirectories": False},
    "advanced": {"ignoreLocalEnv": True},
    "general": {"maxAttempts": 3},
}
# `@name` in a prompt attaches a file, unless it is escaped. The model sees the backslash.
_ESCAPE_NOTE = r"The request writes each @ as \@. Write a plain @ in your reply."
_COPIED_ESCAPE = re.compile(r"\\{1,2}@")
_RETRY = re.compile(r"^Attempt \d+ failed.*", re.MULTILINE)


class GeminiCli(Agent):
    agent = "gemini-cli"
    vendor = "Google"
    seen_formats = frozenset({"gemini-cli"})
    package = "@google/gemini-cli"
    log_in = "run `gemini` and type /auth"
    logged_out_status = 41
    key_variable = "GEMINI_API_KEY"
    provider_variables = ("GOOGLE_GENAI_USE_VERTEXAI", "GOOGLE_GEMINI_BASE_URL")

    def model_for(self, setting: str) -> str:
        """Its default, `auto`, first sends each request to another model, to choose one."""
        saved = json_in(self.home / "settings.json")["model"]
        used = setting or os.environ.get("GEMINI_MODEL") or saved["name"].text or saved.text
        return "flash" if (used or "auto").startswith("auto") else setting

    def is_logged_in(self) -> bool:
        chosen = json_in(self.home / "settings.json")["security"]["auth"]["selectedType"]
        return chosen.text.startswith("oauth")

    def body(self, request: Request) -> dict[str, Any]:
        shape = f"The reply follows this JSON Schema: {json.dumps(request.schema)}"
        return {
            "instructions": f"{request.instructions}\n\n{shape}\n{_ESCAPE_NOTE}",
            "prompt": not_a_command(request.content).replace("@", r"\@"),
        }

    def prepare(self, body: dict[str, Any], folder: Path) -> tuple[list[str], dict[str, str]]:
        written(folder / ".gemini" / "settings.json", json.dumps(_SETTINGS))
        (folder / ".git").mkdir()  # ends its search of the folders above for GEMINI.md
        policy = written(folder / "policy.toml", _DENY_EVERY_TOOL)
        arguments = [
            *("--output-format", "stream-json"),
            *("--policy", policy.name),
            *("--extensions", "none"),
            *("--allowed-mcp-server-names", folder.name),  # which no server is called
        ]
        variables = {
            "GEMINI_SYSTEM_MD": str(written(folder / "instructions.md", body["instructions"])),
            "GEMINI_CLI_TRUST_WORKSPACE": "true",  # --skip-trust comes too late for the settings
            "GEMINI_SANDBOX": "false",  # a container would lose the instructions; no tool can run
            "NO_BROWSER": "true",  # else it would ask on stdin whether to open a log-in page
            # Its report of an error holds the whole request.
            **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(folder)),
        }
        return arguments, variables

    def read(self, run: Run) -> Outcome:
        outcome = Outcome()
        for event in events(run.stdout):
            if (event["type"].text, event["role"].text) == ("message", "assistant"):
                outcome.text += event["content"].text
            elif event["type"].text == "result":
                outcome.error = event["error"].prose
                outcome.tokens = event["stats"]["total_tokens"].number
        outcome.text = _COPIED_ESCAPE.sub("@", outcome.text)
        if retries := _RETRY.findall(run.stderr):
            outcome.retrying = retries[-1]
        return outcome

    def clean_up(self, folder: Path) -> None:
        """It saves every session, in folders that name the one in which it ran."""
        for marker in list(self.home.glob("*/memcurator-*/.project_root")):
            with suppress(OSError, ValueError):
                if folder.samefile(marker.read_text(encoding="utf-8").strip()):
                    shutil.rmtree(marker.parent)
