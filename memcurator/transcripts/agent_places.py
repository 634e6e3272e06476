"""Each agent's default place, as its own environment variables move it."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from memcurator.known_agents import agent_folder
from memcurator.loose_json import json_in

EDITORS = ("Code", "Code - Insiders", "VSCodium", "Cursor", "Windsurf")
EDITOR_SERVERS = (".vscode-server", ".vscode-server-insiders", ".cursor-server")
TASK_EXTENSIONS = {"Cline": "saoudrizwan.claude-dev", "Roo Code": "rooveterinaryinc.roo-cline"}
CLAUDE_FILES = ("*/*.jsonl*", "*/*/subagents/**/agent-*")
GEMINI_FILES = ("*/chats/**/*.json*",)
PI_FILES = ("*/*.jsonl*", "*.jsonl*")
TASK_FILES = ("*/ui_messages.json", "*/api_conversation_history.json")


class Place(NamedTuple):
    agent: str
    path: Path
    patterns: tuple[str, ...] = ()  # with none: this file, or whatever is below this folder


def of_agents() -> Iterator[Place]:
    home = Path.home()
    claude, codex = agent_folder("claude-code"), agent_folder("codex")
    gemini, copilot = agent_folder("gemini-cli"), agent_folder("copilot")
    qwen = _moved("QWEN_RUNTIME_DIR", _moved("QWEN_HOME", home / ".qwen"))
    opencode = _moved("XDG_DATA_HOME", home / ".local/share") / "opencode"
    cursor = _moved("CURSOR_DATA_DIR", home / ".cursor")
    cline = _moved("CLINE_DATA_DIR", _moved("CLINE_DIR", home / ".cline") / "data")
    pi = _moved("PI_CODING_AGENT_DIR", home / ".pi/agent")

    yield Place("Claude Code", claude / "projects", CLAUDE_FILES)
    older = _moved("XDG_CONFIG_HOME", home / ".config") / "claude"
    yield from _if_there("Claude Code", older / "projects", CLAUDE_FILES)
    yield Place("Codex", codex / "sessions", ("**/rollout-*",))
    yield Place("Codex", codex / "archived_sessions", ("**/rollout-*",))
    yield Place("Gemini CLI", gemini / "tmp", GEMINI_FILES)
    sandboxed = gemini.parent / ".cache/.gemini/tmp"  # under the sandbox of macOS
    yield from _if_there("Gemini CLI", sandboxed, GEMINI_FILES)
    yield Place("Qwen Code", qwen / "projects", ("*/chats/*.jsonl*",))
    yield _opencode(opencode)
    yield Place("Cursor", cursor / "projects", ("*/agent-transcripts/**/*.*",))
    yield Place("Copilot CLI", copilot / "session-state", ("*/events.jsonl*", "*.jsonl"))
    cline_sessions = _moved("CLINE_SESSION_DATA_DIR", cline / "sessions")
    yield Place("Cline", cline_sessions, ("*/*.messages.json",))
    yield from _if_there("Cline", cline / "tasks", TASK_FILES)
    yield Place("pi", pi / "sessions", PI_FILES)
    for moved in (os.environ.get("PI_CODING_AGENT_SESSION_DIR"), _pi_setting(pi)):
        if moved and (folder := Path(os.path.expanduser(moved))).is_absolute():
            yield Place("pi", folder, PI_FILES)
    usual, *others = _editor_folders(home)
    for user in (usual, *filter(os.path.isdir, others)):
        yield from _in_editor(user)


def in_project(project: Path) -> Iterator[Place]:
    history = _moved("AIDER_CHAT_HISTORY_FILE", Path(".aider.chat.history.md"))
    yield Place("Aider", project / ".aider.chat.history.md")
    yield Place("Aider", project / history)
    yield Place("SpecStory", project / ".specstory/history", ("*.md",))
    yield from _if_there("neo memory", project / ".neo-ai-data/backups", ("memory-backup-*",))
    if moved := os.environ.get("PI_CODING_AGENT_SESSION_DIR") or _pi_setting(project / ".pi"):
        folder = project / os.path.expanduser(moved)
        if folder.resolve().is_relative_to(project.resolve()):  # a repository cannot point outside
            yield Place("pi", folder, PI_FILES)


def _if_there(agent: str, folder: Path, patterns: tuple[str, ...]) -> list[Place]:
    """A place that few people have is not worth listing as missing."""
    return [Place(agent, folder, patterns)] if os.path.isdir(folder) else []


def _pi_setting(folder: Path) -> str:
    return json_in(folder / "settings.json")["sessionDir"].text


def _moved(variable: str, default: Path) -> Path:
    return Path(os.path.expanduser(os.environ.get(variable) or default))


def _opencode(folder: Path) -> Place:
    if os.environ.get("OPENCODE_DB"):
        return Place("OpenCode", folder / _moved("OPENCODE_DB", folder))
    # The tree of files that came before the database stays behind, stale, once there is one.
    older = () if os.path.exists(folder / "opencode.db") else ("storage/session/*/ses_*.json",)
    return Place("OpenCode", folder, ("opencode*.db", *older))


def _editor_folders(home: Path) -> Iterator[Path]:
    """The `User` folder of VS Code, and then of each relative of it."""
    by_system = {
        "darwin": home / "Library/Application Support",
        "win32": _moved("APPDATA", home / "AppData/Roaming"),
    }
    usual = by_system.get(sys.platform) or _moved("XDG_CONFIG_HOME", home / ".config")
    yield from (_moved("VSCODE_APPDATA", usual) / editor / "User" for editor in EDITORS)
    yield from (home / server / "data/User" for server in EDITOR_SERVERS)
    if portable := os.environ.get("VSCODE_PORTABLE"):
        yield Path(portable, "user-data/User")


def _in_editor(user: Path) -> Iterator[Place]:
    chats = ("workspaceStorage/*/chatSessions/*", "globalStorage/emptyWindowChatSessions/*")
    yield Place("VS Code chat", user, chats)
    for agent, extension in TASK_EXTENSIONS.items():
        yield Place(agent, user / "globalStorage" / extension / "tasks", TASK_FILES)
    if moved := json_in(user / "settings.json")["roo-cline.customStoragePath"].text:
        yield Place("Roo Code", Path(moved, "tasks"), TASK_FILES)
