"""A sample project in a throw-away home. Its sessions are real files, read like any others."""

import os
import tempfile
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import Any

from memcurator import clock
from memcurator.answers import answering
from memcurator.curator import Curator
from memcurator.demo.recordings import record
from memcurator.model.changes import Add
from memcurator.model.memory import Source

# The terminal's and the editor's variables. No key, setting or agent's folder gets through.
_KEPT = (
    *("PATH", "TERM", "COLOR", "NO_COLOR", "LANG", "LC_", "TZ", "COLUMNS", "LINES", "TEXTUAL"),
    *("EDITOR", "VISUAL", "DISPLAY", "WAYLAND", "TMUX", "SYSTEMROOT", "TMP", "TEMP"),
    "MEMCURATOR_THEME",
)


@contextmanager
def demo_curator() -> Iterator[Curator]:
    samples = tomllib.loads(Path(__file__).with_name("samples.toml").read_text(encoding="utf-8"))
    with tempfile.TemporaryDirectory(prefix="memcurator-demo-") as scratch:
        home = Path(scratch).resolve()
        project = home / "billing-api"
        for name in samples["files"]:
            (project / name).parent.mkdir(parents=True, exist_ok=True)
            (project / name).touch()
        for session in samples["sessions"]:
            record(session, home, project)
        with _living_in(home):
            curator = Curator(project)
            for batch in samples["stored"]:
                _store(curator, batch)
            with answering(curator.home) as answers:
                answers.offered_setup = True
            yield curator


def _store(curator: Curator, batch: dict[str, Any]) -> None:
    added = (clock.now() - timedelta(batch["days_ago"])).date().isoformat()
    sources = (Source(batch["source"], added),)
    changes = [Add(text, kind, topic, sources=sources) for kind, topic, text in batch["entries"]]
    curator.store.apply(changes, "app")


@contextmanager
def _living_in(home: Path) -> Iterator[None]:
    real = dict(os.environ)
    os.environ.clear()
    os.environ.update({name: value for name, value in real.items() if name.startswith(_KEPT)})
    os.environ.update(HOME=str(home), USERPROFILE=str(home), MEMCURATOR_HOME=str(home / "store"))
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(real)
