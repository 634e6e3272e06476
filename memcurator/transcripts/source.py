"""A file's content as a stream of UTF-8, however it was packed and encoded."""

import codecs
import io
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import IO

from memcurator.errors import MemcuratorError
from memcurator.files import encoding_of
from memcurator.model.progress import Progress
from memcurator.text import count
from memcurator.transcripts import packing
from memcurator.transcripts.excerpts import clean
from memcurator.transcripts.file_names import printable

CHUNK_BYTES = 1 << 18
MAX_RECORD_BYTES = 128 << 20
MANY_LINES, MIN_MEAN_LINE_BYTES = 1_000_000, 12
# The `errors` of every decoding: a stray byte in a record is most often a Windows console's.
LENIENT = "memcurator-cp1252"
LISTED_LINES = 5

SQLITE = b"SQLite format 3\0"
ZIP = (b"PK\x03\x04", b"PK\x05\x06")


class Source:
    """Something to read, any number of times, and what was found wrong with it."""

    def __init__(
        self, name: str, opener: Callable[[], IO[bytes]], size: int, path: Path | None = None
    ) -> None:
        self.name = name
        self.open = opener
        self.size = self.packed_size = size  # they differ in a zip file
        self.path = path
        self.progress: Progress | None = None
        # The start of the one session id asked for; None if all are. A reader may skip the rest.
        self.wanted: str | None = None
        self.with_calls = False
        self._done = 0
        self._notes: dict[str, None] = {}
        self._lost: dict[str, set[int]] = {}

    @classmethod
    def of_file(cls, path: Path) -> "Source":
        return cls(str(printable(path)), lambda: path.open("rb"), path.stat().st_size, path)

    @classmethod
    def of_bytes(cls, data: bytes, name: str) -> "Source":
        return cls(name, partial(io.BytesIO, data), len(data))

    def report(self, done: int) -> None:
        """Progress never runs backwards, though the start of a file is read more than once."""
        self._done = max(self._done, min(done, self.size))
        if self.progress:
            self.progress(self._done, self.size)

    def warn(self, note: str) -> None:
        self._notes[note] = None

    def warn_as(self, part: "Source") -> None:
        """Take over the warnings of a file that was read on this one's behalf."""
        for warning in part.warnings:
            self.warn(f"{part.name}: {warning}")

    def lose(self, line: int, reason: str) -> None:
        self._lost.setdefault(reason, set()).add(line)

    @property
    def warnings(self) -> tuple[str, ...]:
        return (*(_lost_lines(lines, why) for why, lines in self._lost.items()), *self._notes)

    @cached_property
    def head(self) -> bytes:
        return next(self.chunks(), b"")

    def chunks(self) -> Iterator[bytes]:
        with self.open() as file:
            unpacked_size = 0
            for chunk in _as_utf8(packing.unpacked(file, CHUNK_BYTES, self.warn)):
                unpacked_size += len(chunk)
                packing.check_size(self.name, self.packed_size, unpacked_size)
                self.report(file.tell())
                yield chunk

    def lines(self) -> Iterator[bytes]:
        """Split at LF alone, with their endings. A line past the limit is reported, and blank."""
        return chain.from_iterable(self._batches_of_lines())

    def text_lines(self) -> Iterator[str]:
        for lines in self._batches_of_lines():
            yield from as_text(b"".join(lines)).removesuffix("\n").split("\n")

    def _batches_of_lines(self) -> Iterator[list[bytes]]:
        unfinished = bytearray()
        number, size, too_long = 1, 0, False
        for chunk in self.chunks():
            lines = io.BytesIO(chunk).readlines()
            rest = lines.pop() if lines and not chunk.endswith(b"\n") else b""
            if lines:
                unfinished += lines[0]
                lines[0] = b"\n" if too_long else bytes(unfinished)
                unfinished, too_long = bytearray(), False
                number += len(lines)
                yield lines
            size += len(chunk)
            if number > MANY_LINES and size < number * MIN_MEAN_LINE_BYTES:
                raise MemcuratorError(f"{self.name} has over {MANY_LINES:,} nearly empty lines")
            if not too_long:
                unfinished += rest
            if len(unfinished) > MAX_RECORD_BYTES:
                self.lose(number, f"over the limit of {MAX_RECORD_BYTES >> 20} MB")
                unfinished, too_long = bytearray(), True
        if unfinished:
            yield [bytes(unfinished)]


def _as_windows_text(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    stray = bytes(error.object[error.start : error.end])
    was_cut = len(stray) > 1 and error.end == len(error.object)
    is_8_bit = error.encoding == "utf-8" and not was_cut
    return stray.decode("cp1252", "replace") if is_8_bit else "\ufffd", error.end


codecs.register_error(LENIENT, _as_windows_text)


def as_text(data: bytes) -> str:
    """With LF endings, and without what copying from a terminal or a web page leaves in text."""
    return clean(data.decode(errors=LENIENT))


def _as_utf8(chunks: Iterator[bytes]) -> Iterator[bytes]:
    first = next(chunks, b"")
    encoding = "utf-8" if first.startswith((SQLITE, *ZIP)) else encoding_of(first)
    if encoding == "utf-8":
        yield first.removeprefix(codecs.BOM_UTF8)
        yield from chunks
    else:
        decoder = codecs.getincrementaldecoder(encoding)("replace")
        yield from (decoder.decode(chunk).encode() for chunk in chain([first], chunks))


def _lost_lines(lines: set[int], reason: str) -> str:
    listed = ", ".join(map(str, sorted(lines)[:LISTED_LINES]))
    if len(lines) == 1:
        return f"skipped line {listed}: {reason}"
    more = ", ..." if len(lines) > LISTED_LINES else ""
    return f"skipped {count(len(lines), 'line')} ({listed}{more}): {reason}"
