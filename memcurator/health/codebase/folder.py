"""What a project outside git has lost. With no history, that is what an earlier check saw."""

import os
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from memcurator import clock
from memcurator.health.codebase.citations import Kind
from memcurator.health.codebase.definitions import PROSE, defined_by, is_foreign
from memcurator.health.codebase.losses import Loss, Paths
from memcurator.text import fingerprint

SECONDS = 6.0
_LARGEST_BYTES = 50_000_000
_INSTALLED = {
    "node_modules",
    "site-packages",
    "__pycache__",
    ".git",
    ".hg",
    ".svn",
    ".venv",
    ".cache",
}


def files_in(root: Path) -> Iterator[Path]:
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = sorted(set(subfolders) - _INSTALLED)
        yield from (Path(folder, name) for name in names)


class Folder:
    def __init__(self, root: Path, seen: dict[str, str], troubles: list[str]) -> None:
        """`seen` says when each thing was last seen. It and `troubles` are added to in place."""
        self._root, self._seen, self._troubles = root, seen, troubles
        self._deadline = time.monotonic() + SECONDS

    def lost(self, kind: Kind, names: set[str]) -> dict[str, Loss]:
        if not names or kind == "script":
            return {}
        if kind == "symbol":
            defined, used = self._symbols(names)
            return dict.fromkeys(self._missed(kind, names, defined) - used, Loss())
        paths = Paths(self._files())
        lost = self._missed(kind, names, set(filter(paths.ending_in, names)))
        return {name: Loss(moved_to=paths.only_namesake(name)) for name in lost}

    def _missed(self, kind: Kind, names: set[str], present: set[str]) -> set[str]:
        self._seen.update((fingerprint(kind, name), clock.today()) for name in present)
        absent = () if self._troubles else names - present
        return {name for name in absent if fingerprint(kind, name) in self._seen}

    def _symbols(self, names: set[str]) -> tuple[set[str], set[str]]:
        """Those that the project's own code defines, and those that anything but prose uses."""
        defined, used = set(), set()
        for file in self._files():
            with suppress(OSError):
                path = self._root / file
                if (
                    file.endswith(PROSE)
                    or not path.is_file()
                    or path.stat().st_size > _LARGEST_BYTES
                ):
                    continue
                code = path.read_bytes().replace(b"\0", b"").decode("latin-1")  # UTF-16 too
                used |= (held := names.intersection(re.findall(r"\w+", code, re.ASCII)))
                if held and not is_foreign(file):
                    defined |= held.intersection(map(defined_by, code.splitlines()))
        return defined, used

    def _files(self) -> Iterator[str]:
        for path in files_in(self._root):
            if time.monotonic() > self._deadline:
                self._troubles.append("the folder is too large to read in time")
                return
            yield path.relative_to(self._root).as_posix()
