"""Cursor's older agent transcripts, in plain text."""

import re
from collections.abc import Iterator

from memcurator.transcripts.builder import Builder
from memcurator.transcripts.formats.cursor import located
from memcurator.transcripts.formats.sections import sections
from memcurator.transcripts.source import Source

_HEADING = re.compile(r"(user|assistant|A):\s*$|\[(Thinking|Tool call|Tool result)\] ?(.*)")


def read(source: Source) -> Iterator[Builder]:
    session = located(source)
    for heading, lines in sections(source.text_lines(), _HEADING):
        if heading is None:
            continue
        if heading[1] == "user":
            session.prompt("\n".join(lines))
            continue
        # What belongs to a bracketed heading is indented; the reply goes on at the margin.
        margin = (number for number, line in enumerate(lines) if line[:1].strip())
        end = next(margin, len(lines)) if heading[2] else 0
        _add_aside(session, heading[2] or "", heading[3] or "", lines[:end])
        session.add("agent", "\n".join(lines[end:]))
    yield session


def _add_aside(session: Builder, kind: str, rest: str, lines: list[str]) -> None:
    if kind == "Thinking":
        session.add("thought", "\n".join([rest, *lines]))
    elif kind == "Tool call":
        pairs = (line.strip().partition(": ") for line in lines)
        session.call("", rest.strip(), {name: value for name, _, value in pairs})
    elif output := "\n".join(lines).strip():
        session.result("", output)
