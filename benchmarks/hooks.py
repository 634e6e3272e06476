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
from memcurator.model.triggers import Trigger
from memcurator.transcripts import read
from memcurator.triggers.backtest import Backtest

RUNS = 21
SESSIONS, CALLS = 200, 150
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

    for size, target in ((1000, 3), (10_000, 4)):
        curator = _filled(scratch, f"triggered-{size}", size, triggered=True)
        yield from _timed(_before_calls(target), curator, f"{size:,} entries with triggers")
    yield from _writes(curator, size, " with triggers")
    yield from _backtest(scratch)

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


def _filled(scratch: Path, name: str, size: int, triggered: bool = False) -> Curator:
    curator = Curator(new_project(scratch, name))
    changes = [
        Add(
            text,
            CATEGORIES[number % len(CATEGORIES)],
            f"subject-{number // 400}",
            when=_when(number) if triggered else (),
        )
        for number, text in enumerate(rules(size))
    ]
    tone = Add("Answer briefly.", "preference", "global/tone")
    curator.store.apply([Add(LEDGER, "module"), *changes, tone], "api")
    return curator


def _when(number: int) -> tuple[Trigger, ...]:
    command = f"make deploy-{number} *"
    return (
        Trigger(runs=command, unless_ran=f"make check-{number}*", stop=True),
        Trigger(edits=f"src/part-{number}/**", writes="import"),
        Trigger(asked=f"part {number}") if number % 2 else Trigger(fails=f"error E{number}:"),
    )


def _before_calls(target: int) -> list[Call]:
    calls = {
        "a command that fires nothing": ({"command": "cd web && make check-7 | tail"}, ""),
        "an edit that fires nothing": ({"file_path": "src/main.py", "content": "import a"}, ""),
        "an edit that reminds": ({"file_path": "src/part-7/a.py", "content": "import a"}, "notes"),
        "a command that is stopped": ({"command": "make deploy-7 --now"}, "deny"),
    }
    return [
        Call(f"before {name}", "tool", {"tool_input": given}, said, target)
        for name, (given, said) in calls.items()
    ]


def _backtest(scratch: Path) -> Iterator[Row]:
    curator = Curator(new_project(scratch, "backtest"))
    root, folder, turns = curator.checkout.root, scratch / "backtest-sessions", {}
    folder.mkdir()
    for number in range(SESSIONS):
        path = folder / f"{number}.jsonl"
        path.write_text("".join(_records(number, root)))
        turns[read(path).session] = CALLS
    taken = seconds(lambda: Backtest(curator.store, root, turns), runs=1)
    yield Row(f"index {SESSIONS} sessions of {CALLS} calls for the backtest", f"{taken:.1f} s")
    when = (*_when(7), Trigger(runs="git commit*", after_editing="docs/**", unless_ran="pytest*"))
    taken = seconds(lambda: Backtest(curator.store, root, turns).run(when[1:]), runs=3)
    yield Row("load that index and run a backtest", f"{taken * 1000:.0f} ms", "1 s", taken < 1)


def _records(number: int, root: Path) -> Iterator[str]:
    """Every other call is an edit of about 1,500 characters."""
    texts = rules(CALLS, seed=number)
    for at, text in enumerate(texts):
        edit = {"file_path": f"{root}/src/part-{(number + at) % 90}/a.py", "content": text * 15}
        command = {
            "command": ("git add -A && git commit -m wip", f"pytest -k case{at}")[at % 5 > 0]
        }
        tool, given = ("Write", edit) if at % 2 else ("Bash", command)
        use = {"type": "tool_use", "id": str(at), "name": tool, "input": given}
        chain = {"uuid": str(at), "parentUuid": str(at - 1) if at else None, "cwd": str(root)}
        message = {"type": "assistant", "message": {"role": "assistant", "content": [use]}}
        yield json.dumps(chain | message | {"sessionId": f"s{number}"}) + "\n"


def _hooks(curator: Curator, case: str) -> Iterator[Row]:
    root = curator.checkout.root
    # Besides its subject, the prompt has words that many entries share.
    prompt = f"Why are the ledger export timestamps off? {rules(1, seed=2)[0]}"
    calls = [
        Call("session-start", "session-start", {"source": "startup"}, "Answer", 10),
        Call("prompt that brings an entry", "prompt", {"prompt": prompt}, "ledger", 3),
        Call("prompt that brings none", "prompt", {"prompt": "Thanks, carry on."}, "", 3),
        Call("tool that brings an entry", "tool", {"tool_input": {"path": "ledger.py"}}, "UTC", 3),
        Call("tool that brings none", "tool", {"tool_input": {"command": "git status"}}, "", 3),
        Call("session-end", "session-end", {"transcript_path": str(root / "a.jsonl")}, "", 4),
    ]
    return _timed(calls, curator, case)


def _timed(calls: list[Call], curator: Curator, case: str) -> Iterator[Row]:
    root = curator.checkout.root
    for call in calls:
        # Taking turns exposes both commands to the same load.
        turns = [(_hook(call, root), _run([sys.executable, "-c", "pass"])[0]) for _ in range(RUNS)]
        hook, bare = map(median, zip(*turns, strict=True))
        # The machine's speed drifts between turns, so each run is held against its neighbour.
        ratio = median(ours / theirs for ours, theirs in turns)
        measured = f"{ratio:.1f}x ({hook * 1000:.0f} ms against {bare * 1000:.0f} ms)"
        yield Row(f"hook {call.name}, {case}", measured, f"{call.target}x", ratio <= call.target)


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


def _writes(curator: Curator, size: int, kind: str = "") -> Iterator[Row]:
    new = iter(rules(11, seed=3))
    taken = seconds(lambda: curator.store.apply([Add(next(new), "pitfall")], "api"), runs=11)
    work = f"one write, with the hooks' files, {size:,} entries{kind}"
    target = ("100 ms", taken < WRITE_SECONDS) if size <= 10_000 else ()
    yield Row(work, f"{taken * 1000:.0f} ms", *target)

    index = curator.store.folder / INDEX_FILE
    index.unlink()
    taken = seconds(lambda: refresh_context(curator.store), runs=1)
    measured = f"{taken * 1000:.0f} ms, {index.stat().st_size / 1000:,.0f} kB"
    yield Row(f"build the hooks' index anew, {size:,} entries{kind}", measured)
