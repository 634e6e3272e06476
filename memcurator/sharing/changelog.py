"""The changelog: `topic-path — verb — source citation`, and never an entry's text."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime

from msgspec import Struct

from memcurator import clock
from memcurator.model.history import ChangeSet, EntryDelta, SessionDelta, Verb
from memcurator.model.ids import UnknownId, completed
from memcurator.text import one_line

_DAY = re.compile(r"\d{4}-\d\d-\d\d")
# What Markdown could take for markup. An underscore inside a word is not.
_MARKUP = re.compile(r"[\\`*\[\]<>|~$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")


class Line(Struct, frozen=True):
    topic: str
    verb: Verb
    source: str

    def __str__(self) -> str:
        return f"{self.topic} — {self.verb} — {self.source}"


def lines(change_sets: Sequence[ChangeSet]) -> list[Line]:
    """One for each entry or summary that changed, in the order given."""
    return [line for change_set in change_sets for line in _lines(change_set)]


def markdown(change_sets: Sequence[ChangeSet]) -> str:
    sections = [
        "\n".join([_heading(change_set), "", *(f"- {_escaped(str(line))}" for line in found)])
        for change_set in change_sets
        if (found := lines([change_set]))
    ]
    return "\n\n".join(["# Memory changelog", *(sections or ["No changes."])]) + "\n"


def since(change_sets: Sequence[ChangeSet], day_or_id: str) -> list[ChangeSet]:
    """Those from the start of a local day or from a moment, or those after a change set."""
    if moment := _moment(day_or_id):
        return [change_set for change_set in change_sets if change_set.at >= moment]
    ids = [change_set.id for change_set in change_sets]
    try:
        return list(change_sets[ids.index(completed(day_or_id, ids, "change set")) + 1 :])
    except UnknownId as error:
        raise UnknownId(f"{error}, and it is not a date such as 2026-01-31") from error


def _moment(text: str) -> str:
    try:
        return clock.stamp(datetime.fromisoformat(text)) if _DAY.match(text) else ""
    except (ValueError, OverflowError, OSError):
        return ""


def _heading(change_set: ChangeSet) -> str:
    undoes = f", undoing {change_set.undoes}" if change_set.undoes else ""
    return f"## {clock.local(change_set.at):%Y-%m-%d %H:%M} (change set {change_set.id}{undoes})"


def _lines(change_set: ChangeSet) -> Iterator[Line]:
    for delta in change_set.deltas:
        if isinstance(delta, EntryDelta) and (line := _entry_line(delta)):
            yield line
        if isinstance(delta, SessionDelta) and (line := _summary_line(delta)):
            yield line


def _entry_line(delta: EntryDelta) -> Line | None:
    states = [entry for entry in (delta.after, delta.before) if entry]
    if all(entry.pruned for entry in states):
        return None
    entry = states[0]
    known = set(states[-1].sources)
    brought = next((source for source in entry.sources if source not in known), entry.sources[0])
    # Of an entry that another project moved, only the arrival or the departure shows here.
    verb = delta.verb if len(states) == 2 else "written" if delta.after else "deleted"
    return Line(entry.topic, verb, brought.ref)


def _summary_line(delta: SessionDelta) -> Line | None:
    before, after = (record.summary if record else None for record in (delta.before, delta.after))
    record = delta.after or delta.before
    if before == after or record is None:
        return None
    verb: Verb = "edited" if before and after else "written" if after else "deleted"
    return Line(f"sessions/{one_line(record.session.id)}", verb, one_line(record.session.citation))


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)
