"""Changes to the user's rule files, as they are logged and as they are taken back.

The log keeps only the lines that changed, redacted, and short hashes of those around them. Where
that hides personal data, a private copy that hides only secrets is kept for undoing.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby, takewhile
from pathlib import Path

from memcurator.errors import MemcuratorError
from memcurator.files import real
from memcurator.language.markdown import marker
from memcurator.model.history import FileDelta, Hunk
from memcurator.model.memory import FORGOTTEN, Memory
from memcurator.redact import redact
from memcurator.text import clean, fingerprint
from memcurator.text_file import Rewrite, TextFile, bare, ending, missing, split_lines

CONTEXT = 4  # lines to either side

Hide = Callable[[str], str]

_BLANK, _EDGE = "-", "$"
# A mark, and the word before it, by which one hidden value is told from another.
_HIDDEN = re.compile(r"(\w*\W{0,4}?)(\[redacted [a-z ]+\])")


def delta_of(rewrite: Rewrite, memory: Memory, hide: Hide = redact) -> FileDelta:
    before, after = rewrite.before, rewrite.after
    old, new = _keepable(before, memory, hide), _keepable(after, memory, hide)
    marks = _marks(new)
    hunks = tuple(
        Hunk(
            line=first + 1,
            before="".join(old[start:end]),
            after="".join(new[first:last]),
            above=tuple(marks[max(first + 1 - CONTEXT, 0) : first + 1]),
            below=tuple(marks[last + 1 : last + 1 + CONTEXT]),
            exact=old[start:end] == before.lines[start:end],
        )
        for start, end, first, last in _differences(before.lines, after.lines)
    )
    path = real(before.path)
    code_page = "" if before.encoding.startswith("utf") else before.encoding
    created = len(missing(path))
    return FileDelta(_from_home(path), rewrite.name, hunks, after.newline, created, code_page)


class Reversal:
    """What takes some changes back in the files as they are now. `hide` made the deltas."""

    def __init__(self, deltas: Sequence[FileDelta], memory: Memory, hide: Hide) -> None:
        self.notes: list[str] = []
        self._values: dict[str, list[str]] = defaultdict(list)
        found = [self._located(delta, memory, hide) for delta in deltas]
        # A secret that was moved or reworded is in no copy, but is in the lines that now go.
        befores = (hunk.before for _, spans in found for hunk, _ in spans)
        wanted = Counter(mark[0] for before in befores for mark in _HIDDEN.finditer(before))
        self._values = {key: it for key, it in self._values.items() if len(it) == wanted[key]}
        rewrites = (self._rewrite(delta, *each) for delta, each in zip(deltas, found, strict=True))
        self.rewrites = [each for each in rewrites if each.before.data != each.after.data]

    def _located(
        self, delta: FileDelta, memory: Memory, hide: Hide
    ) -> tuple[TextFile, list[tuple[Hunk, slice]]]:
        now = TextFile.read(Path(delta.key).expanduser())
        if delta.code_page and ((now.data or b"").isascii() or not now.encoding.startswith("utf")):
            now = TextFile(now.path, now.data, delta.code_page)
        if now.data is None and delta.created:
            return now, []
        if now.data is None and any(hunk.above != (_EDGE,) or hunk.after for hunk in delta.hunks):
            raise MemcuratorError(f"{now.path} no longer exists, so nothing was undone")
        kept = _keepable(now, memory, hide)
        marks, spans = _marks(kept), list[tuple[Hunk, slice]]()
        for hunk in delta.hunks:
            if (span := _locate(hunk, marks, delta.name)) is None:
                self.notes.append(f"{delta.name}:{hunk.line} was already as it had been.")
                continue
            if spans and span.start < spans[-1][1].stop:
                raise _moved_on(hunk, delta.name)
            spans.append((hunk, span))
            for hidden, line in zip(kept[span], now.lines[span], strict=True):
                for key, value in _hidden_values(hidden, line):
                    self._values[key].append(value)
        return now, spans

    def _rewrite(self, delta: FileDelta, now: TextFile, spans: list[tuple[Hunk, slice]]) -> Rewrite:
        lines, at = [], 0
        for hunk, span in spans:
            text = _HIDDEN.sub(self._value, hunk.before)
            lines += now.lines[at : span.start]
            place = f"{delta.name}:{len(lines) + 1}"
            if FORGOTTEN in text:
                text = "".join(_without_forgotten(split_lines(text), now.lines[span]))
                self.notes.append(f"{place} held text that was forgotten, which was not put back.")
            if not hunk.exact and (_HIDDEN.search(text) or "~" in text):
                self.notes.append(f"{place} comes back with a mark for private data.")
            # Git may have changed every line ending of the file since.
            is_converted = delta.newline != now.newline
            lines += split_lines(re.sub(r"\r\n?|\n", now.newline, text) if is_converted else text)
            at = span.stop
        lines += now.lines[at:]
        if delta.created and not lines:
            return Rewrite(delta.name, now, now.removed(), delta.created - 1)
        return Rewrite(delta.name, now, now.holding(lines))

    def _value(self, mark: re.Match[str]) -> str:
        values = self._values.get(mark[0])
        return mark[1] + values.pop(0) if values else mark[0]


def without_secrets(lines: Sequence[str], hide: Hide = redact) -> list[str]:
    """Line for line, though judged as a whole. A line that holds nothing private is untouched."""
    plain = [clean(bare(line)).replace("\n", " ") for line in lines]
    hidden = hide("\n".join(plain)).split("\n") if lines else []
    if len(hidden) != len(plain):
        hidden = list(_realigned(plain, hidden))
    return [
        line if before == after else after + ending(line)
        for line, before, after in zip(lines, plain, hidden, strict=True)
    ]


def _without_forgotten(earlier: list[str], present: list[str]) -> Iterator[str]:
    """A reworded line stays as it is. A deleted one stays out, with what was indented under it."""
    if len(earlier) == len(present):
        yield from (
            new if FORGOTTEN in it else it for it, new in zip(earlier, present, strict=True)
        )
        return
    depth = None
    for line in earlier:
        indent = len(line) - len(line.lstrip(" \t"))
        if depth is None or indent <= depth:
            depth = indent if FORGOTTEN in line else None
            yield from [line] if depth is None else []


def _hidden_values(hidden: str, line: str) -> Iterable[tuple[str, str]]:
    pattern = "(.+?)".join(map(re.escape, re.split(r"\[redacted [a-z ]+\]", hidden)))
    found = re.fullmatch(pattern, line)
    keys = (mark[0] for mark in _HIDDEN.finditer(hidden))
    return zip(keys, found.groups() if found else (), strict=False)


def _realigned(plain: list[str], hidden: list[str]) -> Iterable[str]:
    """A private key's many lines become one mark; blank lines then stand for the rest."""
    from difflib import SequenceMatcher

    for _, start, end, first, last in SequenceMatcher(None, plain, hidden).get_opcodes():
        yield from [*hidden[first:last], *[""] * (end - start)][: end - start]


def _differences(old: list[str], new: list[str]) -> Iterator[tuple[int, int, int, int]]:
    """The fewest lines that turn one into the other, with neighbouring ones taken together."""
    from rapidfuzz.distance import Indel

    for same, run in groupby(Indel.opcodes(old, new), lambda step: step.tag == "equal"):
        steps = list(run)
        if not same:
            yield steps[0].src_start, steps[-1].src_end, steps[0].dest_start, steps[-1].dest_end


def _keepable(file: TextFile, memory: Memory, hide: Hide) -> list[str]:
    lines = without_secrets(file.lines, hide)
    # What was forgotten is known in its redacted form.
    for at, line in enumerate(without_secrets(file.lines) if memory.forgotten else ()):
        cleared = marker(line) + memory.without_forgotten(line.removeprefix(marker(line)))
        if cleared != line:
            lines[at] = cleared
    return lines


def _marks(lines: Sequence[str]) -> list[str]:
    """A short hash for each line, between two that stand for the file's edges."""
    return [_EDGE, *(fingerprint(bare(it))[:8] if it.strip() else _BLANK for it in lines), _EDGE]


def _locate(hunk: Hunk, marks: list[str], name: str) -> slice | None:
    """Where the hunk's lines are now, or None if the earlier ones are back in their place."""
    after, before = split_lines(hunk.after), split_lines(hunk.before)
    score, places = _best_places(hunk, after, marks)
    if _best_places(hunk, before, marks)[0] > score:
        return None
    if hunk.line - 1 in places:
        places = [hunk.line - 1]
    elif not after and not {*[it for it in hunk.above if it != _BLANK][-1:]} <= {*marks}:
        places = []  # the line above is gone, and may have been their "Never:"
    if len(places) != 1:
        raise _moved_on(hunk, name)
    return slice(places[0], places[0] + len(after))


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


def _moved_on(hunk: Hunk, name: str) -> MemcuratorError:
    return MemcuratorError(
        f"{name} has changed around line {hunk.line} since, so nothing was undone; "
        "the app's History shows the lines, to put back by hand"
    )


def _from_home(path: Path) -> str:
    home = real(Path.home())
    return f"~/{path.relative_to(home).as_posix()}" if home in path.parents else str(path)
