"""The changes to entries. Each returns the id of the entry that it concerned."""

import re

from msgspec.structs import replace

from memcurator import clock
from memcurator.errors import MemcuratorError
from memcurator.model.changes import Add, Cite, Confirm, Edit, Merge, Pin, Prune, Restore
from memcurator.model.ids import completed, new_id
from memcurator.model.memory import Entry
from memcurator.model.topics import is_global, recategorised
from memcurator.model.triggers import MAX_TRIGGERS, Trigger, joined
from memcurator.store.changes.intake import Intake, combined
from memcurator.store.changes.records import rejection_id
from memcurator.store.changes.working_copy import WorkingCopy
from memcurator.text import wording

_VALID_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}")


class MovedOn(MemcuratorError):
    """An entry is no longer as it was when the change was staged."""


def add(working: WorkingCopy, intake: Intake, change: Add) -> str:
    if change.id and not _VALID_ID.fullmatch(change.id):
        raise MemcuratorError("an id is at most 64 letters, digits, - and _")
    entry = Entry(
        id=change.id or new_id(),
        text=intake.text(change.text),
        category=change.category,
        topic=intake.topic(change.topic, change.category),
        sources=intake.sources(change.source, change.sources) or (intake.default_source,),
        files=intake.files(change.files),
        pinned=change.pinned,
        linked=change.linked,
    )
    entry = _firing(entry, intake.triggers(change.when))
    if working.rejections.now:
        working.rejections.put(rejection_id(entry.text), None)
    namesake = working.entries.now.get(entry.id)
    if namesake and not namesake.pruned and wording(namesake.text) != wording(entry.text):
        raise MovedOn(f"entry {entry.id} exists and says something else")
    repeated = namesake if namesake and not namesake.pruned else None
    if repeated := repeated or working.repeated_by(entry.text, entry.topic):
        if repeated.id in working.before.entries:
            named = f"Entry {repeated.id} in {repeated.topic}"
            working.note(f"{named} already says this, so it was cited.")
        return working.put(_absorbing(working, repeated, [entry]))
    if namesake:
        working.note(f"Entry {entry.id} had been pruned, and is restored.")
        entry = _absorbing(working, entry, [namesake])
    return working.put(entry)


def edit(working: WorkingCopy, intake: Intake, change: Edit) -> str:
    entry = live(working, change.id, change.rev)
    category = change.category or entry.category
    if change.topic is not None:
        topic = intake.topic(change.topic, category, entry.topic)
    elif category != entry.category:
        topic = intake.topic(recategorised(entry.topic, category), category)
    else:
        topic = entry.topic
    edited = replace(
        entry,
        category=category,
        topic=topic,
        sources=combined(entry.sources, intake.sources(change.source, change.sources)),
        files=entry.files if change.files is None else intake.files(change.files),
    )
    if change.when is not None:
        edited = _firing(edited, intake.triggers(change.when))
    if change.text is not None:
        edited = _saying(edited, intake.text(change.text))
    follows_line = edited.text == entry.text or any(it.imported_from for it in change.sources)
    return working.put(
        replace(edited, linked=entry.linked and follows_line and not is_global(topic))
    )


def merge(working: WorkingCopy, intake: Intake, change: Merge) -> str:
    named = [live(working, id, None if at else change.rev) for at, id in enumerate(change.ids)]
    if len(named) < 2 or len({entry.id for entry in named}) < len(named):
        raise MemcuratorError("a merge needs two or more ids, each given once")
    survivor, *others = named
    for other in others:
        working.put(replace(other, pruned=True, merged_into=survivor.id))
        if is_global(other.topic) and not is_global(survivor.topic):
            working.note(f"Entry {other.id} was global, and now lives on in this project alone.")
    working.consolidated.add(survivor.id)
    return working.put(_saying(_absorbing(working, survivor, others), intake.text(change.text)))


def _saying(entry: Entry, text: str) -> Entry:
    """What the user confirmed was the earlier wording."""
    return entry if text == entry.text else replace(entry, text=text, confirmed="")


def _firing(entry: Entry, when: tuple[Trigger, ...]) -> Entry:
    if when == entry.when:
        return entry
    return replace(entry, when=when, when_since=clock.stamp() if when else "")


def prune(working: WorkingCopy, _: Intake, change: Prune) -> str:
    return working.put(replace(live(working, change.id, change.rev), pruned=True))


def restore(working: WorkingCopy, _: Intake, change: Restore) -> str:
    entry = _find(working, change.id)
    _check_revision(working, entry, change.rev)
    return working.put(replace(entry, pruned=False, merged_into=""))


def cite(working: WorkingCopy, intake: Intake, change: Cite) -> str:
    named = _find(working, change.id)
    survivor = working.survivor(named)
    entry = live(working, survivor.id, change.rev if survivor is named else None)
    sources = intake.sources(change.source, change.sources)
    if not sources:
        raise MemcuratorError("there is no source to cite")
    return working.put(replace(entry, sources=combined(entry.sources, sources)))


def pin(working: WorkingCopy, _: Intake, change: Pin) -> str:
    return working.put(replace(live(working, change.id, change.rev), pinned=change.pinned))


def confirm(working: WorkingCopy, _: Intake, change: Confirm) -> str:
    entry = live(working, change.id, change.rev)
    return working.put(replace(entry, confirmed=clock.stamp(), linked=False))


def live(working: WorkingCopy, wanted: str, rev: int | None = None) -> Entry:
    entry = _find(working, wanted)
    if entry.pruned:
        fate = f"merged into {entry.merged_into}" if entry.merged_into else "pruned"
        raise MovedOn(f"entry {entry.id} has been {fate}")
    _check_revision(working, entry, rev)
    return entry


def _find(working: WorkingCopy, wanted: str) -> Entry:
    return working.entries.now[completed(wanted, working.entries.now, "entry")]


def _check_revision(working: WorkingCopy, entry: Entry, rev: int | None) -> None:
    stored = working.before.entries.get(entry.id)
    if stored and rev not in (None, stored.rev):
        raise MovedOn(f"entry {entry.id} has changed: it is at revision {stored.rev}, not {rev}")


def _absorbing(working: WorkingCopy, entry: Entry, others: list[Entry]) -> Entry:
    group = [entry, *others]
    when = joined(*(member.when for member in group))
    for lost in when[MAX_TRIGGERS:]:
        working.note(
            f"Entry {entry.id} can hold {MAX_TRIGGERS} triggers, so the one for "
            f"{', '.join(lost.patterns[lost.moment])} was left out."
        )
    return replace(
        _firing(entry, when[:MAX_TRIGGERS]),
        sources=combined(*(member.sources for member in group)),
        files=tuple(dict.fromkeys(path for member in group for path in member.files)),
        pinned=any(member.pinned for member in group),
        linked=all(member.linked and member.text == entry.text for member in group),
    )
