"""Importing many rules, and writing while exports are kept up to date."""

import subprocess
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from benchmarks.harness import COMMAND, Row, new_project, rules, seconds
from memcurator.curator import Curator
from memcurator.model.changes import Add
from memcurator.sharing.exporting import export

SIZE = 10_000


def measure(scratch: Path, full: bool) -> Iterator[Row]:
    texts, numbers = rules(2 * SIZE), count()
    entries = [Add(text, "convention", f"s-{at // 50}") for at, text in enumerate(texts[:SIZE])]
    for target in ("markdown", "agents-md"):
        folder = new_project(scratch, target)
        curator = Curator(folder, auto_export=[target])
        curator.store.apply(entries, "cli")
        export(curator.places(), target)

        def write(curator: Curator = curator) -> None:
            curator.store.apply([Add(f"Rule {next(numbers)}", "pitfall")], "app")

        taken = seconds(write, runs=9)
        work = f"One write with `auto_export` to {target}, {SIZE:,} entries"
        yield Row(work, f"{taken * 1000:.0f} ms", "250 ms", taken <= 0.25)

    folder = new_project(scratch, "importing")
    Curator(folder).store.apply(entries, "cli")
    (folder / "rules.md").write_text("".join(f"- {text}\n" for text in texts[SIZE:]))
    command = [COMMAND, "import", "rules.md", "--approve"]
    taken = seconds(lambda: subprocess.run(command, cwd=folder, capture_output=True, check=True), 1)
    yield Row(
        f"Importing {SIZE:,} rules into {SIZE:,} entries", f"{taken:.1f} s", "6 s", taken <= 6
    )
