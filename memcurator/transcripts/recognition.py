"""Which format a file is in, going by its content alone."""

import re
from itertools import islice

from memcurator.errors import MemcuratorError
from memcurator.transcripts.errors import NotATranscript, unrecognised
from memcurator.transcripts.formats import FORMATS, Format
from memcurator.transcripts.records import records
from memcurator.transcripts.source import SQLITE, Source, as_text

SAMPLED_RECORDS = 1000
SAMPLED_BYTES = 4096

_JSON_START = re.compile(rb'[\s\0]*(?:\{|\[\s*(?:[\[{\]"]|$))')
_JSON_LINE = re.compile(rb"^[ \t]*[\[{]", re.MULTILINE)
_CONTROL_BYTES = bytes([*range(9), *range(14, 27), *range(28, 32)])


def recognise(source: Source) -> Format:
    head = source.head
    if head.startswith(SQLITE):
        return next(known for known in FORMATS if known.magic == SQLITE)
    if not head.strip():
        raise NotATranscript(f"{source.name} {_trouble(source) or 'is empty'}")
    if _JSON_START.match(head):
        found = _by_records(source) or _by_text(head)
    elif _is_binary(head[:SAMPLED_BYTES]):
        raise NotATranscript(f"{source.name} is a binary file, not a transcript")
    else:
        found = _by_text(head) or _by_records_below_a_heading(source)
    if found:
        return found
    if _JSON_START.match(head) and (trouble := _trouble(source)):
        raise MemcuratorError(f"{source.name} {trouble}")
    raise unrecognised(source.name)


def _trouble(source: Source) -> str:
    return f"cannot be read: {source.warnings[0]}" if source.warnings else ""


def _is_binary(sample: bytes) -> bool:
    controls = len(sample) - len(sample.translate(None, _CONTROL_BYTES))
    return controls > len(sample) / 20


def _by_records(source: Source) -> Format | None:
    for record in islice(records(source), SAMPLED_RECORDS):
        for known in FORMATS:
            if any(signature(record) for signature in known.records):
                return known
    return None


def _by_records_below_a_heading(source: Source) -> Format | None:
    try:
        return _by_records(source) if _JSON_LINE.search(source.head) else None
    except MemcuratorError:
        return None


def _by_text(head: bytes) -> Format | None:
    """The earliest mark decides, since a conversation may quote any other format."""
    text = as_text(head)
    marks = [
        (found.start(), rank)
        for rank, known in enumerate(FORMATS)
        if known.text and (found := re.search(known.text, text, re.MULTILINE))
    ]
    return FORMATS[min(marks)[1]] if marks else None
