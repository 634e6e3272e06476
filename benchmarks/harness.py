"""Timers, a scratch environment and generated rules, shared by the benchmarks."""

import random
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

COMMAND = str(Path(sys.executable).with_name("memcurator"))

_FRAMES = (
    "Always run {} {} before you {} the {} {}",
    "Never {} the {} {} without a {} {}",
    "The {} {} fails when {} is {} by the {}",
    "Use {} instead of {} for {} {} in the {} module",
    "{} {} must stay {} because {} relies on {}",
    "Keep {} and {} in `src/{}/{}.py`, not in {}",
)
_SYLLABLES = [consonant + vowel for consonant in "bcdfghklmnprstvz" for vowel in "aeiou"]


class Row(NamedTuple):
    work: str
    measured: str
    target: str = ""
    met: bool | None = None  # None where there is no target


def seconds(work: Callable[[], object], runs: int = 5) -> float:
    """The median wall time of several runs."""
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def process_seconds(command: Sequence[object], cwd: Path, stdin: str = "", runs: int = 11) -> float:
    def run() -> None:
        words = list(map(str, command))
        subprocess.run(words, input=stdin.encode(), cwd=cwd, capture_output=True, check=True)

    run()  # fills the file cache and writes byte code
    return seconds(run, runs)


def bare_python(cwd: Path) -> float:
    return process_seconds([sys.executable, "-c", "pass"], cwd, runs=21)


def path_without_agents(scratch: Path) -> str:
    """A PATH that holds only git, since memcurator runs the agents that it finds there."""
    folder = scratch / "programs"
    folder.mkdir()
    for program in filter(None, map(shutil.which, ("git", "sh"))):
        (folder / Path(program).name).symlink_to(program)
    return str(folder)


def new_project(scratch: Path, name: str) -> Path:
    folder = scratch / name
    subprocess.run(["git", "init", "-q", folder], check=True)
    return folder


@cache
def _language() -> tuple[list[str], list[float]]:
    words = random.Random(0)
    vocabulary = ["".join(words.choices(_SYLLABLES, k=words.randint(2, 4))) for _ in range(20_000)]
    weights = list(accumulate(1 / (rank + 20) for rank in range(len(vocabulary))))
    return vocabulary, weights


def rules(count: int, seed: int = 0) -> list[str]:
    """Distinct one-line rules whose words are as unevenly common as real ones."""
    vocabulary, weights = _language()
    chance = random.Random(seed)
    found: dict[str, None] = {}
    while len(found) < count:
        picked = chance.choices(vocabulary, cum_weights=weights, k=10)
        found[f"{chance.choice(_FRAMES).format(*picked)}, so {' '.join(picked[5:])}."] = None
    return list(found)
