"""The store: how writes scale, and what concurrent writers and `kill -9` leave of it."""

import json
import subprocess
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from benchmarks.harness import (
    COMMAND,
    Row,
    new_project,
    rules,
    seconds,
)
from memcurator.curation.plan import plan
from memcurator.model.changes import Add, Edit, Prune, Rename
from memcurator.workspace import Workspace
from tests.store import trials


def measure(scratch: Path, full: bool) -> Iterator[Row]:
    for size in (10_000, 100_000) if full else (10_000,):
        yield from _scale(new_project(scratch, f"scale-{size}"), size)

    whole = trials.write_at_once(new_project(scratch, "busy"), processes=8, writes=50)
    yield Row("8 processes × 50 writes", f"{whole} present", "400", whole == 400)

    lost, torn = trials.kill_while_writing(new_project(scratch, "killed"), kills=200)
    outcome = f"{len(lost)} lost, {len(torn)} half written"
    yield Row("200 × `kill -9` during writes", outcome, "none", not lost and not torn)


def _scale(folder: Path, size: int) -> Iterator[Row]:
    def row(work: str, taken: float, target: float = 0) -> Row:
        shown = f"{work}, {size:,} entries", _duration(taken)
        return (
            Row(*shown, _duration(target), taken <= target)
            if target and size == 10_000
            else Row(*shown)
        )

    def run(*words: str, stdin: bytes = b"") -> None:
        subprocess.run([COMMAND, *words], input=stdin, cwd=folder, capture_output=True, check=True)

    batch = _batch(size)
    yield row(
        "`apply` of as many additions", seconds(lambda: run("apply", "-", stdin=batch), runs=1), 10
    )

    workspace = Workspace(folder)
    numbers = count()

    def write() -> None:
        workspace.apply([Add(f"Rule number {next(numbers)}", "pitfall")], "app")

    memory = workspace.memory()
    first, second = memory.live[:2]
    few = [Add("A new rule", "pitfall"), Edit(first.id, text="Reworded"), Prune(second.id)]
    yield row("Opening the store", seconds(lambda: Workspace(folder).memory()))
    yield row("Reading it again", seconds(workspace.memory, runs=21))
    yield row("Previewing three changes", seconds(lambda: plan(memory, few, "app"), runs=21))
    yield row(
        "Previewing a rename", seconds(lambda: plan(memory, [Rename(first.topic, "x")], "app"))
    )
    yield row("One write, with the context refreshed", seconds(write, runs=21), 0.1)
    yield row("One undo", seconds(workspace.undo))
    yield row(
        "`add` as a process",
        seconds(lambda: run("add", f"Rule {next(numbers)}", "--category=pitfall")),
    )
    yield row("`list --json`", seconds(lambda: run("list", "--json")))


def _batch(size: int) -> bytes:
    """Entries as a review leaves them: each with a quote, an anchor and a branch."""
    changes = [
        {
            "op": "add",
            "text": text,
            "category": "convention",
            "topic": f"subject-{number // 50}",
            "sources": [
                {
                    "ref": f"session {number // 5}",
                    "quote": text,
                    "anchor": f"{number:016x}",
                    "branch": "main",
                }
            ],
        }
        for number, text in enumerate(rules(size))
    ]
    return json.dumps({"changes": changes}).encode()


def _duration(taken: float) -> str:
    return f"{taken:.1f} s" if taken >= 1 else f"{taken * 1000:.0f} ms"
