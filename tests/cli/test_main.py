import subprocess
import sys

import pytest

from memcurator import __version__
from memcurator.cli import COMMANDS
from memcurator.workspace import Workspace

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


def test_version_and_completion(cli):
    assert __version__ in cli("--version").stdout
    assert "_MEMCURATOR_COMPLETE" in cli("completion", "zsh").stdout


def test_an_unknown_option_is_a_usage_error(cli):
    assert cli("--nonsense").exit_code == 2


def test_doctor_names_a_key_without_showing_it(cli, monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "dummy-value")
    done = cli("doctor")
    assert (done.exit_code, "dummy-value" in done.stdout) == (0, False)
    assert "present in GEMINI_API_KEY" in done.stdout


def test_doctor_names_the_way_to_restore(cli, repo):
    cli("add", "Use pnpm.", "--category", "convention")
    (Workspace(repo).folder / "store.json").write_text("")
    done = cli("doctor")
    assert (done.exit_code, "memcurator restore" in done.stdout) == (3, True)
