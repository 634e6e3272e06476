"""Each agent's default place, as its own environment variables move it."""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from memcurator.transcripts.locations import sidecar_text

EDITORS = ("Code", "Code - Insiders", "VSCodium", "Cursor", "Windsurf")
TASK_EXTENSIONS = {"Cline": "saoudrizwan.claude-dev", "Roo Code": "rooveterinaryinc.roo-cline"}
TASK_FILES = ("*/ui_messages.json", "*/api_conversation_history.json")

_ROO_STORAGE = re.compile(r'^\s*\{?\s*"roo-cline\.customStoragePath"\s*:\s*"([^"]+)"', re.MULTILINE)


class Place(NamedTuple):
    agent: str
    path: Path
    patterns: tuple[str, ...] = ()  # with none: this file, or whatever is below this folder


def of_agents() -> Iterator[Place]:
    home = Path.home()
    claude = _moved("CLAUDE_CONFIG_DIR", home / ".claude")
    codex = _moved("CODEX_HOME", home / ".codex")
    gemini = _moved("GEMINI_CLI_HOME", home) / ".gemini"
    qwen = _moved("QWEN_RUNTIME_DIR", _moved("QWEN_HOME", home / ".qwen"))
    opencode = _moved("XDG_DATA_HOME", home / ".local/share") / "opencode"
    copilot = _moved("COPILOT_HOME", home / ".copilot")
    cline = _moved("CLINE_DATA_DIR", _moved("CLINE_DIR", home / ".cline") / "data")
    pi = _moved("PI_CODING_AGENT_DIR", home / ".pi/agent")

    yield Place("Claude Code", claude / "projects", ("*/*.jsonl*", "*/*/subagents/**/agent-*"))
    yield Place("Codex", codex / "sessions", ("**/rollout-*",))
    yield Place("Codex", codex / "archived_sessions", ("**/rollout-*",))
    yield Place("Gemini CLI", gemini / "tmp", ("*/chats/**/*.json*",))
    yield Place("Qwen Code", qwen / "projects", ("*/chats/*.jsonl*",))
    yield _opencode(opencode)
    yield Place("Cursor", home / ".cursor/projects", ("*/agent-transcripts/**/*.*",))
    yield Place("Copilot CLI", copilot / "session-state", ("*/events.jsonl*", "*.jsonl"))
    yield Place("Cline", cline / "sessions", ("*/*.messages.json",))
    yield Place("pi", pi / "sessions", ("*/*.jsonl*",))
    for editor in EDITORS:
        user = _editor_settings(home) / editor / "User"
        if editor == EDITORS[0] or os.path.isdir(user):
            yield from _in_editor(user)
    if os.path.isdir(remote := home / ".vscode-server/data/User"):
        yield from _in_editor(remote)


def in_project(project: Path) -> Iterator[Place]:
    history = _moved("AIDER_CHAT_HISTORY_FILE", Path(".aider.chat.history.md"))
    yield Place("Aider", project / ".aider.chat.history.md")
    yield Place("Aider", project / history)
    yield Place("SpecStory", project / ".specstory/history", ("*.md",))
    if os.path.isdir(backups := project / ".neo-ai-data/backups"):
        yield Place("neo memory", backups, ("memory-backup-*",))


def _moved(variable: str, default: Path) -> Path:
    return Path(os.path.expanduser(os.environ.get(variable) or default))


def _opencode(folder: Path) -> Place:
    if os.environ.get("OPENCODE_DB"):
        return Place("OpenCode", folder / _moved("OPENCODE_DB", folder))
    # The tree of files that came before the database stays behind, stale, once there is one.
    older = () if os.path.exists(folder / "opencode.db") else ("storage/session/*/ses_*.json",)
    return Place("OpenCode", folder, ("opencode*.db", *older))


def _editor_settings(home: Path) -> Path:
    defaults = {
        "darwin": home / "Library/Application Support",
        "win32": _moved("APPDATA", home / "AppData/Roaming"),
    }
    return defaults.get(sys.platform) or _moved("XDG_CONFIG_HOME", home / ".config")


def _in_editor(user: Path) -> Iterator[Place]:
    chats = ("workspaceStorage/*/chatSessions/*", "globalStorage/emptyWindowChatSessions/*")
    yield Place("VS Code chat", user, chats)
    for agent, extension in TASK_EXTENSIONS.items():
        yield Place(agent, user / "globalStorage" / extension / "tasks", TASK_FILES)
    if moved := _ROO_STORAGE.search(sidecar_text(user / "settings.json")):  # JSON with comments
        yield Place("Roo Code", Path(moved[1].replace("\\\\", "\\"), "tasks"), TASK_FILES)
