"""The one reader and the one writer of the user's own files.

A file is read as lines that turn back into the very same bytes, and written only if it is still
as it was read.
"""

import codecs
import os
import re
import stat
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from memcurator.errors import MemcuratorError
from memcurator.files import as_text, encoding_of, real, remove_leftovers, write_atomically

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_MARK = "\ufeff"


class TextFile:
    """`data` is None for a file that does not exist."""

    def __init__(self, path: Path, data: bytes | None, encoding: str = "") -> None:
        self.path, self.data = path, data
        self.encoding = encoding or encoding_of(data or b"")
        if self.encoding in ("utf-16", "utf-32"):  # as such, written in this machine's byte order
            self.encoding += "-le" if (data or b"").startswith(codecs.BOM_UTF16_LE) else "-be"

    @classmethod
    def read(cls, path: Path) -> "TextFile":
        return cls(path, _data(path))

    @cached_property
    def _decoded(self) -> str:
        return as_text(self.data or b"", self.encoding, str(self.path))

    @cached_property
    def lines(self) -> list[str]:
        """Each with its ending. A binary file is refused here."""
        return split_lines(self._decoded.removeprefix(_MARK))

    @property
    def text(self) -> str:
        """With plain line endings."""
        return self._decoded.removeprefix(_MARK).replace("\r\n", "\n").replace("\r", "\n")

    @cached_property
    def newline(self) -> str:
        first = _LINE.match(self._decoded)
        return ending(first[0] if first else "") or "\n"

    def holding(self, lines: Sequence[str]) -> "TextFile":
        """The same file with other lines. Only the last may lack an ending."""
        ended = [it if it.endswith(("\n", "\r")) else it + self.newline for it in lines[:-1]]
        return self.saying("".join([*ended, *lines[-1:]]))

    def saying(self, text: str) -> "TextFile":
        """The same file with other text, in its own encoding."""
        name = self.path.name
        if self._decoded.encode(self.encoding, "replace") != (self.data or b""):
            raise MemcuratorError(f"{name} has bytes that are not {self.encoding}; save it anew")
        marked = _MARK + text if self._decoded.startswith(_MARK) else text
        try:
            return TextFile(self.path, marked.encode(self.encoding), self.encoding)
        except UnicodeEncodeError as error:
            raise MemcuratorError(
                f"{name} is saved as {self.encoding}, which has no "
                f"{marked[error.start]!r}; save it as UTF-8 first"
            ) from error

    def removed(self) -> "TextFile":
        return TextFile(self.path, None)


class Rewrite(NamedTuple):
    """A file as it was read, and as it is to be. `name` is what the user calls it."""

    name: str
    before: TextFile
    after: TextFile
    new_folders: int = 0  # how many go with a file that is removed, if they are then empty
    private: bool = False  # whether a new file is for the user's eyes alone

    @property
    def is_current(self) -> bool:
        return _data(self.before.path) == self.before.data


def replacement(path: Path, text: str, sign: str, *, force: bool = False) -> Rewrite:
    """Of a whole file, which must be empty or begin as the pattern `sign` says that ours do."""
    before = TextFile.read(path)
    if not force and before.text.strip() and not re.match(sign, before.text):
        raise MemcuratorError(
            f"{path} holds something else; choose another name, or replace it with --force"
        )
    return Rewrite(str(path), before, TextFile(path, text.encode(), "utf-8"))


def check(rewrites: Sequence[Rewrite]) -> None:
    for rewrite in rewrites:
        if not rewrite.is_current:
            raise MemcuratorError(
                f"{rewrite.name} has changed since it was read, so nothing was written"
            )
        path = real(rewrite.before.path)
        nearest = next(each for each in (path, *path.parents) if os.path.exists(each))
        # Access alone would not do: it is never denied to root.
        if not os.access(nearest, os.W_OK) or not nearest.stat().st_mode & 0o222:
            name = rewrite.name if nearest == path else nearest
            raise MemcuratorError(f"{name} is read-only, so nothing was written")


def write(rewrites: Sequence[Rewrite]) -> list[Rewrite]:
    """All or nothing. Returns those that made a difference."""
    changed = [each for each in rewrites if each.before.data != each.after.data]
    check(changed)
    begun: list[Rewrite] = []
    try:
        # Files that gain go first, so that a crash cannot lose a rule on the move.
        for rewrite in sorted(changed, key=_shrinkage):
            check([rewrite] if begun else [])
            made = len(missing(rewrite.before.path)[1:])
            begun.append(Rewrite(rewrite.name, rewrite.after, rewrite.before, made))
            _save(rewrite)
    except BaseException as error:
        for reverse in reversed(begun):
            with suppress(OSError, MemcuratorError):
                _save(reverse)
        if not isinstance(error, OSError):
            raise
        raise MemcuratorError(
            f"cannot write {rewrite.name} ({error.strerror}), so nothing was written"
        ) from error
    return changed


def missing(path: Path) -> list[Path]:
    """The parts of a path that writing it would make: the file, then its folders."""
    return list(takewhile(lambda each: not os.path.exists(each), (real(path), *real(path).parents)))


def split_lines(text: str) -> list[str]:
    """Lines with their endings. Unlike `splitlines`, a form feed does not end one."""
    return _LINE.findall(text)


def bare(line: str) -> str:
    return line.rstrip("\r\n")


def ending(line: str) -> str:
    return line[len(bare(line)) :]


def _data(path: Path) -> bytes | None:
    try:
        if not stat.S_ISREG(path.stat().st_mode):  # reading a pipe might never end
            raise MemcuratorError(f"cannot read {path}: it is not a file")
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise MemcuratorError(f"cannot read {path}: {error.strerror}") from error


def _shrinkage(rewrite: Rewrite) -> int:
    return len(rewrite.before.data or b"") - len(rewrite.after.data or b"")


def _save(rewrite: Rewrite) -> None:
    path, data = real(rewrite.after.path), rewrite.after.data
    remove_leftovers(path)
    if data is None:
        path.unlink(missing_ok=True)
        with suppress(OSError):  # a folder that holds something stays
            for folder in path.parents[: rewrite.new_folders]:
                folder.rmdir()
    elif not path.exists():
        write_atomically(path, data, private=rewrite.private)
    elif _data(path) == data:
        return
    elif _can_be_replaced(path):
        write_atomically(path, data, private=False)
    else:
        with path.open("r+b") as file:
            file.write(data)
            file.truncate()
            os.fsync(file.fileno())


def _can_be_replaced(path: Path) -> bool:
    """A new file in its place would be parted from its other names, and belong to us."""
    found = path.stat()
    is_own = not hasattr(os, "geteuid") or found.st_uid == os.geteuid()
    return found.st_nlink == 1 and is_own and os.access(path.parent, os.W_OK)
