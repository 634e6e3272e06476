"""Find where the project's own instruction files or decision records already say something."""

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from memcurator.errors import MemcuratorError
from memcurator.matching import Matcher
from memcurator.model.memory import Entry
from memcurator.sharing.imports import discovery
from memcurator.sharing.imports.document import Document
from memcurator.sharing.imports.phrasing import word_count

MAX_BYTES = 1_000_000  # of all files together; instruction files come before deep records
MIN_WORDS = 3

_Stamps = tuple[tuple[Path, int, int], ...]


def already_stated(root: Path, texts: Sequence[str]) -> list[str]:
    """For each text, the `file:line` that states it, or an empty string."""
    if not texts:
        return []
    found = []
    for verdict in _matcher(root, _stamps(root)).match(texts):
        stated = (match.id for match in verdict.matches if match.relation == "duplicate")
        found.append(next(stated, ""))
    return found


def _stamps(root: Path) -> _Stamps:
    stamps, total = [], 0
    with suppress(MemcuratorError):  # a review opens whatever state Serena's settings are in
        for path in discovery.instruction_files(root, decisions=True):
            with suppress(OSError):
                status = os.stat(path)
                if total + status.st_size <= MAX_BYTES:
                    total += status.st_size
                    stamps.append((path, status.st_mtime_ns, status.st_size))
    return tuple(stamps)


@lru_cache(maxsize=1)
def _matcher(root: Path, stamps: _Stamps) -> Matcher:
    """Each statement, and each sentence of it, as an entry whose id is its place."""
    places: dict[str, str] = {}
    for path, *_ in stamps:
        with suppress(MemcuratorError):
            document = Document(path, root)
            for statement in document.outline.statements:
                for text in statement.claims:
                    if word_count(text) >= MIN_WORDS:
                        places.setdefault(text, f"{document.name}:{statement.line}")
    return Matcher([Entry(place, text, "convention", "", ()) for text, place in places.items()])
