"""The changes to topics, and keeping `mem:` references true when entries move."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence, Set

from msgspec.structs import replace

from memcurator.errors import MemcuratorError
from memcurator.model.changes import Rename, Split
from memcurator.model.memory import Entry
from memcurator.model.topics import REFERENCE, category_of, is_global, references
from memcurator.store.changes.entries import MovedOn, live
from memcurator.store.changes.intake import Intake
from memcurator.store.changes.working_copy import WorkingCopy
from memcurator.text import count


def rename(working: WorkingCopy, intake: Intake, change: Rename) -> None:
    old, members = _topic(working, change.old)
    new = _destination(intake, change.new, members[0])
    for entry in members:
        # Pruned entries follow, so that restoring one finds the topic, but never change scope.
        if not entry.pruned or is_global(old) == is_global(new):
            working.put(replace(entry, topic=new))
    _rewrite(working, {old: [new]})


def split(working: WorkingCopy, intake: Intake, change: Split) -> None:
    old, members = _topic(working, change.topic)
    if not any(change.into.values()):
        raise MemcuratorError("a split needs entries to move")
    parts = []
    for name, ids in change.into.items():
        new = _destination(intake, name, members[0])
        for wanted in ids:
            entry = live(working, wanted)
            if entry.topic != old:
                raise MovedOn(f"entry {entry.id} is in {entry.topic}, not {old}")
            working.put(replace(entry, topic=new))
            parts.append(new)
    remains = [old] if len(parts) < sum(not entry.pruned for entry in members) else []
    _rewrite(working, {old: list(dict.fromkeys(remains + parts))})


def _topic(working: WorkingCopy, name: str) -> tuple[str, list[Entry]]:
    """A live topic by its path, an earlier path or the end of its path, with all its entries."""
    name = name.strip().removeprefix("mem:").removesuffix(".md").lower()
    entries = working.entries.now.values()
    topics = {entry.topic for entry in entries if not entry.pruned}
    found = {name} & topics or {working.aliases.now.get(name, "")} & topics
    found = found or {topic for topic in topics if topic.endswith(f"/{name}")}
    if not found:
        raise MovedOn(f"there is no topic named {name[:120]!r}")
    if len(found) > 1:
        raise MemcuratorError(f"{name} could be any of {', '.join(sorted(found))}")
    topic = found.pop()
    return topic, [entry for entry in entries if entry.topic == topic]


def _destination(intake: Intake, name: str, member: Entry) -> str:
    if not name.strip():
        raise MemcuratorError("the new topic has no name")
    return intake.topic(name, category_of(member.topic) or member.category, member.topic)


def mend_references(working: WorkingCopy) -> int:
    """Point references at wherever an emptied topic's entries went. Says how many texts changed."""
    left = _departures(working)
    if not left and not working.aliases.now:
        return 0
    topics = {entry.topic for entry in working.entries.now.values() if not entry.pruned}
    targets = {old: new for old, new in left.items() if old not in topics}
    _update_aliases(working, targets, topics)
    _note_stranded(working, {old for old, new in targets.items() if not new})
    return _rewrite(working, {old: new for old, new in targets.items() if new})


def _departures(working: WorkingCopy) -> dict[str, list[str]]:
    """Each topic that lost a live entry, and the topics in which those entries now live."""
    left: dict[str, dict[str, None]] = {}
    for key, topic in working.departures:
        entry = working.entries.now.get(key)
        heir = working.survivor(entry) if entry else None
        found = left.setdefault(topic, {})
        if heir and not heir.pruned and heir.topic != topic:
            found[heir.topic] = None
    return {old: list(new) for old, new in left.items()}


def _update_aliases(
    working: WorkingCopy, targets: Mapping[str, Sequence[str]], topics: set[str]
) -> None:
    """Other projects' references cannot be rewritten from here, so a global name lives on."""
    heirs = {
        old: heir
        for old, new in targets.items()
        if is_global(old) and (heir := next(filter(is_global, new), None))
    }
    for old, new in (heirs | working.aliases.now).items():
        working.aliases.put(old, None if old in topics else heirs.get(old) or heirs.get(new, new))


def _rewrite(working: WorkingCopy, targets: Mapping[str, Sequence[str]]) -> int:
    def rewritten(found: re.Match[str]) -> str:
        return ", ".join(f"mem:{topic}" for topic in targets.get(found[1], [found[1]]))

    referrers = _referrers(working, targets.keys())
    for entry in referrers:
        working.put(replace(entry, text=REFERENCE.sub(rewritten, entry.text)))
    return len(referrers)


def _note_stranded(working: WorkingCopy, emptied: Set[str]) -> None:
    """Pruning can be undone, so the words that name a pruned topic are left as they are."""
    stranded = Counter(
        topic
        for entry in _referrers(working, emptied)
        for topic in emptied & set(references(entry.text))
        if not entry.pruned
    )
    for topic, number in sorted(stranded.items()):
        working.note(f"mem:{topic} is now empty, and is still named by {count(number, 'entry')}.")


def _referrers(working: WorkingCopy, topics: Set[str]) -> list[Entry]:
    entries = working.entries.now.values() if topics else ()
    return [e for e in entries if "mem:" in e.text and not topics.isdisjoint(references(e.text))]
