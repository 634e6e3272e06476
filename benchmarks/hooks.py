"""Each hook against a bare interpreter, and what keeping their files fresh adds to a write."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.harness import COMMAND, Row, new_project, rules, seconds
from memcurator.agents.context.index import INDEX_FILE
from memcurator.agents.context.refresh import refresh_context
from memcurator.curator import Curator
from memcurator.home import Home
from memcurator.model.changes import Add
from memcurator.model.topics import CATEGORIES

RUNS = 21
WRITE_SECONDS = 0.1
LEDGER = "The ledger export in `ledger.py` needs UTC timestamps."

_sessions = count()


class Call(NamedTuple):
    name: str
    event: str
    fields: dict[str, object]
    reply_holds: str  # empty if there must be no reply
    target: int  # times a bare interpreter


def measure(scratch: Path, full: bool) -> Iterator[Row]:
    for size in (10, 10_000, *([100_000] if full else [])):
        curator = _filled(scratch, f"project-{size}", size)
        yield from _hooks(curator, f"{size:,} entries")
        yield from _writes(curator, size)

    moved = os.environ.pop("MEMCURATOR_HOME")
    try:
        curator = _filled(scratch, "default-folders", 10_000)
        Home().config.mkdir(parents=True, exist_ok=True)
        Home().settings_file.write_text("context_max_chars = 7000\nbackground_drafts = false\n")
        lines = (f"- {rule}\n" for rule in rules(100, seed=1))
        (curator.checkout.root / "CLAUDE.md").write_text("".join(lines))
        yield from _hooks(curator, "10,000 entries, default folders, changed settings, a CLAUDE.md")
    finally:
        os.environ["MEMCURATOR_HOME"] = moved


def _filled(scratch: Path, name: str, size: int) -> Curator:
    curator = Curator(new_project(scratch, name))
    changes = [
        Add(text, CATEGORIES[number % len(CATEGORIES)], f"subject-{number // 400}")
        for number, text in enumerate(rules(size))
    ]
    tone = Add("Answer briefly.", "preference", "global/tone")
    curator.store.apply([Add(LEDGER, "module"), *changes, tone], "api")
    return curator


def _hooks(curator: Curator, case: str) -> Iterator[Row]:
    root = curator.checkout.root
    # Besides its subject, the prompt has words that many entries share.
    prompt = f"Why are the ledger export timestamps off? {rules(1, seed=2)[0]}"
    calls = [
        Call("session-start", "session-start", {"source": "startup"}, "Answer", 3),
        Call("prompt that brings an entry", "prompt", {"prompt": prompt}, "ledger", 3),
        Call("prompt that brings none", "prompt", {"prompt": "Thanks, carry on."}, "", 3),
        Call("tool that brings an entry", "tool", {"tool_input": {"path": "ledger.py"}}, "UTC", 3),
        Call("tool that brings none", "tool", {"tool_input": {"command": "git status"}}, "", 3),
        Call("session-end", "session-end", {"transcript_path": str(root / "a.jsonl")}, "", 4),
    ]
    for call in calls:
        # Taking turns exposes both commands to the same load.
        turns = [(_hook(call, root), _run([sys.executable, "-c", "pass"])[0]) for _ in range(RUNS)]
        hook, bare = map(median, zip(*turns, strict=True))
        measured = f"{hook / bare:.1f}x ({hook * 1000:.0f} ms against {bare * 1000:.0f} ms)"
        met = hook <= call.target * bare
        yield Row(f"hook {call.name}, {case}", measured, f"{call.target}x", met)


def _hook(call: Call, root: Path) -> float:
    """Each run is a new session, since one is given nothing twice."""
    payload = {"cwd": str(root), "session_id": str(next(_sessions)), **call.fields}
    taken, reply = _run([COMMAND, "hook", call.event, "--agent", "claude-code"], payload)
    assert call.reply_holds in reply if call.reply_holds else not reply, reply
    return taken


def _run(command: list[str], payload: object = None) -> tuple[float, str]:
    start = time.perf_counter()
    done = subprocess.run(command, input=json.dumps(payload).encode(), capture_output=True)
    assert not done.stderr, done.stderr
    return time.perf_counter() - start, done.stdout.decode()


def _writes(curator: Curator, size: int) -> Iterator[Row]:
    new = iter(rules(11, seed=3))
    taken = seconds(lambda: curator.store.apply([Add(next(new), "pitfall")], "api"), runs=11)
    work = f"one write, with the hooks' files, {size:,} entries"
    target = ("100 ms", taken < WRITE_SECONDS) if size <= 10_000 else ()
    yield Row(work, f"{taken * 1000:.0f} ms", *target)

    index = curator.store.folder / INDEX_FILE
    index.unlink()
    taken = seconds(lambda: refresh_context(curator.store), runs=1)
    measured = f"{taken * 1000:.0f} ms, {index.stat().st_size / 1000:,.0f} kB"
    yield Row(f"build the hooks' index anew, {size:,} entries", measured)
