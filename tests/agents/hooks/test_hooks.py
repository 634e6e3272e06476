import json
import os
import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import pytest
from platformdirs import PlatformDirs

from memcurator import activity, clock, log
from memcurator.activity import Activity
from memcurator.agents.doctor import agent_facts
from memcurator.agents.hooks.settings import DEFAULTS, is_on
from memcurator.config import load_settings
from memcurator.curator import Curator
from memcurator.home import Home
from memcurator.model.changes import Add
from tests.agents.hooks.agents import context_in, payload

RULE = "Prices are whole cents."
COMMAND = [sys.executable, "-m", "memcurator", "hook"]


@pytest.fixture
def curator(repo):
    curator = Curator(repo)
    curator.store.apply([Add(RULE, "invariant")], "cli")
    return curator


@pytest.fixture
def hook(cli, repo):
    def run(event="Start", agent="claude-code", folder=repo, sender="", **details):
        fields = json.dumps(payload(sender or agent, event, folder, **details))
        result = cli("hook", f"session-{event.lower()}", "--agent", agent, stdin=fields)
        assert result.exit_code == 0
        return result.stdout

    return run


@pytest.mark.parametrize(
    ("source", "given"),
    [("startup", True), ("clear", True), ("compact", True), ("resume", False), ("fork", False)],
)
def test_only_a_fresh_context_is_given_memory(curator, hook, source, given):
    assert (RULE in hook(source=source)) == given


def test_the_project_is_found_by_place_then_by_remote(repo, git, tmp_path, hook):
    git(repo, "remote", "add", "origin", "git@example.com:team/shop.git")
    Curator(repo).store.apply([Add(RULE, "invariant")], "cli")
    (repo / "src").mkdir()
    clone = tmp_path / "clone"
    git(tmp_path, "init", "-q", clone)
    assert RULE in hook(folder=repo / "src")
    assert hook(folder=clone) == ""
    git(clone, "remote", "add", "origin", "https://example.com/team/shop")
    assert RULE in hook(folder=clone)


def test_a_clone_of_something_else_in_the_same_place_gets_nothing(repo, git, hook):
    git(repo, "remote", "add", "origin", "git@example.com:team/shop.git")
    Curator(repo).store.apply([Add(RULE, "invariant")], "cli")
    (repo / ".git").rename(repo.parent / "old.git")
    git(repo, "init", "-q")
    git(repo, "remote", "add", "origin", "git@example.com:team/blog.git")
    assert hook() == ""


def test_global_entries_reach_a_folder_that_is_not_registered(curator, hook, tmp_path, home):
    curator.store.apply([Add("Answer briefly.", "preference", "global/tone")], "cli")
    registry = home.registry.read_bytes()
    text = context_in(hook(folder=tmp_path))
    assert ("Answer briefly." in text, RULE in text) == (True, False)
    assert home.registry.read_bytes() == registry


@pytest.mark.parametrize("damaged", ["store", "lost store", "registry"])
def test_an_unavailable_store_is_logged_as_blocked(curator, hook, home, damaged):
    path = home.registry if damaged == "registry" else curator.store.folder / "store.json"
    path.unlink()
    if damaged != "lost store":
        path.write_text("{ half")
    assert hook() == ""
    assert "BLOCKED" in log.log_file(home).read_text()
    assert "BLOCKED" in agent_facts(curator.home)["Last hook fault"]


def test_changed_settings_need_no_write(curator, hook, home, cli, monkeypatch):
    curator.store.apply(
        [Add(f"Rule {n} holds for module {n}.", "module") for n in range(400)], "cli"
    )
    home.settings_file.write_text("context_max_chars = 7_500  # more\n")
    assert 7400 < len(context_in(hook())) <= 7500
    assert context_in(hook()) == cli("context").stdout
    monkeypatch.setenv("MEMCURATOR_CONTEXT_MAX_CHARS", "50000")
    assert 7900 < len(context_in(hook())) <= 8000
    monkeypatch.setenv("MEMCURATOR_CONTEXT_MAX_CHARS", "lots")
    assert 5900 < len(context_in(hook())) <= 6000
    assert "bad value for context_max_chars" in log.log_file(home).read_text()


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[keys]\nstops = 'x'\n",
        "# stops = false\nbackground_drafts=true\n",
        '"stops" = "false"\r\n[keys]\nquit = "q"',
    ],
)
def test_hooks_read_settings_as_the_rest_of_the_program_does(home, text):
    home.config.mkdir()
    home.settings_file.write_text(text)
    settings = load_settings(home)
    for _ in ("parsed", "kept"):
        assert {name: is_on(home, name) for name in DEFAULTS} == {
            name: getattr(settings, name) for name in DEFAULTS
        }


@pytest.mark.parametrize("xdg", ["", "relative", os.path.abspath("/moved")])
def test_the_default_folders_are_those_of_platformdirs(monkeypatch, xdg):
    monkeypatch.delenv("MEMCURATOR_HOME")
    for kind in ("DATA", "CONFIG", "CACHE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", xdg and xdg + kind)
    home, folders = Home(), PlatformDirs("memcurator", appauthor=False)
    assert home.data == folders.user_data_path
    assert home.config == folders.user_config_path
    assert home.cache == folders.user_cache_path


def test_the_reminder_comes_once_a_day_and_only_to_the_person(curator, hook, monkeypatch):
    assert "systemMessage" not in hook()
    Activity(curator.home).note_waiting(curator.checkout.place, 3)
    assert "await" not in hook(agent="cursor") + hook(source="compact")
    output = hook()
    assert json.loads(output)["systemMessage"].startswith("memcurator: 3 lessons await review.")
    assert "await" not in context_in(output)
    assert "systemMessage" not in hook(agent="codex")
    tomorrow = clock.now() + timedelta(days=1)
    monkeypatch.setattr(clock, "now", lambda: tomorrow)
    assert "3 lessons" in hook(agent="codex")


def test_the_reminder_tells_of_a_teammates_changes(curator, hook, cli, repo):
    cli("export", "--to", "agents-md")
    assert "systemMessage" not in hook()
    rules = repo / "AGENTS.md"
    rules.write_text(rules.read_text().replace("\n- ", "\n- Mostly: ", 1))
    assert "your team's changes await review" in json.loads(hook())["systemMessage"]
    assert "1 change from your team" in cli("check").stderr
    assert "1 to review in the inbox" in cli("doctor").stdout


@pytest.mark.parametrize(
    ("lessons", "undrafted", "said"),
    [
        (2, 1, "2 lessons await review; 1 session not drafted"),
        (0, 12, "12 sessions not drafted"),
        (1, 0, "1 lesson awaits review"),
    ],
)
def test_the_reminder_counts_lessons_and_sessions(curator, hook, lessons, undrafted, said):
    Activity(curator.home).note_waiting(curator.checkout.place, lessons, undrafted)
    assert json.loads(hook())["systemMessage"].startswith(f"memcurator: {said}. ")


def test_a_session_that_nobody_has_read_yet_is_mentioned_in_its_project(hook, tmp_path):
    hook("End", transcript=tmp_path / "one.jsonl")
    assert hook(folder=tmp_path) == ""
    assert "1 session not drafted" in hook()


def test_session_end_notes_each_transcript_once(hook, home, repo, tmp_path):
    transcript = tmp_path / "one.jsonl"
    transcript.touch()
    for path in (transcript, transcript, tmp_path / "deleted.jsonl", None):
        assert hook("End", transcript=path) == ""
    noted = [(note["path"], note["cwd"]) for note in Activity(home).ended()]
    assert sorted(noted) == [
        (str(tmp_path / name), str(repo)) for name in ("deleted.jsonl", "one.jsonl")
    ]
    assert not Activity(home).queue.exists()


def test_the_notes_of_ended_sessions_are_bounded(hook, home, tmp_path, monkeypatch):
    monkeypatch.setattr(activity, "MAX_ENDED", 10)
    for number in range(15):
        hook("End", transcript=tmp_path / f"{number}.jsonl")
    assert len(Activity(home).ended()) == 10


def test_our_own_run_of_an_agent_is_left_alone(curator, hook, home, monkeypatch):
    monkeypatch.setenv("MEMCURATOR_INTERNAL_RUN", "1")
    assert hook() + hook("End", transcript=Path(__file__)) == ""
    assert Activity(home).ended() == []


def test_cursor_is_served_once_when_it_also_runs_claude_codes_hooks(curator, hook, cli):
    assert RULE in json.loads(hook(sender="cursor"))["additional_context"]
    cli("setup", "cursor", "--yes")
    assert hook(sender="cursor") == ""
    assert RULE in hook(agent="cursor")


def test_doctor_learns_when_context_was_received(curator, hook, cli):
    cli("setup", "codex", "--yes")
    assert agent_facts(curator.home)["Codex"] == "hooks installed; has never received context"
    hook(agent="codex")
    assert f"last received context {clock.today()}" in agent_facts(curator.home)["Codex"]


@pytest.mark.parametrize(
    "stdin", [b"[]", b"null", b"\xff\xfe\x00}", b'{"key": "hunter2', b"[" * 2000 + b"}"]
)
def test_bad_input_is_logged_but_never_quoted(curator, cli, home, stdin):
    result = cli("hook", "session-start", stdin=stdin)
    assert (result.exit_code, result.stdout) == (0, "")
    assert "not a JSON object" in log.log_file(home).read_text()
    assert "hunter2" not in log.log_file(home).read_text()


@pytest.mark.parametrize("arguments", [[], ["pre-compact"], ["session-end", "--agent", "vim"]])
def test_bad_arguments_exit_0(process, home, arguments):
    done = process("hook", *arguments, stdin="{}")
    assert (done.returncode, done.stdout) == (0, "")
    assert log.log_file(home).exists()


def test_an_unusable_home_exits_0(process, home):
    home.data.write_text("a file")
    done = process("hook", "session-end", stdin='{"transcript_path": "a", "cwd": 7}')
    assert (done.returncode, done.stdout) == (0, "")


@pytest.mark.parametrize(("sent", "served"), [(b"{}", True), (b"{", False)])
def test_an_open_stdin_does_not_stall_it(curator, sent, served):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*COMMAND, "session-start"], bufsize=0, **pipes) as running:
        running.stdin.write(sent)
        assert running.wait(timeout=30) == 0
        assert (RULE.encode() in running.stdout.read()) == served


def test_a_closed_stdout_exits_0(curator):
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with subprocess.Popen([*COMMAND, "session-start"], **pipes) as running:
        running.stdout.close()
        running.stdin.write(b"{}")
    assert running.returncode == 0


@pytest.mark.parametrize("event", ["prompt", "tool", "session-end"])
def test_the_quick_hooks_import_nothing_heavy(curator, event, home, repo, hook):
    home.settings_file.write_text("context_max_chars = 7000\n")
    is_on(home, "background_drafts")
    (repo / "CLAUDE.md").write_text("- Keep it tidy.\n")
    hook()
    curator.apply(
        [
            {
                "op": "add",
                "text": "No.",
                "category": "module",
                "when": [{"runs": "cat *", "stop": True}],
            }
        ]
    )
    is_on(home, "stops")
    fields = {"transcript_path": "a", "prompt": RULE, "tool_input": {"command": "cat a.py"}}
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], event]
    done = subprocess.run(command, input=json.dumps(fields), capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "memcurator.agents.hooks.settings" in imported
    assert imported.isdisjoint({"msgspec", "click", "tomllib", "subprocess", "memcurator.redact"})


def test_a_script_needs_no_payload_and_can_name_the_project(curator, cli, repo, tmp_path):
    elsewhere = json.dumps({"cwd": str(tmp_path)})
    assert RULE in cli("hook", "session-start", stdin="").stdout
    assert RULE in cli("hook", "session-start", "--project", repo, stdin=elsewhere).stdout
    assert RULE in cli("--project", repo, "hook", "session-start", stdin=elsewhere).stdout


def test_the_hooks_quick_imports_leave_the_standard_library_whole():
    check = (
        "from memcurator.__main__ import _skip_slow_imports; _skip_slow_imports();"
        "import datetime, pathlib, urllib.parse;"
        "print(pathlib.Path('a b').absolute().as_uri()[-5:], urllib.parse.urlsplit('//h').netloc,"
        "datetime.datetime.strptime('2026', '%Y').replace(tzinfo=datetime.UTC).year)"
    )
    done = subprocess.run([sys.executable, "-c", check], capture_output=True, text=True)
    assert done.stdout.split() == ["a%20b", "h", "2026"]
