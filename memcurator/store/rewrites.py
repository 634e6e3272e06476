"""Changes to the user's rule files, made and undone together with those to the store.

The log keeps only the lines that changed, redacted, and short hashes of those around them.
"""

from collections.abc import Iterable, Iterator, Sequence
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

_BLANK, _EDGE = "-", "$"


def delta_of(rewrite: Rewrite, memory: Memory) -> FileDelta:
    before, after = rewrite.before, rewrite.after
    old, new = _keepable(before, memory), _keepable(after, memory)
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


def reverse(delta: FileDelta, memory: Memory) -> tuple[Rewrite, list[str]]:
    """What takes a change back in the file as it is now, and what the user should be told."""
    now = TextFile.read(Path(delta.key).expanduser())
    if delta.code_page and ((now.data or b"").isascii() or not now.encoding.startswith("utf")):
        now = TextFile(now.path, now.data, delta.code_page)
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
        return Rewrite(delta.name, now, now.removed(), delta.created - 1), notes
    return Rewrite(delta.name, now, now.holding(lines)), notes[::-1]


def without_secrets(lines: Sequence[str]) -> list[str]:
    """Line for line, though judged as a whole. A line that holds nothing private is untouched."""
    plain = [clean(bare(line)).replace("\n", " ") for line in lines]
    hidden = redact("\n".join(plain)).split("\n") if lines else []
    if len(hidden) != len(plain):
        hidden = list(_realigned(plain, hidden))
    return [
        line if before == after else after + ending(line)
        for line, before, after in zip(lines, plain, hidden, strict=True)
    ]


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
    home = real(Path.home())
    return f"~/{path.relative_to(home).as_posix()}" if home in path.parents else str(path)
