"""Each hook against a bare interpreter, and what keeping their files fresh adds to a write."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.harness import COMMAND, Row, new_project, rules, seconds
from memcurator.agents.context.brief import BRIEF_FILE
from memcurator.agents.context.start import refresh_context
from memcurator.curator import Curator
from memcurator.home import Home
from memcurator.model.changes import Add
from memcurator.model.topics import CATEGORIES

TARGET = 4
RUNS = 21


def measure(scratch: Path, full: bool) -> Iterator[Row]:
    for size in (10, 10_000, *([100_000] if full else [])):
        curator = _filled(scratch, f"project-{size}", size)
        yield from _hooks(curator, f"{size:,} entries")
        yield _refresh(curator, size)

    moved = os.environ.pop("MEMCURATOR_HOME")
    try:
        curator = _filled(scratch, "default-folders", 10_000)
        yield from _hooks(curator, "10,000 entries, default folders")
        Home().config.mkdir(parents=True, exist_ok=True)
        Home().settings_file.write_text("context_max_chars = 7000\nbackground_drafts = false\n")
        yield from _hooks(curator, "10,000 entries, default folders, changed settings")
    finally:
        os.environ["MEMCURATOR_HOME"] = moved


def _filled(scratch: Path, name: str, size: int) -> Curator:
    curator = Curator(new_project(scratch, name))
    changes = [
        Add(text, CATEGORIES[number % len(CATEGORIES)], f"subject-{number // 400}")
        for number, text in enumerate(rules(size))
    ]
    curator.store.apply([*changes, Add("Answer briefly.", "preference", "global/tone")], "api")
    return curator


def _hooks(curator: Curator, case: str) -> Iterator[Row]:
    root = curator.checkout.root
    payload = {"cwd": str(root), "source": "startup", "transcript_path": str(root / "a.jsonl")}
    for event in ("session-start", "session-end"):
        command = [COMMAND, "hook", event, "--agent", "claude-code"]
        assert (b"Answer" in _run(command, payload)[1]) == (event == "session-start")
        # Taking turns exposes both commands to the same load.
        turns = [
            (_run(command, payload)[0], _run([sys.executable, "-c", "pass"], payload)[0])
            for _ in range(RUNS)
        ]
        hook, bare = map(median, zip(*turns, strict=True))
        measured = f"{hook / bare:.1f}x ({hook * 1000:.0f} ms against {bare * 1000:.0f} ms)"
        yield Row(f"hook {event}, {case}", measured, f"{TARGET}x", hook <= TARGET * bare)


def _run(command: list[str], payload: dict[str, str]) -> tuple[float, bytes]:
    start = time.perf_counter()
    done = subprocess.run(command, input=json.dumps(payload).encode(), capture_output=True)
    assert not done.stderr, done.stderr
    return time.perf_counter() - start, done.stdout


def _refresh(curator: Curator, size: int) -> Row:
    def rebuild() -> None:
        (curator.store.folder / BRIEF_FILE).unlink()
        refresh_context(curator.store)

    taken = seconds(rebuild, runs=11)
    kilobytes = (curator.store.folder / BRIEF_FILE).stat().st_size / 1000
    return Row(
        f"refresh the hooks' file, {size:,} entries", f"{taken * 1000:.0f} ms, {kilobytes:.0f} kB"
    )
