"""The store: how writes scale, and what concurrent writers and `kill -9` leave of it."""

import json
import subprocess
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path

from benchmarks.harness import (
    COMMAND,
    Row,
    new_project,
    rules,
    seconds,
)
from memcurator.curator import Curator
from memcurator.model.changes import Add, Edit, Prune, Rename
from memcurator.store.plan import plan
from tests.store import trials

TARGET_SIZE = 10_000


def measure(scratch: Path, full: bool) -> Iterator[Row]:
    for size in (TARGET_SIZE, 100_000) if full else (TARGET_SIZE,):
        yield from _scale(new_project(scratch, f"scale-{size}"), size)

    whole = trials.write_at_once(new_project(scratch, "busy"), processes=8, writes=50)
    yield Row("8 processes × 50 writes", f"{whole} present", "400", whole == 400)

    lost, torn = trials.kill_while_writing(new_project(scratch, "killed"), kills=200)
    outcome = f"{len(lost)} lost, {len(torn)} half written"
    yield Row("200 × `kill -9` during writes", outcome, "none", not lost and not torn)


def _scale(folder: Path, size: int) -> Iterator[Row]:
    curator, batch, numbers = Curator(folder), _batch(size), count()

    def timed(name: str, work: Callable[[], object], runs: int = 5, target: float = 0) -> Row:
        taken = seconds(work, runs)
        shown = f"{name}, {size:,} entries", _duration(taken)
        if target and size == TARGET_SIZE:
            return Row(*shown, _duration(target), taken <= target)
        return Row(*shown)

    def run(*words: str, stdin: bytes = b"") -> None:
        subprocess.run([COMMAND, *words], input=stdin, cwd=folder, capture_output=True, check=True)

    def write() -> None:
        curator.store.apply([Add(f"Rule {next(numbers)}", "pitfall")], "app")

    def add() -> None:
        run("add", f"Rule {next(numbers)}", "--category=pitfall")

    yield timed("`apply` of additions", lambda: run("apply", "-", stdin=batch), runs=1, target=10)

    memory = curator.store.read()
    first, second = memory.live[:2]
    few = [Add("A new rule", "pitfall"), Edit(first.id, text="Reworded"), Prune(second.id)]
    yield timed("Opening the store", lambda: Curator(folder).store.read())
    yield timed("Reading it again", curator.store.read, runs=21)
    yield timed("Previewing three changes", lambda: plan(memory, few, "app"), runs=21)
    yield timed("Previewing a rename", lambda: plan(memory, [Rename(first.topic, "x")], "app"))
    yield timed("One write, with the context refreshed", write, runs=21, target=0.1)
    yield timed("One undo", curator.store.undo)
    yield timed("`add` as a process", add)
    yield timed("`list --json`", lambda: run("list", "--json"))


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
