"""The JSON objects of a file: one a line, several on a line, pretty-printed or in an array."""

import json
import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, TypeVar

import msgspec

from memcurator.errors import MemcuratorError
from memcurator.transcripts.source import LENIENT, Source
from memcurator.transcripts.values import Json, fit

Shape = TypeVar("Shape")

SAMPLED_LINES = 30
MAX_RESTARTS = 100
MAX_BARREN_LINES = 10_000
DAMAGED, TOO_DEEP = "not valid JSON", "nested too deeply"

_ARRAY_START = re.compile(rb"\s*\[\s*(?:[\[{\]]|$)")
_BETWEEN_RECORDS = re.compile(r"[\s,\0\x1a\x1e\ufeff]*")
_RECORD_START = re.compile(r'\{\s*"')
# Slower than msgspec, but it takes lone surrogates, NaN and raw control characters.
_FORGIVING = json.JSONDecoder(strict=False)


def records(source: Source) -> Iterator[Json]:
    return map(Json, _decoded(source, msgspec.json.Decoder(dict).decode, lambda value: value))


def typed_records(source: Source, shape: type[Shape]) -> Iterator[Shape]:
    """Faster, since fields that the shape does not name are never built."""
    return _decoded(source, msgspec.json.Decoder(shape).decode, lambda value: fit(value, shape))


def _decoded(
    source: Source, decode: Callable[[bytes], Any], adapt: Callable[[object], Any]
) -> Iterator[Any]:
    if not _is_line_by_line(source):
        from memcurator.transcripts.documents import objects

        yield from map(adapt, objects(source))
        return
    last_good = 0
    for number, line in enumerate(source.lines(), 1):
        try:
            yield decode(line)
            last_good = number
        except (msgspec.DecodeError, ValueError, RecursionError):
            for value in _salvage(line.decode(errors=LENIENT), number, source):
                yield adapt(value)
                last_good = number
            if number - last_good > MAX_BARREN_LINES:
                raise MemcuratorError(
                    f"{source.name} has no record in the {MAX_BARREN_LINES:,} lines after line "
                    f"{last_good}; cut the file there to read what comes before"
                ) from None


def _is_line_by_line(source: Source) -> bool:
    if _ARRAY_START.match(source.head):
        return False
    whole = 0
    for line in islice(source.lines(), SAMPLED_LINES):
        ending = line[-80:].rstrip()
        if ending in (b"{", b"[") and not whole:
            return False
        whole += line.startswith(b"{") and ending.endswith(b"}")
        if whole == 2:
            return True
    return False


def _salvage(line: str, number: int, source: Source) -> Iterator[object]:
    """The whole records of a line that is not exactly one."""
    position = 0
    while (position := _skip(line, position)) < len(line):
        try:
            value, position = _FORGIVING.raw_decode(line, position)
        except RecursionError:
            source.lose(number, TOO_DEEP)
            return
        except ValueError:
            source.lose(number, DAMAGED if line.endswith("\n") else "half-written")
            yield from _appended_record(line, position + 1)
            return
        found = [part for part in Json(value).one_or_many() if type(part.value) is dict]
        if not found:
            source.lose(number, DAMAGED)
        yield from (part.value for part in found)


def _appended_record(line: str, position: int) -> Iterator[object]:
    """A writer that died mid-record leaves the next writer's record at the end of its line."""
    for start in islice(_RECORD_START.finditer(line, position), MAX_RESTARTS):
        try:
            value, end = _FORGIVING.raw_decode(line, start.start())
        except (ValueError, RecursionError):
            continue
        if _skip(line, end) == len(line):
            # Unless the line was cut just after one of its own nested objects.
            if line.endswith("\n") or line[start.start() - 1] not in ":[, ":
                yield value
            return


def _skip(line: str, position: int) -> int:
    found = _BETWEEN_RECORDS.match(line, position)
    return found.end() if found else position
