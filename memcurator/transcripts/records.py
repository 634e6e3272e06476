"""The JSON objects of a file: one a line, several on a line, pretty-printed or in an array."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from types import UnionType
from typing import Any, TypeVar, Union, get_args, get_origin

import msgspec

from memcurator.errors import MemcuratorError
from memcurator.loose_json import Json, prose
from memcurator.transcripts.excerpts import PEM_KEY
from memcurator.transcripts.source import LENIENT, Source

Shape = TypeVar("Shape")

SAMPLED_LINES = 30
FIRST_LINES = 8
MAX_RESTARTS = 100
MAX_BARREN_LINES = 10_000
DAMAGED, TOO_DEEP = "not valid JSON", "nested too deeply"

_PEM_KEY = PEM_KEY.encode()
_UNDECODABLE = (msgspec.DecodeError, ValueError, OverflowError, RecursionError)
_ANYTHING, _STRING = msgspec.json.Decoder().decode, msgspec.json.Decoder(str).decode
_QUOTE = ord('"')
_ARRAY_START = re.compile(rb"\s*\[\s*(?:[\[{\]]|$)")
_BETWEEN_RECORDS = re.compile(r"[\s,\0\x1a\x1e\ufeff]*")
_RECORD_START = re.compile(r'\{\s*"')
# Slower than msgspec, but it takes lone surrogates, NaN and raw control characters.
_FORGIVING = json.JSONDecoder(strict=False)


def records(source: Source) -> Iterator[Json]:
    decode = msgspec.json.Decoder(dict).decode
    return map(Json, chain.from_iterable(_batches(source, decode, lambda value: value)))


def typed_records(source: Source, shape: type[Shape]) -> Iterator[Shape]:
    """Faster, since fields that the shape does not name are never built."""
    decode = msgspec.json.Decoder(shape).decode

    def adapt(value: object) -> Any:
        try:
            return decode(msgspec.json.encode(value))
        except _UNDECODABLE:
            return fit(value, shape)

    return chain.from_iterable(_batches(source, decode, adapt))


def fit(value: object, shape: Any) -> Any:
    """Convert to a typed shape, leaving out each part that does not fit. None if nothing does."""
    if shape is msgspec.Raw:
        return msgspec.Raw(json.dumps(value).encode())
    try:
        return msgspec.convert(value, shape)
    except (msgspec.ValidationError, UnicodeError):
        pass
    for option in get_args(shape) if get_origin(shape) in (Union, UnionType) else (shape,):
        if isinstance(value, list) and get_origin(option) is list:
            items = (fit(item, get_args(option)[0]) for item in value)
            return [item for item in items if item is not None]
        if isinstance(value, dict) and isinstance(option, type(msgspec.Struct)):
            given = [
                field for field in msgspec.structs.fields(option) if field.encode_name in value
            ]
            fitted = {field.name: fit(value[field.encode_name], field.type) for field in given}
            return option(**{name: part for name, part in fitted.items() if part is not None})
    return None


def prose_of_raw(raw: msgspec.Raw, ends: int | None = None) -> str:
    """The text of a field left undecoded, or only the ends that an excerpt that long would keep."""
    try:
        if ends and len(raw) > ends * 2.5 and (text := _ends_of(bytes(raw), ends)):
            return text
        value = _ANYTHING(raw)
    except _UNDECODABLE:
        return Json(f"[{bytes(raw).decode(errors=LENIENT)}]").parsed.prose
    return value if type(value) is str else prose(value)


def _ends_of(data: bytes, ends: int) -> str:
    """A JSON string without its middle. Empty if that will not do."""
    if data[0] != _QUOTE or _PEM_KEY in data:  # a key's heading may lie far from its last lines
        return ""
    # No character or escape has a space in it.
    head, tail = data.find(b" ", ends * 5 // 4), data.rfind(b" ", 0, -ends * 3 // 4)
    if not 0 < head < tail:
        return ""
    start, end = _STRING(data[:head] + b'"'), _STRING(b'"' + data[tail:])
    if len(start) < ends * 0.9 or len(end) < ends / 2:  # a character takes up to six bytes
        return ""
    return "" if "Private-MAC" in end else start + end  # how a PuTTY key ends


def _batches(
    source: Source, decode: Callable[[bytes], Any], adapt: Callable[[object], Any]
) -> Iterator[Iterable[Any]]:
    if not _is_line_by_line(source):
        from memcurator.transcripts.documents import objects

        yield map(adapt, objects(source))
        return
    done = last_good = 0
    for lines in _first_lines_apart(source.batches_of_lines()):
        try:
            batch = list(map(decode, lines))
            last_good = done + len(lines)
        except _UNDECODABLE:
            batch = []
            for number, line in enumerate(lines, done + 1):
                try:
                    found = [decode(line)]
                except _UNDECODABLE:
                    found = list(map(adapt, _salvage(line.decode(errors=LENIENT), number, source)))
                batch += found
                last_good = number if found else last_good
                if number - last_good > MAX_BARREN_LINES:
                    raise _barren(source, last_good) from None
        done += len(lines)
        yield batch


def _first_lines_apart(batches: Iterator[list[bytes]]) -> Iterator[list[bytes]]:
    """Recognising a format takes a record or two, and should not cost a whole batch."""
    first = next(batches, [])
    return chain([first[:FIRST_LINES], first[FIRST_LINES:]], batches)


def _barren(source: Source, last_good: int) -> MemcuratorError:
    return MemcuratorError(
        f"{source.name} has no record in the {MAX_BARREN_LINES:,} lines after line {last_good}; "
        "cut the file there to read what comes before"
    )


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
