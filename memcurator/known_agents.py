"""The agents that can be set up, where each keeps its settings, and how it names the project."""

import os
from pathlib import Path

AGENT_NAMES = ("claude-code", "codex", "gemini-cli", "cursor")

_PROJECT_VARIABLES = ("CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR", "CURSOR_PROJECT_DIR")


def agent_folder(agent: str) -> Path:
    if agent == "claude-code":
        return moved_by("CLAUDE_CONFIG_DIR") or Path.home() / ".claude"
    if agent == "codex":
        return moved_by("CODEX_HOME") or Path.home() / ".codex"
    if agent == "gemini-cli":
        return (moved_by("GEMINI_CLI_HOME") or Path.home()) / ".gemini"
    return Path.home() / ".cursor"


def moved_by(variable: str) -> Path | None:
    folder = os.environ.get(variable)
    return Path(os.path.expanduser(folder)).absolute() if folder else None


def announced_project() -> str:
    """The project folder that the agent which started this process named, if it did."""
    folders = (os.environ.get(variable, "") for variable in _PROJECT_VARIABLES)
    return next(filter(os.path.isdir, folders), "")
