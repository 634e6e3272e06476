"""Bring back a JSON backup. What the store already has is never overwritten."""

from pathlib import Path

from msgspec.structs import replace

from memcurator.errors import MemcuratorError
from memcurator.model.memory import Entry, Memory
from memcurator.model.proposal import Proposal
from memcurator.model.topics import topic_path
from memcurator.sharing.backups import Backup, read_backup
from memcurator.sharing.copying import copy_of
from memcurator.sharing.exports.line import ID
from memcurator.store import Store, Written
from memcurator.store.changes.intake import Intake
from memcurator.store.changes.working_copy import WorkingCopy
from memcurator.store.plan import Plan
from memcurator.text import count


def proposals(store: Store, path: Path) -> list[Proposal]:
    """The backup's live entries that the store lacks, for picking among them."""
    memory = store.read()
    lacking = (it for it in _plan(memory, path).memory.live if it.id not in memory.entries)
    return [copy_of(entry, path.name) for entry in lacking]


def restore(store: Store, path: Path) -> Written:
    """As one change set, with ids, revisions and dates as they were."""
    return store.write(lambda memory: _plan(memory, path), "import")


def _plan(memory: Memory, path: Path) -> Plan:
    saved = read_backup(path)
    working = WorkingCopy(memory)
    # The file may have been edited, so all of it is checked and redacted like any other write.
    intake = Intake(memory, "import", working.note)
    try:
        _restore_entries(saved.entries, working, intake)
        _restore_records(saved, working, intake)
    except MemcuratorError as error:
        raise MemcuratorError(f"cannot restore {path}: {error}") from error
    return working.plan()


def _restore_entries(entries: list[Entry], working: WorkingCopy, intake: Intake) -> None:
    differing = 0
    for entry in entries:
        if not ID.fullmatch(entry.id):
            raise MemcuratorError(f"{entry.id[:80]!r} cannot be an entry's id")
        if working.before.is_forgotten(entry.text):
            working.note(f"Entry {entry.id} was erased with `forget`, and stays so.")
        elif now := working.entries.now.get(entry.id):
            differing += (now.text, now.topic, now.pruned) != (
                entry.text,
                entry.topic,
                entry.pruned,
            )
        elif entry.pruned or not _has_a_twin(entry, working):
            checked = replace(
                entry,
                text=intake.text(entry.text),
                topic=intake.topic(entry.topic, entry.category),
                sources=intake.sources("", entry.sources) or (intake.default_source,),
                files=intake.files(entry.files),
                when=intake.triggers(entry.when),
            )
            working.put(checked)
    if differing:
        working.note(f"Kept the store's version of {count(differing, 'entry')}, not the backup's.")


def _has_a_twin(entry: Entry, working: WorkingCopy) -> bool:
    twin = working.repeated_by(entry.text, entry.topic)
    return twin is not None and twin.id in working.before.entries


def _restore_records(saved: Backup, working: WorkingCopy, intake: Intake) -> None:
    for record in saved.sessions:
        summary = record.summary and intake.summary(record.summary)
        session = intake.session(record.session)
        now = working.sessions.now.get(session.key)
        if now is None or (summary and not now.summary):
            kept = now or replace(record, session=session)
            working.sessions.put(
                session.key, replace(kept, summary=summary, approved=record.approved)
            )
    for each in saved.rejections:
        if each.id not in working.rejections.now and not working.before.is_forgotten(each.text):
            text, sources = intake.text(each.text), intake.sources("", each.sources)
            topic = intake.topic(each.topic, each.category)
            working.rejections.put(each.id, replace(each, text=text, topic=topic, sources=sources))
    for old in saved.aliases.keys() - working.aliases.now.keys():
        working.aliases.put(old, topic_path(saved.aliases[old], "convention"))
