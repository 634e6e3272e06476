"""The app in a real terminal: launch, a full inbox, and keys on a large store."""

import json
import statistics
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.harness import COMMAND, Row, bare_python, new_project, process_seconds, rules
from benchmarks.terminal import Terminal
from memcurator.demo.recordings import record

ONE_WIDGET = """
from textual.app import App
from textual.widgets import Static

class One(App):
    def compose(self):
        yield Static("first frame")

One().run()
"""


def measure(scratch: Path, full: bool) -> Iterator[Row]:
    yield _extract(new_project(scratch, "extract"), scratch / "elsewhere")
    yield _launch(new_project(scratch, "launch"))
    for entries in (10_000, 100_000) if full else (10_000,):
        yield from _keys(new_project(scratch, f"keys-{entries}"), entries)
    yield _status(new_project(scratch, "status"), scratch)
    yield _inbox(new_project(scratch, "inbox"), scratch)


def _session(project: Path, home: Path, number: int, exchanges: int, output: int) -> Path:
    """Rules and explanations between shell calls, whose output is most of the file."""
    said = rules(exchanges * 6, seed=number + 1)
    turns = []
    for at in range(0, len(said), 6):
        turns += [["you", said[at]], ["agent", "I will look into it."]]
        turns += [["shell", "make test", "ok   test_case\n" * (output // 64)]] * 4
        turns += [["agent", "The cause is clear. " + " ".join(said[at + 1 : at + 6])]]
    facts = {"agent": "claude-code", "id": f"s{number}", "hours_ago": number, "branch": "main"}
    return record(facts | {"turns": turns}, home, project)


def _fill(project: Path, entries: int) -> None:
    changes = [
        {"op": "add", "text": text, "category": "convention", "topic": f"topic-{number // 80}"}
        for number, text in enumerate(rules(entries))
    ]
    batch = json.dumps({"changes": changes}).encode()
    subprocess.run(
        [COMMAND, "apply", "-"], input=batch, cwd=project, capture_output=True, check=True
    )


def _extract(project: Path, home: Path) -> Row:
    _fill(project, 1000)
    path = _session(project, home, 0, exchanges=40, output=46_000)
    command = [COMMAND, "extract", path, "--llm", "none"]
    rounds = [(process_seconds(command, project, runs=3), bare_python(project)) for _ in range(7)]
    took, bare = map(statistics.median, zip(*rounds, strict=True))
    ratio = took / bare
    work = f"`extract` on {path.stat().st_size / 1e6:.1f} MB with 1,000 entries"
    return Row(work, f"{took:.2f} s, {ratio:.1f}x bare Python", "25x", ratio <= 25)


def _first_frame(command: Sequence[object], cwd: Path, text: str) -> float:
    with Terminal(command, cwd) as terminal:
        return terminal.wait_for(text)


def _launch(project: Path) -> Row:
    ours, theirs = [], []
    for _ in range(11):
        ours.append(_first_frame([COMMAND], project, "sessions"))
        theirs.append(_first_frame([sys.executable, "-c", ONE_WIDGET], project, "first frame"))
    took, ratio = statistics.median(ours), statistics.median(ours) / statistics.median(theirs)
    return Row(
        "Launch to first frame", f"{took:.2f} s, {ratio:.2f}x one widget", "1.6x", ratio <= 1.6
    )


def _status(project: Path, home: Path) -> Row:
    _fill(project, 10_000)
    paths = [_session(project, home, number, exchanges=3, output=640) for number in range(2000)]
    took = process_seconds([COMMAND, "status"], project, runs=5)
    for path in paths:
        path.unlink()
    work = "`status` with 10,000 entries and 2,000 sessions, when nothing has changed"
    return Row(work, f"{took:.2f} s", "1 s", took <= 1)


def _inbox(project: Path, home: Path) -> Row:
    for number in range(3000):
        _session(project, home, number, exchanges=3, output=640)
    subprocess.run([COMMAND, "inbox"], cwd=project, capture_output=True, check=True)
    took = statistics.median(_first_frame([COMMAND], project, "3,000 sessions") for _ in range(5))
    return Row("An indexed inbox of 3,000 sessions paints", f"{took:.2f} s", "1 s", took <= 1)


def _keys(project: Path, entries: int) -> Iterator[Row]:
    _fill(project, entries)

    def row(work: str, times: list[float], limit: float) -> Row:
        took, has_target = statistics.median(times) * 1000, entries == 10_000
        target = (f"{limit:.0f} ms", took <= limit) if has_target else ("", None)
        return Row(f"{work}, {entries:,} entries", f"{took:.0f} ms", *target)

    with Terminal([COMMAND], project) as terminal:

        def timed(keys: str, text: str) -> float:
            terminal.send(keys)
            return terminal.wait_for(text)

        terminal.wait_for("sessions")
        timed("3", "given ")
        yield row("Move the cursor", [timed("j", f"{at} of ") for at in range(2, 23)], 50)
        yield row("Stage a prune", [timed("d", "Pruned") for _ in range(11)], 50)
        timed("/", "cat:pitfall")
        times = []
        for text in rules(entries)[100:111]:
            times += [timed(text.split()[-2][:4], " of "), timed("\x15", f" of {entries:,}")]
        yield row("Filter by four letters, or clear the filter", times, 100)
