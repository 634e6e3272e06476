import os
import subprocess
import sys

import click
import pytest

from memcurator import log
from memcurator.cli import COMMANDS, main
from memcurator.curator import Curator
from memcurator.store import Store
from memcurator.version import __version__
from tests.sessions import PNPM, write_session

REPORT_IMPORTS = """
import atexit, sys
atexit.register(lambda: print(*sys.modules, file=sys.stderr))
from memcurator.__main__ import main
main()
"""


@pytest.mark.parametrize("command", ["--help", "list", "context"])
def test_quick_commands_import_nothing_heavy(cli, command):
    cli("add", "Use pnpm.", "--category", "convention")
    run = [sys.executable, "-c", REPORT_IMPORTS, command]
    modules = set(subprocess.run(run, capture_output=True, text=True, check=True).stderr.split())
    assert "click" in modules
    assert not modules & {"textual", "rich", "google.genai", "mcp"}


@pytest.mark.parametrize("command", COMMANDS)
def test_every_help_has_an_example(cli, command):
    assert "Example" in cli(command, "--help").stdout


def test_help_groups_every_command_on_one_line_each(cli):
    listing = cli("--help").stdout.partition("Every day:\n")[2]
    assert [line.split()[0] for line in listing.splitlines() if line[:1] == " "] == list(COMMANDS)


def test_version_and_completion(cli):
    assert __version__ in cli("--version").stdout
    assert "_MEMCURATOR_COMPLETE" in cli("completion", "zsh").stdout


def test_a_command_is_completed_with_its_summary():
    [item] = main.shell_complete(click.Context(main), "stat")
    assert (item.value, item.help) == ("status", COMMANDS["status"][1])


def test_an_unknown_option_is_a_usage_error(cli):
    assert cli("--nonsense").exit_code == 2


@pytest.mark.parametrize(
    ("typed", "hint"),
    [
        ("serach pnpm", "did you mean search?"),
        ("lsit --json", "did you mean list?"),
        ("hist", "did you mean history?"),
        ("ad text", "did you mean add?"),
        ("delete 3f9a", "did you mean prune?"),
        ("frobnicate this", "is named frobnicate."),
    ],
)
def test_a_mistyped_command_gets_a_hint(cli, typed, hint):
    done = cli(*typed.split())
    assert (done.exit_code, hint in done.stderr) == (2, True)


@pytest.mark.parametrize("name", ["lists", "last", "ad"])
def test_a_transcript_is_not_taken_for_a_typo(cli, repo, name):
    (repo / "lists").write_bytes(write_session(repo, PNPM, id="ad12").read_bytes())
    assert "the app needs a terminal" in cli(name).stderr


def test_doctor_names_a_key_without_showing_it(cli, monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "dummy-value")
    done = cli("doctor")
    assert (done.exit_code, "dummy-value" in done.stdout) == (0, False)
    assert "present in GEMINI_API_KEY" in done.stdout


def test_doctor_names_the_way_to_restore(cli, repo):
    cli("add", "Use pnpm.", "--category", "convention")
    (Curator(repo).store.folder / "store.json").write_text("")
    done = cli("doctor")
    assert (done.exit_code, "memcurator restore" in done.stdout) == (3, True)


def test_doctor_tells_of_a_store_that_cannot_be_written(cli, monkeypatch):
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK)
    done = cli("doctor")
    assert (done.exit_code, "read-only" in done.stdout) == (3, True)


@pytest.mark.skipif(os.name == "nt", reason="Windows does not let a current folder be deleted")
def test_a_deleted_current_folder_is_one_line(cli, repo, tmp_path, monkeypatch):
    (gone := tmp_path / "gone").mkdir()
    monkeypatch.chdir(gone)
    gone.rmdir()
    done = cli("list")
    assert (done.exit_code, "pass --project" in done.stderr) == (1, True)
    assert cli("export", "--to", "markdown", "--project", repo).exit_code == 0


def test_a_crash_is_one_line_and_a_logged_traceback(cli, home, monkeypatch):
    monkeypatch.setattr(Store, "read", lambda _: 1 / 0)
    done = cli("list")
    assert (done.exit_code, done.stderr.count("\n")) == (1, 1)
    assert "ZeroDivisionError" in done.stderr
    assert "Traceback" in log.log_file(home).read_text()


@pytest.mark.parametrize(("answer", "code"), [("y\n", 0), ("n\n", 1), ("", 1)])
def test_a_question_can_be_answered_through_a_pipe(cli, user_home, answer, code):
    assert cli("setup", "cursor", stdin=answer).exit_code == code
    assert (user_home / ".cursor" / "hooks.json").exists() == (code == 0)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_output_to_a_full_disk_fails_on_one_line(repo):
    with open("/dev/full", "w") as full:
        command = [sys.executable, "-m", "memcurator", "changelog"]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
