"""Cut a turn's prose into sentences, leaving out code, tables, logs and quoted text."""

import re
from collections.abc import Iterator

from msgspec import Struct

MAX_SENTENCE = 600  # anything longer is data, or too tangled to store
_HEADING_WORDS = 6
_HEADING_LENGTH = 80

_MARKER = re.compile(r"(?:#{1,6}|[-*+•]|\d{1,2}[.)])\s+(?:\[[ xX]\]\s+)?")
# Code spans and abbreviations come first, so that a full stop inside one is passed over.
_BREAK = re.compile(
    r"(?=[`.!?,。！？؟])(?:`[^`]{0,200}`|\.\.\.|(?:(?<=e\.g|i\.e|etc|z\.B)|(?<=\bvs|\bcf))\."
    r"|(?P<end>[.!?][*_\"”)]{0,3}(?=\s)|[。！？؟]"
    r"|,(?= (?:so|and) (?:I['’](?:m|ll)|let me) )))"  # a finding, and then the agent's next step
)
_LINK_TARGET = re.compile(r"\]\([^()\s]{1,300}\)")
_LOG_LINE = re.compile(
    r"[$>|⎿│├└╭╰─✓✗✔✘❯{}<]|//|at \S+ \(|File \"|\[?\d{2,4}[-/:]\d\d|\S+:\d+:"
    r"|(?:\w*Error|error|warning|fatal|panic)[:\[]|\[?(?:ERROR|WARN|INFO|DEBUG|FAIL|npm ERR)"
)


class Span(Struct, frozen=True):
    """A stretch of one line, exactly as the turn has it."""

    text: str
    start: int
    line: int  # counts lines of prose, so that neighbours can be told
    marker: str  # the bullet or number before it, if it opens a list item
    heading: str  # the heading directly above its line


def sentences(text: str) -> Iterator[Span]:
    heading = ""
    for number, (offset, line) in enumerate(_prose_lines(text)):
        marker = _MARKER.match(line)
        skipped = marker.end() if marker else 0
        body = line[skipped:]
        if (
            (line[0] == "#" or _is_title(body))
            and body.count(" ") < _HEADING_WORDS
            and len(body) < _HEADING_LENGTH
        ):
            heading = body
            continue
        for start, end in _bounds(body):
            if end - start <= MAX_SENTENCE and not _is_name(body[start:end]):
                bullet = "" if start else line[:skipped]
                yield Span(body[start:end], offset + skipped + start, number, bullet, heading)
        heading = ""


def without_links(text: str) -> str:
    """Where a Markdown link leads is no part of what the sentence says."""
    return _LINK_TARGET.sub("]", text) if "](" in text else text


def _prose_lines(text: str) -> Iterator[tuple[int, str]]:
    offset, fenced = 0, False
    for line in text.split("\n"):
        bare = line.strip()
        if bare.startswith(("```", "~~~")):
            fenced ^= bare.count("```") < 2
        elif bare in ("<thinking>", "</thinking>"):  # reasoning that leaked into the reply
            fenced = bare == "<thinking>"
        elif bare and not fenced and not _LOG_LINE.match(bare) and bare[-1] not in "{};":
            yield offset + len(line) - len(line.lstrip()), bare
        offset += len(line) + 1


def _is_name(text: str) -> bool:
    """Whether it is a lone path, address, identifier or span of code."""
    if text[0] == "`" == text[-1] and text.count("`") == 2:
        return True
    return text.isascii() and " " not in text and not text.strip("*.!?,").isalpha()


def _is_title(line: str) -> bool:
    return line.startswith("**") and line.rstrip(":").endswith("**") and line.count("**") == 2


def _bounds(line: str) -> Iterator[tuple[int, int]]:
    start = 0
    ends = [found.end() for found in _BREAK.finditer(line) if found["end"]]
    for end in (*ends, len(line)):
        piece = line[start:end]
        if piece.strip():
            yield end - len(piece.lstrip()), end
        start = end
