import os
import sys

import pytest

from memcurator.transcripts.discovery import find, places

ROLLOUT = "2026/03/04/rollout-2026-03-04T05-06-07-0199aaaa-0000-7000-8000-000000000001.jsonl"
EDITOR = {"darwin": "Library/Application Support", "win32": "AppData/Roaming"}.get(
    sys.platform, ".config"
)
USER = f"{EDITOR}/Code/User"


def made(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("{}")
    return {folder / name for name in names}


def found(projects=(), folders=()):
    paths = [file.path for file in find(places(projects, folders))]
    assert len(paths) == len(set(paths))
    return set(paths)


def test_every_agents_default_place(user_home):
    sessions = made(
        user_home,
        ".claude/projects/-srv/a.jsonl",
        ".claude/projects/-srv/a/subagents/agent-1.jsonl",
        f".codex/sessions/{ROLLOUT}",
        ".gemini/tmp/shop/chats/session-1.jsonl",
        ".qwen/projects/-srv/chats/a.jsonl",
        ".local/share/opencode/opencode.db",
        ".local/share/opencode/opencode-beta.db",
        ".cursor/projects/srv/agent-transcripts/a/a.jsonl",
        ".copilot/session-state/a/events.jsonl",
        ".cline/data/sessions/a/a.messages.json",
        ".pi/agent/sessions/--srv--/a.jsonl",
        f"{USER}/workspaceStorage/a/chatSessions/a.jsonl",
        f"{USER}/globalStorage/saoudrizwan.claude-dev/tasks/1/ui_messages.json",
        f"{USER}/globalStorage/rooveterinaryinc.roo-cline/tasks/1/api_conversation_history.json",
    )
    made(
        user_home,
        ".claude/history.jsonl",
        ".claude/projects/-srv/a/subagents/agent-1.meta.json",
        ".gemini/tmp/shop/chats/session-1.json",
        ".local/share/opencode/auth.json",
        f"{USER}/workspaceStorage/a/chatSessions/a.json",
        f"{USER}/globalStorage/saoudrizwan.claude-dev/tasks/1/api_conversation_history.json",
    )
    assert found() == sessions


@pytest.mark.parametrize(
    ("variable", "name"),
    [
        ("CLAUDE_CONFIG_DIR", "projects/-srv/a.jsonl"),
        ("CODEX_HOME", f"archived_sessions/{ROLLOUT}.zst"),
        ("GEMINI_CLI_HOME", ".gemini/tmp/shop/chats/session-1.json"),
        ("QWEN_HOME", "projects/-srv/chats/a.jsonl"),
        ("QWEN_RUNTIME_DIR", "projects/-srv/chats/a.jsonl"),
        ("XDG_DATA_HOME", "opencode/opencode.db"),
        ("COPILOT_HOME", "session-state/a/events.jsonl"),
        ("CLINE_DIR", "data/sessions/a/a.messages.json"),
        ("CLINE_DATA_DIR", "sessions/a/a.messages.json"),
        ("PI_CODING_AGENT_DIR", "sessions/--srv--/a.jsonl"),
    ],
)
def test_variables_move_a_place(variable, name, tmp_path, monkeypatch):
    monkeypatch.setenv(variable, str(tmp_path))
    assert made(tmp_path, name) == found()


@pytest.mark.parametrize("variable", ["OPENCODE_DB", "AIDER_CHAT_HISTORY_FILE"])
def test_variables_name_a_file(variable, tmp_path, monkeypatch):
    monkeypatch.setenv(variable, str(tmp_path / "moved"))
    assert made(tmp_path, "moved") == found([tmp_path / "project"])


def test_roos_own_storage_setting(user_home, tmp_path):
    (settings,) = made(user_home, f"{USER}/settings.json")
    settings.write_text(f'{{\n// mine\n"roo-cline.customStoragePath": "{tmp_path.as_posix()}",\n}}')
    assert made(tmp_path, "tasks/1/ui_messages.json") == found()


def test_files_in_projects_and_added_folders(tmp_path):
    project, added = tmp_path / "shop", tmp_path / "saved"
    wanted = made(project, ".aider.chat.history.md", ".specstory/history/a.md")
    wanted |= made(added, "export.zip", "old/a.jsonl.gz", "pasted.txt")
    made(project, "README.md")
    made(added, "photo.png", "node_modules/a/package.json")
    assert found([project], [added, added / "old", tmp_path / "gone"]) == wanted


def test_a_write_ahead_log_counts_as_a_change(tmp_path):
    made(tmp_path, "opencode.db", "opencode.db-wal")
    os.utime(tmp_path / "opencode.db", ns=(0, 10**9))
    os.utime(tmp_path / "opencode.db-wal", ns=(0, 5 * 10**9))
    assert [file.modified for file in find(places(folders=[tmp_path]))] == [5 * 10**9]
