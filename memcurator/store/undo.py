"""Revert a change set, field by field, and keep whatever later ones built on it."""

from collections.abc import Mapping
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from memcurator.errors import MemcuratorError
from memcurator.model.history import AliasDelta, ChangeSet, EntryDelta, RejectionDelta, SessionDelta
from memcurator.model.memory import Entry, Memory, SessionRecord, Source
from memcurator.store.changes import records
from memcurator.store.changes.intake import combined, origin
from memcurator.store.changes.topics import mend_references
from memcurator.store.changes.working_copy import Plan, Table, WorkingCopy
from memcurator.text import count

Record = TypeVar("Record", bound=Struct)
Value = TypeVar("Value")

# What the user calls each group of fields that stands or falls together.
_ENTRY_FIELDS = {
    "text": ("text",),
    "topic": ("topic",),
    "category": ("category",),
    "files": ("files",),
    "triggers": ("when", "when_since"),
    "link": ("linked",),
    "pin": ("pinned",),
    "confirmation": ("confirmed",),
    "pruning": ("pruned", "merged_into"),
}
_SESSION_FIELDS = {"summary": ("summary", "approved"), "review state": ("state", "turns")}


def plan_undo(memory: Memory, change_set: ChangeSet) -> Plan:
    """For the store's own records. Changes to rule files are reversed in rewrites.py."""
    if change_set.partial:
        raise MemcuratorError(
            f"change set {change_set.id} also changed another project's memory; undo it there"
        )
    working = WorkingCopy(memory)
    for delta in change_set.deltas:
        if isinstance(delta, EntryDelta):
            _revert_entry(working, delta)
        elif isinstance(delta, SessionDelta):
            _revert_session(working, delta)
        elif isinstance(delta, RejectionDelta):
            if not _revert_whole(working.rejections, delta.key, delta.before, delta.after):
                working.note(f"Kept rejection {delta.key} as a later change left it.")
        elif isinstance(delta, AliasDelta):
            _revert_whole(working.aliases, delta.key, delta.before, delta.after)
    if mended := mend_references(working):
        working.note(
            f"References in {count(mended, 'other entry')} followed the topics that moved."
        )
    return working.plan()


def _revert_entry(working: WorkingCopy, delta: EntryDelta) -> None:
    before, after, now = delta.before, delta.after, working.entries.now.get(delta.key)
    if after is None:
        if before and now is None:
            working.put(before)
    elif now is None:
        working.note(f"Entry {delta.key} is gone, so there was nothing of it to revert.")
    elif before:
        reverted, kept = _reverted(before, after, now, _ENTRY_FIELDS)
        working.put(replace(reverted, sources=_reverted_sources(before, after, now)))
        if kept:
            working.note(f"A later change built on entry {now.id}: kept its {' and '.join(kept)}.")
    elif replace(now, rev=after.rev) == after:
        working.remove(now)
    else:
        working.note(f"A later change built on entry {now.id}, so it stays.")


def _reverted_sources(before: Entry, after: Entry, now: Entry) -> tuple[Source, ...]:
    if now.text != after.text and after.text != before.text:
        return combined(before.sources, now.sources)  # the wording that stays rests on them all
    if now.sources == after.sources:
        return before.sources
    brought = set(map(origin, after.sources)) - set(map(origin, before.sources))
    taken = [source for source in before.sources if source not in after.sources]
    return combined(taken, (s for s in now.sources if origin(s) not in brought)) or now.sources


def _revert_session(working: WorkingCopy, delta: SessionDelta) -> None:
    if _revert_whole(working.sessions, delta.key, delta.before, delta.after):
        return
    now = working.sessions.now.get(delta.key)
    if now is None:
        return
    blank = SessionRecord(now.session)
    before, after = delta.before or blank, delta.after or blank
    reverted, kept = _reverted(before, after, now, _SESSION_FIELDS)
    brought = set(after.seen) - set(before.seen)
    taken = [key for key in before.seen if key not in after.seen]
    seen = dict.fromkeys(key for key in (*taken, *now.seen) if key not in brought)
    records.keep(working, replace(reverted, seen=tuple(seen)))
    if kept:
        working.note(
            f"A later change built on {now.session.citation}: kept its {' and '.join(kept)}."
        )


def _revert_whole(table: Table[Value], key: str, before: Value | None, after: Value | None) -> bool:
    """Whether the record is now as it was before."""
    if table.now.get(key) == after:
        table.put(key, before)
    return table.now.get(key) == before


def _reverted(
    before: Record, after: Record, now: Record, groups: Mapping[str, tuple[str, ...]]
) -> tuple[Record, list[str]]:
    """`now` with each group put back that is untouched since, and the names of those kept."""
    kept = []
    for name, fields in groups.items():
        old, new, present = (
            {f: getattr(state, f) for f in fields} for state in (before, after, now)
        )
        if present == new:
            now = replace(now, **old)
        elif old not in (new, present):
            kept.append(name)
    return now, kept
