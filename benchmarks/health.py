"""How long `check`, a write preview's check and redaction take."""

import subprocess
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from benchmarks.harness import COMMAND, Row, new_project, process_seconds, rules, seconds
from memcurator.curator import Curator
from memcurator.model.changes import Add
from memcurator.redact import redact

TOPIC_SIZE = 50
FILES = 500
CITING = 20  # one entry in this many cites a file and a function
HOSTILE = ("a.", "1 ", "a@", "://", 'password="', "eyJ-", "curl ", "-----BEGIN PRIVATE KEY")


def measure(scratch: Path, full: bool) -> Iterator[Row]:
    yield from _redaction()
    baseline = 0.0
    for size in (10_000, 100_000) if full else (10_000,):
        curator = _curator(scratch, size)
        took = process_seconds([COMMAND, "check", "--json"], curator.checkout.root, runs=1)
        work = f"`check`, {size:,} entries"
        if baseline:
            growth = took / baseline
            yield Row(work, f"{took:.1f} s, {growth:.0f}× that of 10,000", "≤ 15×", growth <= 15)
        else:
            baseline = took
            yield Row(work, f"{took:.2f} s", "≤ 5 s", took <= 5)
            yield _preview(curator)


def _preview(curator: Curator) -> Row:
    took = seconds(lambda: curator.health().check(topics=["conventions/t0", "conventions/t1"]))
    return Row("Findings for a preview of two topics, 10,000 entries", f"{took * 1000:.0f} ms")


def _redaction() -> Iterator[Row]:
    lines = rules(50_000)  # fresh ones for each run, since redaction remembers a line
    lines[::50] = [f"{line} Mail a@example.com, password: hunter22" for line in lines[::50]]
    unseen = iter(lines)
    took = seconds(lambda: list(map(redact, islice(unseen, 10_000))))
    yield Row("Redact 10,000 lines", f"{took * 1000:.0f} ms", "≤ 500 ms", took <= 0.5)
    huge = [unit * (1_000_000 // len(unit)) for unit in HOSTILE]
    took = max(seconds(lambda line=line: redact(line), runs=1) for line in huge)
    yield Row(f"Redact a 1 MB line, the worst of {len(HOSTILE)} hostile ones", f"{took:.2f} s")


def _curator(scratch: Path, size: int) -> Curator:
    """One entry in a hundred repeats another, and a tenth of the cited files have been deleted."""
    root = new_project(scratch, f"health-{size}")
    files = [root / f"part{number}.py" for number in range(FILES)]
    for number, file in enumerate(files):
        file.write_text(f"def run_part{number}():\n    return {number}\n")
    _commit(root)
    for file in files[::10]:
        file.unlink()
    _commit(root)

    texts = rules(size)
    for number, at in enumerate(range(0, size, CITING)):
        texts[at] += f" See `run_part{number % FILES}` in part{number % FILES}.py."
    texts[2::100] = [f"Remember: {text}" for text in texts[1::100]]
    curator = Curator(root)
    additions = [Add(text, "convention", f"t{at // TOPIC_SIZE}") for at, text in enumerate(texts)]
    curator.store.apply(additions, "api")
    return curator


def _commit(root: Path) -> None:
    git = ["git", "-C", str(root), "-c", "user.name=Bench", "-c", "user.email=bench@example.com"]
    subprocess.run([*git, "add", "-A"], check=True)
    subprocess.run([*git, "commit", "-qm", "Change"], check=True)
