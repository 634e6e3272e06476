"""The changes to entries. Each returns the id of the entry that it concerned."""

import re

from msgspec.structs import replace

from memcurator import clock
from memcurator.curation.upkeep.intake import Intake, combined
from memcurator.curation.upkeep.ledger import Ledger
from memcurator.curation.upkeep.records import rejection_id
from memcurator.errors import MemcuratorError
from memcurator.model.changes import Add, Cite, Confirm, Edit, Merge, Pin, Prune, Restore
from memcurator.model.ids import completed, new_id
from memcurator.model.memory import Entry
from memcurator.model.topics import is_global, recategorised
from memcurator.text import wording

_VALID_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}")


class MovedOn(MemcuratorError):
    """An entry is no longer as it was when the change was staged."""


def add(ledger: Ledger, intake: Intake, change: Add) -> str:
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
    )
    if ledger.rejections.now:
        ledger.rejections.put(rejection_id(entry.text), None)
    namesake = ledger.entries.now.get(entry.id)
    if namesake and not namesake.pruned and wording(namesake.text) != wording(entry.text):
        raise MovedOn(f"entry {entry.id} exists and says something else")
    repeated = namesake if namesake and not namesake.pruned else None
    if repeated := repeated or ledger.repeated_by(entry.text, entry.topic):
        ledger.note(f"Entry {repeated.id} in {repeated.topic} already says this, so it was cited.")
        return ledger.put(_absorbing(repeated, [entry]))
    if namesake:
        ledger.note(f"Entry {entry.id} had been pruned, and is restored.")
        entry = _absorbing(entry, [namesake])
    return ledger.put(entry)


def edit(ledger: Ledger, intake: Intake, change: Edit) -> str:
    entry = live(ledger, change.id, change.rev)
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
    return ledger.put(edited if change.text is None else _saying(edited, intake.text(change.text)))


def merge(ledger: Ledger, intake: Intake, change: Merge) -> str:
    named = [live(ledger, id, None if at else change.rev) for at, id in enumerate(change.ids)]
    if len(named) < 2 or len({entry.id for entry in named}) < len(named):
        raise MemcuratorError("a merge needs two or more ids, each given once")
    survivor, *others = named
    for other in others:
        ledger.put(replace(other, pruned=True, merged_into=survivor.id))
        if is_global(other.topic) and not is_global(survivor.topic):
            ledger.note(f"Entry {other.id} was global, and now lives on in this project alone.")
    ledger.consolidated.add(survivor.id)
    return ledger.put(_saying(_absorbing(survivor, others), intake.text(change.text)))


def _saying(entry: Entry, text: str) -> Entry:
    """What the user confirmed was the earlier wording."""
    return entry if text == entry.text else replace(entry, text=text, confirmed="")


def prune(ledger: Ledger, _: Intake, change: Prune) -> str:
    return ledger.put(replace(live(ledger, change.id, change.rev), pruned=True))


def restore(ledger: Ledger, _: Intake, change: Restore) -> str:
    entry = _find(ledger, change.id)
    _check_revision(ledger, entry, change.rev)
    return ledger.put(replace(entry, pruned=False, merged_into=""))


def cite(ledger: Ledger, intake: Intake, change: Cite) -> str:
    named = _find(ledger, change.id)
    survivor = ledger.survivor(named)
    entry = live(ledger, survivor.id, change.rev if survivor is named else None)
    sources = intake.sources(change.source, change.sources)
    if not sources:
        raise MemcuratorError("there is no source to cite")
    return ledger.put(replace(entry, sources=combined(entry.sources, sources)))


def pin(ledger: Ledger, _: Intake, change: Pin) -> str:
    return ledger.put(replace(live(ledger, change.id, change.rev), pinned=change.pinned))


def confirm(ledger: Ledger, _: Intake, change: Confirm) -> str:
    return ledger.put(replace(live(ledger, change.id, change.rev), confirmed=clock.stamp()))


def live(ledger: Ledger, wanted: str, rev: int | None = None) -> Entry:
    entry = _find(ledger, wanted)
    if entry.pruned:
        fate = f"merged into {entry.merged_into}" if entry.merged_into else "pruned"
        raise MovedOn(f"entry {entry.id} has been {fate}")
    _check_revision(ledger, entry, rev)
    return entry


def _find(ledger: Ledger, wanted: str) -> Entry:
    return ledger.entries.now[completed(wanted, ledger.entries.now, "entry")]


def _check_revision(ledger: Ledger, entry: Entry, rev: int | None) -> None:
    stored = ledger.before.entries.get(entry.id)
    if stored and rev not in (None, stored.rev):
        raise MovedOn(f"entry {entry.id} has changed: it is at revision {stored.rev}, not {rev}")


def _absorbing(entry: Entry, others: list[Entry]) -> Entry:
    group = [entry, *others]
    return replace(
        entry,
        sources=combined(*(member.sources for member in group)),
        files=tuple(dict.fromkeys(path for member in group for path in member.files)),
        pinned=any(member.pinned for member in group),
    )
