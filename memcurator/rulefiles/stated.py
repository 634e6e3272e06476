"""Find where a file that agents load, or a decision record, already says something."""

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from memcurator.errors import MemcuratorError
from memcurator.matching import Statements
from memcurator.rulefiles import discovery
from memcurator.rulefiles.project import RuleFiles

MAX_BYTES = 1_000_000  # of all files together; what agents load comes before deep records

_Stamps = tuple[tuple[Path, int, int], ...]


def already_stated(root: Path, texts: Sequence[str]) -> list[str]:
    """For each text, the `file:line` that states it, or an empty string."""
    if not texts:
        return []
    statements, places = _statements(root, _stamps(root))
    return ["" if at is None else places[at] for at in map(statements.find, texts)]


def _stamps(root: Path) -> _Stamps:
    paths, stamps, total = RuleFiles(root).paths, [], 0
    with suppress(MemcuratorError):  # a review opens whatever state Serena's settings are in
        paths += discovery.instruction_files(root, decisions=True)
    for path in dict.fromkeys(paths):
        with suppress(OSError):
            if total + (status := os.stat(path)).st_size <= MAX_BYTES:
                total += status.st_size
                stamps.append((path, status.st_mtime_ns, status.st_size))
    return tuple(stamps)


@lru_cache(maxsize=1)
def _statements(root: Path, stamps: _Stamps) -> tuple[Statements, list[str]]:
    """And the place of each."""
    files, places = RuleFiles(root), dict[str, str]()
    for file in files.readable(path for path, *_ in stamps):
        for line in files.lines_in(file):
            for claim in line.claims:
                places.setdefault(claim, f"{file.citation}:{line.line}")
    return Statements(list(places)), list(places.values())
