"""Find where a file that agents load, or a decision record, already says something."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from memcurator.errors import MemcuratorError
from memcurator.files import real
from memcurator.matching import Statements
from memcurator.rulefiles import discovery
from memcurator.rulefiles.loading import HIDDEN, LABELS, loaded_files
from memcurator.sharing.imports.document import Document

MAX_BYTES = 1_000_000  # of all files together; what agents load comes before deep records

_Stamps = tuple[tuple[Path, int, int], ...]


def already_stated(root: Path, texts: Sequence[str]) -> list[str]:
    """For each text, the `file:line` that states it, or an empty string."""
    if not texts:
        return []
    statements, places = _statements(root, _stamps(root))
    found = map(statements.find, texts)
    return ["" if position is None else places[position] for position in found]


def rule_files(root: Path) -> Iterator[Path]:
    """All that agents load here, then the project's other rule files. One may come twice."""
    for agent in LABELS:
        yield from (file.path for file in loaded_files(agent, root) if file.state != HIDDEN)
    with suppress(MemcuratorError):  # a review opens whatever state Serena's settings are in
        yield from discovery.instruction_files(root, decisions=True)


def _stamps(root: Path) -> _Stamps:
    stamps, total = {}, 0
    for path in rule_files(root):
        with suppress(OSError):
            status = os.stat(path)
            if real(path) not in stamps and total + status.st_size <= MAX_BYTES:
                total += status.st_size
                stamps[real(path)] = path, status.st_mtime_ns, status.st_size
    return tuple(stamps.values())


@lru_cache(maxsize=1)
def _statements(root: Path, stamps: _Stamps) -> tuple[Statements, list[str]]:
    """And the place of each. They are read as `import` reads them, under their headings."""
    places: dict[str, str] = {}
    for path, *_ in stamps:
        with suppress(MemcuratorError):
            document = Document(path, root)
            name = _name(path, root) or document.name
            for statement in document.outline.statements + document.outline.passed_over:
                for text in statement.claims:
                    places.setdefault(text, f"{name}:{statement.line}")
    return Statements(list(places)), list(places.values())


def _name(path: Path, root: Path) -> str:
    """For one of the user's own files, whose bare name would pass for the project's."""
    if root in path.parents or Path.home() not in path.parents or path.parent.name == "memory":
        return ""
    return f"~/{path.relative_to(Path.home()).as_posix()}"
