"""The structure of Markdown: which lines are code, and which are prose."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_MARKER = re.compile(r"[\s>]*(?:(?:#{1,6}|[-*+•]|\d{1,3}[.)])\s+)?(?:\[[ xX]\]\s+)?")
_MARKUP = re.compile(
    r"(?P<code>``.{1,400}?``|`[^`]{1,400}`)"
    r"|!?\[(?P<label>[^\[\]]{0,200})\]\([^()]{1,400}\)"
    r"|\*\*(?=[^\s/.*])(?P<bold>.{1,400}?)(?<=[^\s/*])\*\*"  # not the stars of src/**/*.py
)


class Fence(NamedTuple):
    """A fenced block of code."""

    lines: range  # counted from 0, the fences included
    closed: bool


@cache
def parser() -> "MarkdownIt":
    """CommonMark with tables, down to blocks: their text is left as it was written."""
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("table").disable("inline")


def fences(lines: Sequence[str]) -> list[Fence]:
    """The fenced blocks among these lines, which may keep their line ends."""
    if not any("```" in line or "~~~" in line for line in lines):
        return []  # the usual case, which need not load the parser
    text = "".join(line.replace("\r", "").replace("\n", "") + "\n" for line in lines)
    found = []
    for token in _fence_parser().parse(text):
        if token.type == "fence" and token.map:
            span = range(*token.map)
            closed = len(span) == token.content.count("\n") + 2
            found.append(Fence(span, closed))
    return found


def code_lines(lines: Sequence[str], *, unclosed: bool = True) -> set[int]:
    """The positions of fenced lines. With `unclosed=False`, a fence left open hides nothing."""
    return {at for fence in fences(lines) if unclosed or fence.closed for at in fence.lines}


def left_open(lines: Sequence[str]) -> str:
    """What would swallow a paragraph added after these lines, if anything."""
    code = code_lines([*lines, "", "more"])
    if len(lines) + 1 in code:
        return "a code fence"
    rest = "\n".join(line for at, line in enumerate(lines) if at not in code).rpartition("-->")[2]
    return "a comment (<!--)" if re.search(r"(?m)^ {0,3}<!--", rest) else ""


def prose_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each line that is neither blank nor fenced code, stripped, and where it starts."""
    lines = text.split("\n")
    code = code_lines(lines)
    offset = 0
    for at, line in enumerate(lines):
        if at not in code and line.strip():
            yield offset + len(line) - len(line.lstrip()), line.strip()
        offset += len(line) + 1


def prose(text: str) -> str:
    """The lines that are not fenced code, without their markup."""
    return "\n".join(without_markup(line) for _, line in prose_lines(text))


def marker(line: str) -> str:
    """What stands before a line's words: indent, quote mark, hashes, bullet, number, checkbox."""
    found = _MARKER.match(line)
    return found[0] if found else ""


def without_markup(line: str) -> str:
    """One line without its marker, bold or the targets of links. Code keeps its backticks."""
    return _MARKUP.sub(_shown, line.removeprefix(marker(line)))


def _shown(found: re.Match[str]) -> str:
    return found["code"] or _MARKUP.sub(_shown, found["label"] or found["bold"] or "")


@cache
def _fence_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # As HTML, a tag such as <rules> would make one opaque block of the fences inside it.
    return MarkdownIt("commonmark", {"html": False}).disable(["inline", "reference"])
