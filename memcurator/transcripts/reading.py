"""From a file to its transcripts: open it, recognise it, run its reader, say what looks wrong."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice
from pathlib import Path

from msgspec.structs import replace

from memcurator.errors import MemcuratorError
from memcurator.model.progress import Progress
from memcurator.model.transcript import Session, Transcript
from memcurator.text import count, one_line, shorten
from memcurator.transcripts.builder import Builder
from memcurator.transcripts.errors import NotATranscript, SeveralSessions, unrecognised
from memcurator.transcripts.file_names import on_disk, printable
from memcurator.transcripts.formats import FORMATS, Format
from memcurator.transcripts.records import records
from memcurator.transcripts.source import SQLITE, ZIP, Source, as_text

SAMPLED_RECORDS = 1000
SAMPLED_BYTES = 4096

_JSON_START = re.compile(rb'[\s\0]*(?:\{|\[\s*(?:[\[{\]"]|$))')
_JSON_LINE = re.compile(rb"^[ \t]*[\[{]", re.MULTILINE)
_CONTROL_BYTES = bytes([*range(9), *range(14, 27), *range(28, 32)])


def read(path: Path, session_id: str = "", progress: Progress | None = None) -> Transcript:
    """The session in a file, or the one whose id starts with `session_id`.

    `progress` is told the bytes done and their total, and may raise Cancelled.
    """
    with _opened(path, progress) as source:
        return _choose(source, session_id)


def read_bytes(data: bytes, session_id: str = "") -> Transcript:
    return _choose(Source.of_bytes(data, "stdin"), session_id)


def read_all(
    path: Path, progress: Progress | None = None, *, calls: bool = False
) -> Iterator[Transcript]:
    """Every session in a file, in one pass. With `calls`, each tool's turn has its `call`."""
    with _opened(path, progress) as source:
        source.with_calls = calls
        yield from _transcripts(source)


@contextmanager
def _opened(path: Path, progress: Progress | None) -> Iterator[Source]:
    name, path = str(printable(path)), on_disk(path)
    try:
        if path.is_dir():
            raise MemcuratorError(f"{name} is a folder; name a transcript in it")
        if path.is_fifo():  # as from a shell's <(command); it can be read only once
            source = Source.of_bytes(path.read_bytes(), name)
        else:
            source = Source.of_file(Path(os.path.abspath(path)))
        source.progress = progress
        yield source
    except FileNotFoundError as error:
        raise MemcuratorError(f"{name} does not exist") from error
    except OSError as error:
        raise MemcuratorError(f"cannot read {name}: {error.strerror or error}") from error


def _choose(source: Source, session_id: str) -> Transcript:
    source.wanted = session_id
    chosen = None
    matching: dict[str, Session] = {}
    for transcript in _transcripts(source):
        if transcript.session.id == session_id:
            return transcript
        if transcript.session.id.removeprefix("ses_").startswith(session_id.removeprefix("ses_")):
            chosen = transcript
            matching[transcript.session.id] = transcript.session
    if chosen is None:
        raise MemcuratorError(f"{source.name} holds no session whose id starts with {session_id}")
    if len(matching) > 1:
        raise SeveralSessions(source.name, list(matching.values()))
    return chosen


def _transcripts(source: Source) -> Iterator[Transcript]:
    """Sessions in which nobody spoke are passed over, unless the file has no other."""
    sessions = partial(_sessions, path=source.name if source.path else "")
    if source.head.startswith(ZIP):
        from memcurator.transcripts.archives import read_members

        transcripts = read_members(source, sessions)
    else:
        transcripts = sessions(source)
    held = None  # until the next is read, so that damage after the last one is reported too
    for transcript in transcripts:
        if held is None or not held.messages:
            held = transcript if held is None or transcript.turns else held
        elif transcript.messages:
            yield replace(held, warnings=source.warnings + held.warnings)
            held = transcript
    source.report(source.size)
    if held:
        yield replace(held, warnings=source.warnings + held.warnings)
    elif not source.wanted:
        raise NotATranscript("; ".join([f"{source.name} holds no conversation", *source.warnings]))


def _sessions(source: Source, path: str) -> Iterator[Transcript]:
    found = _recognise(source)
    for builder in found.read(source):
        transcript = builder.finish(found.name, path)
        doubts = _doubts(transcript, builder, found)
        yield replace(transcript, warnings=(*transcript.warnings, *doubts))


def _doubts(transcript: Transcript, builder: Builder, found: Format) -> Iterator[str]:
    """When a format changes, its reader goes quiet. These make that heard."""
    unknown = builder.unknown.total()
    if unknown > len(builder.turns):
        names = ", ".join(name or "untyped" for name, _ in builder.unknown.most_common(3))
        yield (
            f"{count(unknown, 'record')} of unknown kinds ({shorten(one_line(names), 100)}) went "
            f"unread; the {found.label} format may have changed"
        )
    if not any(turn.role == "human" for turn in transcript.turns):
        if transcript.session.kind == "interactive":
            yield f"found no human turn in this {found.label} session"
        else:
            yield f"found no human turn: this is a {transcript.session.kind} session"


def _recognise(source: Source) -> Format:
    """Which format a file is in, going by its content alone."""
    head = source.head
    if head.startswith(SQLITE):
        return next(known for known in FORMATS if known.name == "opencode")
    if not head.strip():
        raise NotATranscript(f"{source.name} {_trouble(source) or 'is empty'}")
    if _JSON_START.match(head):
        found = _by_records(source) or _by_text(head)
        if not found and source.warnings:
            raise MemcuratorError(f"{source.name} {_trouble(source)}")
    elif _is_binary(head[:SAMPLED_BYTES]):
        raise NotATranscript(f"{source.name} is a binary file, not a transcript")
    elif not (found := _by_text(head)) and _JSON_LINE.search(head):  # as below a heading
        with suppress(MemcuratorError):
            found = _by_records(source)
    if not found:
        raise unrecognised(source.name)
    return found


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


def _by_text(head: bytes) -> Format | None:
    """The earliest mark decides, since a conversation may quote any other format."""
    text = as_text(head)
    marks = [
        (found.start(), rank)
        for rank, known in enumerate(FORMATS)
        if known.text and (found := re.search(known.text, text, re.MULTILINE))
    ]
    return FORMATS[min(marks)[1]] if marks else None
