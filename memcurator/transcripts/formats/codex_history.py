"""A Codex rewind or fork starts a new file that only points at the turns before it."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from memcurator.transcripts.records import records
from memcurator.transcripts.source import Source
from memcurator.transcripts.values import Json

ROOTS = ("sessions", "archived_sessions")

_LAST_ID = re.compile(r"([0-9a-f-]{36})\.jsonl(?:\.zst|\.gz)?$")


def with_history(source: Source) -> Iterator[Json]:
    """The headers from this file's back to the first one's, then all other records in order."""
    chain: list[tuple[Source, Json]] = [(source, Json())]  # each file, and where it is left
    while True:
        header = next(records(chain[-1][0]), Json())
        if header["type"].text == "session_meta":
            yield header
        base = header["payload"]["history_base"]
        if not base:
            break
        path = _rollout(base["thread_id"].text, source.path) if source.path else None
        if path is None or any(path == link.path for link, _ in chain):
            source.warn(
                "this session goes on from a rollout file that is missing; it starts midway"
            )
            break
        chain.append((Source.of_file(path), base))
    for link, cut in reversed(chain):
        if link is not source:
            link.progress = lambda *_: source.report(0)  # keeps the reading cancellable
        yield from _before(cut["end_ordinal_exclusive"].value, link, skip_header=len(chain) > 1)
        if link is not source:
            for warning in link.warnings:
                source.warn(f"{link.name}: {warning}")


def _before(end: object, source: Source, skip_header: bool) -> Iterator[Json]:
    for number, record in islice(enumerate(records(source)), int(skip_header), None):
        ordinal = record["ordinal"].number if "ordinal" in record else number
        if isinstance(end, int) and ordinal >= end:
            return
        yield record


def _rollout(rollout_id: str, near: Path) -> Path | None:
    """The file whose name ends in this id: beside the one given, or under the same Codex home."""
    searches = [near.parent.glob("rollout-*")]
    for folder in near.parents[:4]:
        if folder.name in ROOTS:
            searches += [(folder.parent / root).rglob("rollout-*") for root in ROOTS]
    for paths in searches:
        named = (path for path in paths if _LAST_ID.findall(path.name) == [rollout_id])
        if found := min(named, default=None):  # a plain file sorts before its packed twin
            return found
    return None
