"""How long `check`, a write preview's check, gathering evidence and redaction take."""

import random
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
    yield _gathering(scratch)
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
            yield _counts(curator)


def _preview(curator: Curator) -> Row:
    took = seconds(lambda: curator.health().check(topics=["conventions/t0", "conventions/t1"]))
    return Row("Findings for a preview of two topics, 10,000 entries", f"{took * 1000:.0f} ms")


def _counts(curator: Curator) -> Row:
    curator.health().counts()
    took = seconds(lambda: curator.health().counts())
    return Row("Findings and due rules for `status`, 10,000 entries", f"{took * 1000:.0f} ms")


def _gathering(scratch: Path) -> Row:
    """Files of 120 lines, a fifth of which have changed since the rules were written."""
    root, lines = new_project(scratch, "verify"), rules(20_000)
    chosen = random.Random(0)

    def write(number: int) -> None:
        body = (
            f"def step{number}_{at}():\n    return {line!r}\n\n"
            for at, line in enumerate(chosen.sample(lines, 40))
        )
        (root / f"area{number % 50}").mkdir(exist_ok=True)
        (root / f"area{number % 50}/part{number}.py").write_text("".join(body))

    for number in range(5000):
        write(number)
    _commit(root)
    curator = Curator(root)
    texts = (
        f"{line} See `step{at * 15}_3` in part{at * 15}.py." for at, line in enumerate(lines[:300])
    )
    curator.store.apply([Add(text, "convention") for text in texts], "api")
    for number in range(0, 5000, 5):
        write(number)
    _commit(root)
    took = seconds(lambda: curator.job(curator.health().verifying(), "gemini"), runs=1)
    return Row(
        "Gather evidence for 300 rules in 5,000 files", f"{took:.1f} s", "≤ 10 s", took <= 10
    )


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

    texts = rules(size)
    for number, at in enumerate(range(0, size, CITING)):
        texts[at] += f" See `run_part{number % FILES}` in part{number % FILES}.py."
    texts[2::100] = [f"Remember: {text}" for text in texts[1::100]]
    curator = Curator(root)
    additions = [Add(text, "convention", f"t{at // TOPIC_SIZE}") for at, text in enumerate(texts)]
    curator.store.apply(additions, "api")
    for file in files[::10]:
        file.unlink()
    _commit(root)
    return curator


def _commit(root: Path) -> None:
    git = ["git", "-C", str(root), "-c", "user.name=Bench", "-c", "user.email=bench@example.com"]
    subprocess.run([*git, "add", "-A"], check=True)
    # Left to itself, git would go on packing in the background while the clock runs.
    subprocess.run([*git, "-c", "gc.auto=0", "commit", "-qm", "Change"], check=True)
