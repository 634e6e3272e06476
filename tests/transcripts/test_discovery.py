import json
import os
import sys

import pytest

from memcurator.transcripts import on_disk, read
from memcurator.transcripts.discovery import find, places
from tests.transcripts.samples import SAID, SAMPLES, said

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
        ".config/claude/projects/-srv/b.jsonl",
        ".cache/.gemini/tmp/shop/chats/session-2.jsonl",
        ".cline/data/tasks/1/ui_messages.json",
        ".cursor-server/data/User/globalStorage/saoudrizwan.claude-dev/tasks/1/ui_messages.json",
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
        ("CLINE_DATA_DIR", "tasks/1/ui_messages.json"),
        ("CLINE_SESSION_DATA_DIR", "a/a.messages.json"),
        ("CURSOR_DATA_DIR", "projects/srv/agent-transcripts/a.jsonl"),
        ("PI_CODING_AGENT_DIR", "sessions/--srv--/a.jsonl"),
        ("PI_CODING_AGENT_SESSION_DIR", "a.jsonl"),
        ("XDG_CONFIG_HOME", "claude/projects/-srv/a.jsonl"),
        ("VSCODE_APPDATA", "Code/User/workspaceStorage/a/chatSessions/a.json"),
        ("VSCODE_PORTABLE", "user-data/User/workspaceStorage/a/chatSessions/a.json"),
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


def test_pis_own_setting_moves_its_sessions_but_a_projects_stays_inside_it(user_home, tmp_path):
    project = tmp_path / "shop"
    (users,), (projects,) = (
        made(user_home, ".pi/agent/settings.json"),
        made(project, ".pi/settings.json"),
    )
    users.write_text(json.dumps({"sessionDir": str(tmp_path / "kept")}))
    projects.write_text('{"sessionDir": ".pi/sessions"}')
    kept, inside = made(tmp_path, "kept/a.jsonl"), made(project, ".pi/sessions/b.jsonl")
    assert found([project]) == kept | inside
    projects.write_text('{"sessionDir": "../other"}')
    made(tmp_path, "other/c.jsonl")
    assert found([project]) == kept


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_names_that_are_not_utf8_are_found_read_and_can_be_saved(tmp_path):
    (path,) = made(tmp_path, "d\udce9p\udcf4t/caf\udce9.jsonl")
    path.write_bytes(SAMPLES["claude-code"])
    (listed,) = found(folders=[tmp_path])
    assert (listed, on_disk(listed)) == (tmp_path / "d%E9p%F4t/caf%E9.jsonl", path)
    for name in (listed, path):
        assert (said(read(name)), read(name).session.path) == (SAID, str(listed))


def test_a_name_that_only_looks_escaped_is_itself(tmp_path):
    (path,) = made(tmp_path, "caf%E9.jsonl")
    assert on_disk(path) == path
