"""Changes to the user's rule files, made and undone together with those to the store.

The log keeps only the lines that changed, redacted, and short hashes of those around them.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby, takewhile
from pathlib import Path
from typing import NamedTuple

from memcurator.errors import MemcuratorError
from memcurator.language.markdown import marker
from memcurator.model.history import FileDelta, Hunk
from memcurator.model.memory import FORGOTTEN, Memory
from memcurator.store.text_file import TextFile, bare, ending, split_lines, without_secrets
from memcurator.text import fingerprint

CONTEXT = 4  # lines to either side

_BLANK, _EDGE = "-", "$"


class Rewrite(NamedTuple):
    """A file as it was read, and as it is to be. `name` is what the user calls it."""

    name: str
    before: TextFile
    after: TextFile
    new_folders: int = 0  # how many go with a file that is removed, if they are then empty

    @property
    def is_current(self) -> bool:
        return TextFile.read(self.before.path).data == self.before.data

    def delta(self, memory: Memory) -> FileDelta:
        old, new = _keepable(self.before, memory), _keepable(self.after, memory)
        marks = _marks(new)
        hunks = tuple(
            Hunk(
                line=first + 1,
                before="".join(old[start:end]),
                after="".join(new[first:last]),
                above=tuple(marks[max(first + 1 - CONTEXT, 0) : first + 1]),
                below=tuple(marks[last + 1 : last + 1 + CONTEXT]),
                exact=old[start:end] == self.before.lines[start:end],
            )
            for start, end, first, last in _differences(self.before.lines, self.after.lines)
        )
        path = Path(os.path.realpath(self.before.path))
        missing = takewhile(lambda each: not each.exists(), (path, *path.parents))
        return FileDelta(_from_home(path), self.name, hunks, self.after.newline, len(list(missing)))


class FileChanged(MemcuratorError):
    """A file is no longer as it was read."""


def check(rewrites: Sequence[Rewrite]) -> None:
    for rewrite in rewrites:
        name, before = rewrite.name, rewrite.before
        if not rewrite.is_current:
            raise FileChanged(f"{name} has changed since it was read, so nothing was written")
        if before.data is not None and not os.access(before.path, os.W_OK):
            raise MemcuratorError(f"{name} is read-only, so nothing was written")


def write(rewrites: Sequence[Rewrite]) -> None:
    """All or nothing. Files that gain go first, so that a crash cannot lose a rule on the move."""
    done: list[Rewrite] = []
    for rewrite in sorted(rewrites, key=lambda it: len(it.before.lines) - len(it.after.lines)):
        try:
            rewrite.after.save()
        except OSError as error:
            for earlier in done:
                with suppress(OSError):
                    earlier.before.save()
            raise MemcuratorError(
                f"cannot write {rewrite.name} ({error.strerror}), so nothing was written"
            ) from error
        done.append(rewrite)
    for rewrite in done:
        with suppress(OSError):
            for folder in rewrite.after.path.parents[: rewrite.new_folders]:
                folder.rmdir()


def reverse(delta: FileDelta, memory: Memory) -> tuple[Rewrite, list[str]]:
    """What takes a change back in the file as it is now, and what the user should be told."""
    now = TextFile.read(Path(delta.key).expanduser())
    if now.data is None and delta.created:
        return Rewrite(delta.name, now, now), []
    if now.data is None and any(hunk.above != (_EDGE,) or hunk.after for hunk in delta.hunks):
        raise MemcuratorError(f"{now.path} no longer exists, so nothing was undone")
    lines, marks, notes = list(now.lines), _marks(_keepable(now, memory)), []
    limit = len(lines)
    for hunk in reversed(delta.hunks):
        if (span := _locate(hunk, marks, delta.name)) is None:
            notes.append(f"{delta.name}:{hunk.line} was already as it had been.")
            continue
        if span.stop > limit:
            raise _moved_on(hunk, delta.name)
        lines[span.start : span.stop], limit = _restored(hunk, delta, now), span.start
        if not hunk.exact or FORGOTTEN in hunk.before:
            notes.append(f"{delta.name}:{span.start + 1} comes back with a mark for private data.")
    if delta.created and not lines:
        return Rewrite(delta.name, now, TextFile(now.path, None), delta.created - 1), notes
    return Rewrite(delta.name, now, now.holding(lines)), notes[::-1]


def _differences(old: list[str], new: list[str]) -> Iterator[tuple[int, int, int, int]]:
    """The fewest lines that turn one into the other, with neighbouring ones taken together."""
    from rapidfuzz.distance import Indel

    for same, run in groupby(Indel.opcodes(old, new), lambda step: step.tag == "equal"):
        steps = list(run)
        if not same:
            yield steps[0].src_start, steps[-1].src_end, steps[0].dest_start, steps[-1].dest_end


def _keepable(file: TextFile, memory: Memory) -> list[str]:
    lines = without_secrets(file.lines)
    if not memory.forgotten:
        return lines
    return [marker(it) + memory.without_forgotten(it.removeprefix(marker(it))) for it in lines]


def _marks(lines: Sequence[str]) -> list[str]:
    """A short hash for each line, between two that stand for the file's edges."""
    return [_EDGE, *(fingerprint(bare(it))[:8] if it.strip() else _BLANK for it in lines), _EDGE]


def _locate(hunk: Hunk, marks: list[str], name: str) -> range | None:
    """Where the hunk's lines are now, or None if the earlier ones are back in their place."""
    after, before = split_lines(hunk.after), split_lines(hunk.before)
    score, places = _best_places(hunk, after, marks)
    if _best_places(hunk, before, marks)[0] > score:
        return None
    if hunk.line - 1 in places:
        places = [hunk.line - 1]
    if len(places) != 1:
        raise _moved_on(hunk, name)
    return range(places[0], places[0] + len(after))


def _best_places(hunk: Hunk, lines: list[str], marks: list[str]) -> tuple[int, list[int]]:
    """Where these lines stand among the most of the hunk's neighbours, and among how many."""
    wanted = _marks(lines)[1:-1]
    scores: dict[int, list[int]] = {}
    for at in range(1, len(marks) - len(wanted)):
        if marks[at : at + len(wanted)] == wanted:
            above = _shared(hunk.above[::-1], marks[max(at - CONTEXT, 0) : at][::-1])
            below = _shared(hunk.below, marks[at + len(wanted) : at + len(wanted) + CONTEXT])
            if set(above + wanted + below) - {_BLANK}:
                scores.setdefault(len(above + below), []).append(at - 1)
    return max(scores.items(), default=(-1, []))


def _shared(ours: Sequence[str], theirs: Sequence[str]) -> list[str]:
    same = takewhile(lambda pair: pair[0] == pair[1], zip(ours, theirs, strict=False))
    return [mark for mark, _ in same]


def _restored(hunk: Hunk, delta: FileDelta, now: TextFile) -> list[str]:
    """Git may have changed every line ending of the file since."""
    lines = split_lines(hunk.before)
    if delta.newline == now.newline:
        return lines
    return [bare(line) + now.newline if ending(line) else line for line in lines]


def _moved_on(hunk: Hunk, name: str) -> MemcuratorError:
    return MemcuratorError(
        f"{name} has changed around line {hunk.line} since, so nothing was undone; "
        "the app's History shows the lines, to put back by hand"
    )


def _from_home(path: Path) -> str:
    home = Path(os.path.realpath(Path.home()))
    return f"~/{path.relative_to(home).as_posix()}" if home in path.parents else str(path)
