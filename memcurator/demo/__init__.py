"""A sample project in a throw-away home. Its sessions are real files, read like any others."""

import os
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from typing import Any

from memcurator import clock, git
from memcurator.config import save_setting
from memcurator.curator import Curator
from memcurator.demo.model import SampleModel
from memcurator.demo.recordings import record
from memcurator.home import Home
from memcurator.known_agents import AGENTS
from memcurator.llm.clients import CLIENTS
from memcurator.model.changes import Add
from memcurator.model.memory import Source

# The terminal's and the editor's variables. No key, setting or agent's folder gets through.
_KEPT = (
    *("PATH", "TERM", "COLOR", "NO_COLOR", "LANG", "LC_", "TZ", "COLUMNS", "LINES", "TEXTUAL"),
    *("EDITOR", "VISUAL", "DISPLAY", "WAYLAND", "TMUX", "SYSTEMROOT", "TMP", "TEMP"),
    "MEMCURATOR_THEME",
)


@contextmanager
def demo_curator(answer_seconds: float = 0) -> Iterator[Curator]:
    samples = tomllib.loads(Path(__file__).with_name("samples.toml").read_text(encoding="utf-8"))
    with tempfile.TemporaryDirectory(prefix="memcurator-demo-") as scratch:
        home = Path(scratch).resolve()
        project = home / "billing-api"
        for session in samples["sessions"]:
            record(session, home, project)
        with _living_in(home), _offering(SampleModel(samples, answer_seconds)):
            for commit in samples["commits"]:
                _commit(project, commit)
            curator = Curator(project)
            for batch in samples["stored"]:
                _store(curator, batch)
            yield curator


def _commit(project: Path, commit: dict[str, Any]) -> None:
    """Without git the files are there all the same, and only verifying has nothing to go by."""
    when = clock.now() - timedelta(commit["days_ago"])
    for name, text in commit["files"].items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(text, encoding="utf-8")
        os.utime(project / name, (when.timestamp(),) * 2)
    os.environ["GIT_COMMITTER_DATE"] = os.environ["GIT_AUTHOR_DATE"] = when.isoformat()
    author = ("-c", "user.name=Sample", "-c", "user.email=sample@example.com")
    for command in (["init"], ["add", "--all"], [*author, "commit", "-m", commit["message"]]):
        git.output(project, *command)


def _store(curator: Curator, batch: dict[str, Any]) -> None:
    added = (clock.now() - timedelta(batch["days_ago"])).date().isoformat()
    sources = (Source(batch["source"], added),)
    changes = [Add(text, kind, topic, sources=sources) for kind, topic, text in batch["entries"]]
    curator.store.apply(changes, "app")


@contextmanager
def _living_in(home: Path) -> Iterator[None]:
    real, path = dict(os.environ), _path_without_agents(home / "programs")
    os.environ.clear()
    os.environ.update({name: value for name, value in real.items() if name.startswith(_KEPT)})
    os.environ.update(HOME=str(home), USERPROFILE=str(home), MEMCURATOR_HOME=str(home / "store"))
    os.environ.update(PATH=path)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(real)


def _path_without_agents(scratch: Path) -> str:
    """A folder that holds an agent gives way to links to its other programs, such as the editor."""
    agents = {agent.program for agent in AGENTS.values()}
    folders = []
    for number, folder in enumerate(map(Path, filter(os.path.isabs, os.get_exec_path()))):
        with suppress(OSError):
            programs = list(folder.iterdir())
            others = [program for program in programs if program.stem.lower() not in agents]
            if len(others) < len(programs):
                folder = scratch / str(number)
                folder.mkdir(parents=True)
                for program in others:
                    (folder / program.name).symlink_to(program)
            folders.append(str(folder))
    return os.pathsep.join(folders) or str(scratch)


@contextmanager
def _offering(model: SampleModel) -> Iterator[None]:
    """It takes the place of a command, which is offered if its program exists. That is not run."""
    save_setting(Home(), "command", [sys.executable])
    real = CLIENTS["command"]
    CLIENTS["command"] = lambda settings: model
    try:
        yield
    finally:
        CLIENTS["command"] = real
