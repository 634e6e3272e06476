"""Every test runs in a scratch home, with none of the machine's agents, keys or settings."""

import os
import shutil
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, settings

from memcurator.home import Home

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

KEPT_VARIABLES = {"SYSTEMROOT", "TMPDIR", "TEMP", "TMP", "PATHEXT", "COMSPEC"}
# The product runs the agents that it finds on PATH, so tests get a PATH with only these.
GIT_SCRIPT_PROGRAMS = ("basename", "dirname", "sed", "uname", "grep", "tr", "wc")
ORDINARY_PROGRAMS = ("git", "sh", "cat", "sleep", *GIT_SCRIPT_PROGRAMS)


@pytest.fixture(scope="session")
def ordinary_path(tmp_path_factory):
    found = [path for path in map(shutil.which, ORDINARY_PROGRAMS) if path]
    if os.name == "nt":  # a link needs a privilege there, and Git's folders hold no agent
        return os.pathsep.join(map(os.path.dirname, found))
    folder = tmp_path_factory.mktemp("programs")
    for path in found:
        (folder / os.path.basename(path)).symlink_to(path)
    return str(folder)


@pytest.fixture(autouse=True)
def user_home(tmp_path_factory, ordinary_path, monkeypatch):
    folder = tmp_path_factory.mktemp("user")
    for name in list(os.environ):
        if name not in KEPT_VARIABLES and not name.startswith(("PYTEST_", "TEXTUAL_SNAPSHOT")):
            monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    monkeypatch.setenv("MEMCURATOR_HOME", str(folder / "memcurator"))
    monkeypatch.setenv("PATH", ordinary_path)
    monkeypatch.setenv("LANG", "C.UTF-8")
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    return folder


@pytest.fixture
def home():
    return Home()


@pytest.fixture
def git():
    def run(folder, *arguments):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        command = ["git", *identity, "-C", str(folder), *map(str, arguments)]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()

    return run


@pytest.fixture
def repo(tmp_path, git, monkeypatch):
    """An empty git project, which is also the current folder."""
    folder = tmp_path / "shop"
    folder.mkdir()
    git(folder, "init", "-q", "-b", "main")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def cli(repo):
    """Runs a command in this process. The result has stdout, stderr and exit_code."""
    from click.testing import CliRunner

    from memcurator.cli import main

    def run(*arguments, stdin=None):
        arguments = list(map(str, arguments))
        return CliRunner().invoke(main, arguments, input=stdin, catch_exceptions=False)

    return run


@pytest.fixture
def process(repo):
    """Runs a command as a process of its own."""

    def run(*arguments, stdin="", cwd=None):
        command = [sys.executable, "-m", "memcurator", *map(str, arguments)]
        return subprocess.run(
            command, input=stdin, cwd=cwd, capture_output=True, encoding="utf-8", timeout=120
        )

    return run
