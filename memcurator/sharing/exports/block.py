"""One marked block in a file that is otherwise the user's. Every byte outside it is kept."""

import codecs
import re
from pathlib import Path
from typing import Literal

from memcurator.errors import MemcuratorError
from memcurator.files import encoding_of

BEGIN = "<!-- memcurator:begin (after editing this block, run `memcurator import`) -->"
END = "<!-- memcurator:end -->"

Side = Literal["ours", "base", "theirs"]

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_NEWLINE = re.compile(r"\r\n?|\n")
_MARKER = re.compile(r"\s*<!--\s*memcurator:(begin|end)\b[^<>]*-->\s*")
_FENCE = re.compile(r" {0,3}(`{3,}(?!.*`)|~{3,})")
_CONFLICT = re.compile(r"(<{7}|\|{7}|>{7})(?:\s|$)|(={7})\s*$")
_SIDE_AFTER: dict[str, Side | None] = {"<": "ours", "|": "base", "=": "theirs", ">": None}
_MARKED_ENCODINGS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


def split_lines(text: str) -> list[str]:
    """Lines with their endings. Unlike `splitlines`, a form feed does not end one."""
    return _LINE.findall(text)


def find(lines: list[str], path: Path) -> range | None:
    """The positions of the block's lines, its markers included."""
    markers = _markers(lines)
    if not markers:
        return None
    if list(markers.values()) != ["begin", "end"]:
        found = ", ".join(f"{kind} on line {at + 1}" for at, kind in list(markers.items())[:4])
        raise MemcuratorError(
            f"{path} has damaged memcurator markers ({found}); "
            "leave one begin marker and one end marker after it, or remove the block"
        )
    return range(min(markers), max(markers) + 1)


def side(lines: list[str], wanted: Side) -> list[str]:
    """One side of the git conflicts that touch the block. Other lines become empty strings."""
    chosen = list(lines)
    for hunk in _hunks(lines):
        for position, owner in hunk.items():
            if owner != wanted:
                chosen[position] = ""
    return chosen


def outside(lines: list[str], path: Path) -> list[str]:
    """The user's own lines, in their positions."""
    block = find(lines, path) or range(0)
    return ["" if position in block else line for position, line in enumerate(lines)]


class UserFile:
    """A file's lines, which can be turned back into the very same bytes."""

    def __init__(self, data: bytes, path: Path) -> None:
        marked = (each for each in _MARKED_ENCODINGS if data.startswith(each[0]))
        self._mark, self.encoding = next(marked, (b"", encoding_of(data)))
        self._errors = "surrogateescape" if self.encoding == "utf-8" else "surrogatepass"
        try:
            text = data[len(self._mark) :].decode(self.encoding, self._errors)
        except UnicodeDecodeError as error:
            raise MemcuratorError(f"{path} is damaged {self.encoding}; save it as UTF-8") from error
        if "\0" in text:
            raise MemcuratorError(f"{path} is a binary file, not text")
        first = _NEWLINE.search(text)
        self._newline = first[0] if first else "\n"
        self._path = path
        self.lines = split_lines(text)

    def drop_conflicts(self) -> None:
        """Those within the block go, since it is rewritten. Any that reach out are the user's."""
        ours, theirs = side(self.lines, "ours"), side(self.lines, "theirs")
        if "".join(outside(ours, self._path)) != "".join(outside(theirs, self._path)):
            raise MemcuratorError(
                f"{self._path} has a git conflict that reaches outside the memcurator block; "
                "resolve it first"
            )
        self.lines = [line for line in ours if line]

    def put(self, body: list[str] | None) -> None:
        """Replace the block, add it at the end, or with None remove it."""
        block = find(self.lines, self._path)
        if block is None and body is None:
            return
        if block is None:
            self._make_room()
            block = range(len(self.lines), len(self.lines))
        new = [] if body is None else [BEGIN, "", *body, *([""] if body else []), END]
        ending = _NEWLINE.search(self.lines[block.start]) if block else None
        newline = ending[0] if ending else self._newline
        new = [line + newline for line in new]
        if block and new:
            last = self.lines[block[-1]]
            new[-1] = END + last[len(last.rstrip()) :]
        self.lines[block.start : block.stop] = new

    def encode(self) -> bytes:
        return self._mark + "".join(self.lines).encode(self.encoding, self._errors)

    def _make_room(self) -> None:
        if self.lines and not self.lines[-1].endswith(("\n", "\r")):
            self.lines[-1] += self._newline
        if self.lines and self.lines[-1].strip():
            self.lines.append(self._newline)


def _markers(lines: list[str]) -> dict[int, str]:
    """Markers by position. One that is shown in a code block is only an example."""
    markers: dict[int, str] = {}
    shown: dict[int, str] = {}
    fence, inside = "", False
    for position, line in enumerate(lines):
        if line.startswith("- "):  # most lines of a long block
            continue
        if marker := _MARKER.fullmatch(line):
            (shown if fence else markers)[position] = marker[1]
            inside = not fence and marker[1] == "begin"
        elif not inside and (found := _FENCE.match(line)):
            if not fence:
                fence = found[1]
            elif found[1].startswith(fence) and not line[found.end() :].strip():
                fence, shown = "", {}
    return markers | shown  # a fence that is never closed hides nothing


def _hunks(lines: list[str]) -> list[dict[int, Side | None]]:
    """For each conflict that touches the block, whose each line is; None for git's own marks."""
    if not any(line.startswith("<<<<<<<") for line in lines):
        return []
    markers = _markers(lines)
    hunks = []
    hunk: dict[int, Side | None] = {}
    owner: Side | None = None
    for position, line in enumerate(lines if markers else ()):
        found = _CONFLICT.match(line)
        if found and bool(hunk) != line.startswith("<"):
            hunk[position], owner = None, _SIDE_AFTER[line[0]]
            if owner is None:
                hunks.append(hunk)
                hunk = {}
        elif hunk:
            hunk[position] = owner
    return [hunk for hunk in hunks if min(hunk) < max(markers) and max(hunk) > min(markers)]
