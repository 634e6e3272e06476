"""What the agents' ways of loading have in common."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from memcurator.errors import MemcuratorError
from memcurator.files import read_text
from memcurator.git import Checkout
from memcurator.globs import covering
from memcurator.rulefiles import front_matter

LOADED, CUT, ON_DEMAND, HIDDEN = "loaded", "cut", "on-demand", "hidden"

FENCE = r"^[ \t]*(?P<fence>```+(?![^\n]*`)|~~~+).*?(?:\n[ \t]*(?P=fence)[`~]*[ \t]*$|\Z)"
_CODE = rf"(?ms){FENCE}|`[^`\n]*`|\n\n {{4}}[^\n]*"
_NOT_TEXT = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".pdf", ".zip")


class LoadedFile:
    """One file as one agent treats it.

    `text` is what reaches the model: at the start if `at_start`, else when the file is called
    for. A hidden file has none. `note` says why a file is not simply loaded.
    """

    def __init__(self, path: Path, state: str, text: str, note: str = "") -> None:
        self.path, self.state, self.text, self.note = path, state, text, note
        self.importer: LoadedFile | None = None  # the file whose `@` names this one
        self.lost = range(0)  # the lines, counted from 1, that a cut damages or drops
        self.scope: tuple[Path, Sequence[str]] | None = None  # a folder, and globs within it

    @property
    def at_start(self) -> bool:
        return self.state in (LOADED, CUT)

    def comes_with(self, path: Path) -> bool:
        """Whether the agent loads it on reading that file."""
        if self.state != ON_DEMAND or not self.scope or self.scope[0] not in path.parents:
            return False
        return bool(covering(self.scope[1], path.relative_to(self.scope[0]).as_posix()))

    def take_front_matter(self) -> front_matter.Fields:
        fields, body = front_matter.split(self.text)
        self.text = body.lstrip("\n") if fields else body
        return fields

    def limit_to(self, folder: Path, listed: Iterable[str], when: str = "when it reads") -> None:
        """Each listed value may be several globs, with commas between."""
        globs = [glob for value in listed for glob in front_matter.commas(value)]
        if globs and (globs != ["**"] or not self.at_start):
            self.state, self.scope = ON_DEMAND, (folder, globs)
            self.note = f"{when} {', '.join(globs)}"


class Gatherer:
    """Gathers one agent's files. Each is listed once, however many names lead to it."""

    def __init__(self, folder: Path, below: Iterable[Path], pending: Mapping[Path, str]) -> None:
        self.folder = Path(os.path.realpath(folder))
        self.root = Checkout(folder, past_home=True).root
        self.outside_in = [*reversed(self.folder.parents), self.folder]
        self.from_root = self.outside_in[self.outside_in.index(self.root) :]
        self.below = [each for each in below if self.folder in each.parents]
        self.files: list[LoadedFile] = []
        self._pending = {os.path.realpath(path): text for path, text in pending.items()}
        self._listed: dict[str, LoadedFile] = {}

    def has(self, path: Path | str) -> bool:
        if self._pending and os.path.realpath(path) in self._pending:
            return True
        return os.path.isfile(path)

    def existing(self, folder: Path, *names: str) -> list[Path]:
        # A hook asks this of every folder above its own, and a Path is slow to make.
        return [folder / name for name in names if self.has(os.path.join(folder, name))]

    def under(self, folder: Path, *suffixes: str) -> list[Path]:
        found = {Path(path) for path in self._pending if folder in Path(path).parents}
        walked = set()
        for inner, folders, names in os.walk(folder, followlinks=True):
            if (real := os.path.realpath(inner)) in walked:
                folders.clear()
            else:
                walked.add(real)
                found.update(Path(inner, name) for name in names)
        return sorted(path for path in found if path.name.endswith(suffixes))

    def add(self, path: Path, state: str = LOADED, note: str = "") -> LoadedFile | None:
        """The new entry, unless the file is missing, unreadable, hidden or listed already."""
        if not self.has(path):
            return None
        real = os.path.realpath(path)
        if earlier := self._listed.get(real):
            if earlier.at_start or state in (HIDDEN, earlier.state):
                return None
            self.files.remove(earlier)
        file = self._listed[real] = LoadedFile(path, state, "", note)
        self.files.append(file)
        if state != HIDDEN:
            try:
                file.text = self._pending[real] if real in self._pending else read_text(path)
            except MemcuratorError:
                hide(file, "cannot be read as text")
        return None if file.state == HIDDEN else file

    def first_of(self, paths: list[Path]) -> LoadedFile | None:
        """Of files that stand in for each other, the first loads and hides the rest."""
        file = self.add(paths[0]) if paths else None
        for path in paths[1:]:
            self.add(path, HIDDEN, f"{paths[0].name} is read instead")
        return file

    def data(self, file: LoadedFile) -> bytes:
        """The bytes that a limit counts, a Windows line ending as two."""
        if os.path.realpath(file.path) not in self._pending:
            with suppress(OSError):
                return file.path.read_bytes()
        return file.text.encode(errors="replace")

    def add_in(self, folder: Path, path: Path) -> LoadedFile | None:
        """A subfolder's file waits until the agent works there."""
        if self.folder not in folder.parents:
            return self.add(path)
        when = f"when it works in {folder.relative_to(self.folder).as_posix()}/"
        if file := self.add(path, ON_DEMAND, when):
            file.scope = folder, ["**"]
        return file

    def imports(self, file: LoadedFile, mention: str) -> Iterator[Path]:
        """The files that it names outside code. `mention` is a pattern with a group `name`."""
        for found in re.finditer(f"{_CODE}|{mention}", file.text) if "@" in file.text else ():
            if found["name"] and not found["name"].lower().endswith(_NOT_TEXT):
                name = os.path.expanduser(found["name"].replace("\\ ", " "))
                if self.has(path := Path(os.path.normpath(file.path.parent / name))):
                    yield path

    def follow(self, file: LoadedFile | None, mention: str, within: Path, hops: int = 5) -> None:
        """Add what a file imports, and what those import."""
        for path in self.imports(file, mention) if file and hops else ():
            if file and within in path.parents and (imported := self.add(path, file.state)):
                imported.importer, imported.scope = file, file.scope
                self.follow(imported, mention, within, hops - 1)


def hide(file: LoadedFile, why: str) -> None:
    file.state, file.text, file.note = HIDDEN, "", why


def cut(file: LoadedFile, kept: str, first_lost: int, limit: str) -> None:
    file.lost = range(first_lost, file.text.rstrip("\n").count("\n") + 2)
    file.state, file.text = CUT, kept
    file.note = f"stops at {limit}: line {file.lost.start:,} and all after it are lost"
