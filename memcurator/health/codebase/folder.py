"""What a project outside git has lost. With no history, that is what an earlier check saw."""

import os
import re
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from memcurator import clock
from memcurator.health.codebase.citations import Kind
from memcurator.health.codebase.definitions import (
    FOREIGN_FOLDERS,
    MAX_FILE_BYTES,
    PROSE_SUFFIXES,
    defined_by,
)
from memcurator.health.codebase.losses import Loss, Paths
from memcurator.text import fingerprint

Item = TypeVar("Item")

_SKIPPED_FOLDERS = {*FOREIGN_FOLDERS, ".git", ".hg", ".svn", ".venv", ".cache"}
_WORD = re.compile(r"\w+", re.ASCII)


class Folder:
    def __init__(self, root: Path, seen: dict[str, str], seconds: float) -> None:
        """`seen` says when each thing was last seen, and is brought up to date in place."""
        self._root = root
        self._seen = seen
        self._deadline = time.monotonic() + seconds
        self.trouble = ""

    def lost(self, kind: Kind, names: set[str]) -> dict[str, Loss]:
        if not names or kind == "script":
            return {}
        return self._paths(names) if kind == "path" else self._symbols(names)

    def _paths(self, names: set[str]) -> dict[str, Loss]:
        paths = Paths(self._files)
        present = {name for name in names if paths.ending_in(name)}
        lost = self._compare("path", names, present)
        return {name: Loss(moved_to=paths.only_namesake(name)) for name in lost}

    def _symbols(self, names: set[str]) -> dict[str, Loss]:
        defined, mentioned = set(), set()
        for code in self._code():
            if held := names.intersection(_WORD.findall(code)):
                mentioned |= held
                defined |= held.intersection(map(defined_by, code.splitlines()))
        lost = self._compare("symbol", names, defined)
        return {name: Loss() for name in lost - mentioned}

    def _compare(self, kind: str, names: set[str], present: set[str]) -> set[str]:
        now = clock.today()
        self._seen.update((fingerprint(kind, name), now) for name in present)
        absent = () if self.trouble else names - present
        return {name for name in absent if fingerprint(kind, name) in self._seen}

    @cached_property
    def _files(self) -> list[str]:
        files = []
        for folder, subfolders, names in self._in_time(os.walk(self._root)):
            subfolders[:] = [name for name in subfolders if name not in _SKIPPED_FOLDERS]
            inside = Path(folder).relative_to(self._root)
            files += [(inside / name).as_posix() for name in names]
        return files

    def _code(self) -> Iterator[str]:
        for file in self._in_time(self._files):
            path = self._root / file
            with suppress(OSError):
                is_code = not file.endswith(PROSE_SUFFIXES) and path.is_file()
                if is_code and path.stat().st_size <= MAX_FILE_BYTES:
                    yield path.read_text(encoding="utf-8", errors="replace")

    def _in_time(self, items: Iterable[Item]) -> Iterator[Item]:
        for item in items:
            if time.monotonic() > self._deadline:
                self.trouble = "the folder is too large to read in time"
                return
            yield item
