"""Cursor's "Export chat" Markdown."""

import re
from collections.abc import Iterable, Iterator

from memcurator.transcripts.builder import Builder
from memcurator.transcripts.formats.sections import sections, without_rule
from memcurator.transcripts.source import Source

_SPEAKER = re.compile(r"(?i)\*\*(User|Cursor)\*\*\s*$")
_RULED_SPEAKER = re.compile(r"(?i)---\n\*\*(User|Cursor)\*\*\s*$")


def read(source: Source) -> Iterator[Builder]:
    session = Builder(source.with_calls)
    for heading, lines in sections(_joined_to_rules(source.text_lines()), _RULED_SPEAKER):
        if heading is None:
            # The date of export is in the user's locale, and is not the session's anyway.
            session.about(title=next((line[2:] for line in lines if line.startswith("# ")), ""))
        elif heading[1].lower() == "user":
            session.prompt(without_rule(lines))
        else:
            session.add("agent", without_rule(lines))
    yield session


def _joined_to_rules(lines: Iterable[str]) -> Iterator[str]:
    """Replies hold rules and bold words too. Only the two together open a turn."""
    ruled = False
    for line in lines:
        yield f"---\n{line}" if ruled and _SPEAKER.match(line) else line
        if line.strip():
            ruled = line.strip() == "---"
