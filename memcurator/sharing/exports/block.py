"""One marked block in a file that is otherwise the user's. Every byte outside it is kept."""

import re
from itertools import pairwise
from pathlib import Path
from typing import Literal

from memcurator.errors import MemcuratorError
from memcurator.language.markdown import code_lines, left_open
from memcurator.text_file import ending

BEGIN = "<!-- memcurator:begin (after editing this block, run `memcurator import`) -->"
# Only under this marker does a line without triggers or files say that its entry has none.
# Earlier releases drop both, and write the plain one.
BEGIN_IN_FULL = BEGIN.replace("(", "(with triggers and files; ")
END = "<!-- memcurator:end -->"

Side = Literal["ours", "base", "theirs"]

_MARKER = re.compile(r"\s*<!--\s*memcurator:(begin|end)\b[^<>]*-->\s*")
_CONFLICT = re.compile(r"(<{7}|\|{7}|>{7})(?:\s|$)|(={7})\s*$")
_SIDE_AFTER: dict[str, Side | None] = {"<": "ours", "|": "base", "=": "theirs", ">": None}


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


def is_in_full(marker: str) -> bool:
    return marker.strip() == BEGIN_IN_FULL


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
    return [*lines[: block.start], *[""] * len(block), *lines[block.stop :]]


def without_conflicts(lines: list[str], path: Path) -> list[str]:
    """Those within the block go, since it is rewritten. Any that reach out are the user's."""
    ours = side(lines, "ours")
    if ours == lines:
        return ours
    if "".join(outside(ours, path)) != "".join(outside(side(lines, "theirs"), path)):
        raise MemcuratorError(
            f"{path} has a git conflict that reaches outside the memcurator block; resolve it first"
        )
    return [line for line in ours if line]


def put(lines: list[str], body: list[str] | None, path: Path, newline: str) -> list[str]:
    """With the block replaced, added at the end, or for a body of None removed."""
    block = find(lines, path) or range(len(lines), len(lines))
    above, below = lines[: block.start], lines[block.stop :]
    if body is None:
        return above + below
    if opened := left_open(above):
        raise MemcuratorError(
            f"{path} has {opened} that is never closed, and the block would be part of it"
        )
    last = newline
    if block:
        newline, last = ending(lines[block.start]), lines[block[-1]].partition("-->")[2]
    elif above:
        above[-1] += "" if ending(above[-1]) else newline
        above += [newline] if above[-1].strip() else []
    text = newline.join(["", *body, *([""] if body else [])])
    in_full = (block and is_in_full(lines[block.start])) or re.search(r"; (when|files): \[", text)
    marker = BEGIN_IN_FULL if in_full else BEGIN
    return [*above, marker + newline + text + newline, END + last, *below]


def _markers(lines: list[str]) -> dict[int, str]:
    """Markers by position. One that is shown in a code block is only an example."""
    matches = ((at, _MARKER.fullmatch(it)) for at, it in enumerate(lines) if "memcurator:" in it)
    markers = {at: found[1] for at, found in matches if found}
    own = list(lines)  # what was typed into a block must not hide its end
    for first, second in pairwise(markers):
        if (markers[first], markers[second]) == ("begin", "end"):
            own[first + 1 : second] = [""] * (second - first - 1)
    shown = code_lines(own, unclosed=False) if markers else ()
    return {at: kind for at, kind in markers.items() if at not in shown}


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
