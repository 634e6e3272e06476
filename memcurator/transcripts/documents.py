"""JSON that is damaged, or not one object a line. An outer array's items are streamed."""

import codecs
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from memcurator.errors import MemcuratorError
from memcurator.transcripts import source as limits
from memcurator.transcripts.source import LENIENT, Source

MAX_FAULTS = 1000
MAX_RESTARTS = 100
LONGEST_TOKEN = 16  # a fault this near the end of what has been read may be only a cut

# Slower than msgspec, but it takes lone surrogates, NaN and raw control characters.
_DECODER = json.JSONDecoder(strict=False)
_CONTENT = re.compile(r"[^\s,\[\]\0\x1a\x1e\ufeff]")
_RECORD_START = re.compile(r'\{\s*"')
_INDENT = re.compile(r"[ \t]*")
_STRUCTURE = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"?|[{}\[\],]', re.DOTALL)


def objects(source: Source) -> Iterator[object]:
    """Each outermost object. A damaged one is skipped; of a lone one, the start is kept."""
    window = _Window(source.name, codecs.iterdecode(source.chunks(), "utf-8", LENIENT))
    found = faults = 0
    while window.seek(_CONTENT):
        try:
            yield window.take_object()
            found += 1
        except RecursionError:
            raise MemcuratorError(f"{source.name} is nested too deeply to read") from None
        except ValueError as error:
            faults += 1
            if faults > MAX_FAULTS:
                raise MemcuratorError(f"{source.name} is not valid JSON: {error}") from None
            fault = getattr(error, "pos", window.position)
            line, start = window.line_of(fault), window.text[window.position : fault]
            if window.seek(window.next_sibling()):
                source.lose(line, "not valid JSON")
                continue
            source.warn(f"the JSON is damaged or cut short at line {line}; the rest was not read")
            if not found:
                yield from _closed(start)


def salvage(line: bytes, number: int, source: Source) -> Iterator[object]:
    """The whole records of a line that is not exactly one."""
    window = _Window(source.name, iter([line.decode(errors=LENIENT)]))
    try:
        while window.seek(_CONTENT):
            yield window.take_object()
    except RecursionError:
        source.lose(number, "nested too deeply")
    except ValueError:
        source.lose(number, "not valid JSON" if line.endswith(b"\n") else "half-written")
        yield from _appended_record(window.text, window.position + 1)


def _appended_record(line: str, position: int) -> Iterator[object]:
    """A writer that died mid-record leaves the next writer's record at the end of its line."""
    for start in islice(_RECORD_START.finditer(line, position), MAX_RESTARTS):
        with suppress(ValueError, RecursionError):
            value, end = _DECODER.raw_decode(line, start.start())
            if not line[end:].strip(" ,\t\r\n\0"):
                # Unless the line was cut just after one of its own nested objects.
                if line.endswith("\n") or line[start.start() - 1] not in ":[, ":
                    yield value
                return


def _closed(start: str) -> Iterator[object]:
    """The object that an unfinished one would be if it ended after its last whole member."""
    open_brackets: list[str] = []
    end, closing = 0, ""
    for token in _STRUCTURE.finditer(start):
        mark = start[token.start()]
        if mark in "{[":
            open_brackets.append("}" if mark == "{" else "]")
        elif mark in "}]":
            del open_brackets[-1:]
        if mark in ",}]":
            end, closing = token.end() - (mark == ","), "".join(reversed(open_brackets))
    with suppress(ValueError, RecursionError):
        yield _DECODER.decode(start[:end] + closing)


class _Window:
    """The part of the text that is in memory, and a position in it."""

    def __init__(self, name: str, chunks: Iterator[str]) -> None:
        self.text = ""
        self.position = 0
        self._name = name
        self._chunks = chunks
        self._lines_before = 0

    def seek(self, pattern: re.Pattern[str]) -> bool:
        """Move to the last character of the next match, which must be short."""
        while not (found := pattern.search(self.text, self.position)):
            self.position = max(self.position, len(self.text) - 100)
            if not self._grow():
                self.position = len(self.text)
                return False
        self.position = found.end() - 1
        return True

    def take_object(self) -> object:
        if self.text[self.position] != "{":
            raise ValueError("expected an object")
        while True:
            try:
                value, self.position = _DECODER.raw_decode(self.text, self.position)
                return value
            except json.JSONDecodeError as error:
                at_end = error.pos > len(self.text) - LONGEST_TOKEN
                if not ((at_end or error.msg.startswith("Unterminated")) and self._grow()):
                    raise

    def next_sibling(self) -> re.Pattern[str]:
        """What opens the next object at the depth of the one here, going by indentation."""
        indent = _INDENT.match(self.text, self.text.rfind("\n", 0, self.position) + 1)
        return re.compile(rf"\n{indent[0] if indent else ''}[{{\[]")

    def line_of(self, position: int) -> int:
        return self._lines_before + self.text.count("\n", 0, position) + 1

    def _grow(self) -> bool:
        """Double what lies ahead, so that a long object is decoded only a few times."""
        ahead = len(self.text) - self.position
        if ahead > limits.MAX_RECORD_BYTES:
            raise MemcuratorError(
                f"{self._name} holds a JSON record over the limit of "
                f"{limits.MAX_RECORD_BYTES >> 20} MB"
            )
        wanted = min(ahead, limits.MAX_RECORD_BYTES - ahead)
        more = []
        for chunk in self._chunks:
            more.append(chunk)
            wanted -= len(chunk)
            if wanted < 0:
                break
        if more:
            kept = max(self.position - 100, 0)  # enough to see the indentation
            self._lines_before += self.text.count("\n", 0, kept)
            self.text = "".join([self.text[kept:], *more])
            self.position -= kept
        return bool(more)
