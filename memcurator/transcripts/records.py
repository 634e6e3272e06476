"""The JSON objects of a file: one a line, several on a line, pretty-printed or in an array."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import islice
from types import UnionType
from typing import Any, TypeVar, Union, get_args, get_origin

import msgspec

from memcurator.errors import MemcuratorError
from memcurator.loose_json import Json
from memcurator.transcripts import documents
from memcurator.transcripts.source import Source

Shape = TypeVar("Shape")

SAMPLED_LINES = 30
MAX_BARREN_LINES = 10_000
UNDECODABLE = (msgspec.DecodeError, ValueError, OverflowError, RecursionError)

_fields = cache(msgspec.structs.fields)
_ARRAY_START = re.compile(rb"\s*\[\s*(?:[\[{\]]|$)")


def records(source: Source) -> Iterator[Json]:
    return map(Json, typed_records(source, dict))


def typed_records(source: Source, shape: type[Shape]) -> Iterator[Shape]:
    """A struct is faster than a dict, since fields that it does not name are never built."""
    if not _is_line_by_line(source):
        yield from (fit(value, shape) for value in documents.objects(source))
        return
    decode = msgspec.json.Decoder(shape).decode
    last_good = 0
    for number, line in enumerate(source.lines(), 1):
        try:
            record = decode(line)
        except UNDECODABLE:
            found = [fit(value, shape) for value in documents.salvage(line, number, source)]
        else:
            last_good = number
            yield record
            continue
        if found:
            last_good = number
            yield from found
        elif number - last_good > MAX_BARREN_LINES:
            raise MemcuratorError(
                f"{source.name} has no record in the {MAX_BARREN_LINES:,} lines after line "
                f"{last_good}; cut the file there to read what comes before"
            )


def fit(value: object, shape: Any) -> Any:
    """Convert to a typed shape, leaving out each part that does not fit. None if nothing does."""
    if shape is msgspec.Raw:
        return msgspec.Raw(json.dumps(value).encode())
    with suppress(msgspec.ValidationError, UnicodeError):
        return msgspec.convert(value, shape)
    for option in get_args(shape) if get_origin(shape) in (Union, UnionType) else (shape,):
        if isinstance(value, list) and get_origin(option) is list:
            items = (fit(item, get_args(option)[0]) for item in value)
            return [item for item in items if item is not None]
        if isinstance(value, dict) and isinstance(option, type(msgspec.Struct)):
            fields = _fields(option)
            fitted = {field.name: fit(value.get(field.encode_name), field.type) for field in fields}
            return option(**{name: part for name, part in fitted.items() if part is not None})
    return None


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
