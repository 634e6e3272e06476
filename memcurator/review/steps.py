"""The changes that one key stages for a selection of stored entries, each with its label."""

from collections.abc import Sequence
from functools import reduce

from memcurator.errors import MemcuratorError
from memcurator.matching import Matcher, merged_text
from memcurator.model.changes import Add, Change, Confirm, Edit, Merge, Pin, Prune, Restore
from memcurator.model.health import Finding
from memcurator.model.ids import new_id
from memcurator.model.memory import Entry, Memory
from memcurator.model.topics import Category, is_global, rescoped
from memcurator.text import count, shorten

Step = tuple[str, Sequence[Change]]


def prune(entries: Sequence[Entry]) -> Step:
    """A range passes over preferences and pinned entries: those go only one at a time."""
    chosen = [entry for entry in entries if len(entries) == 1 or not entry.protected]
    if not chosen:
        raise MemcuratorError("Preferences and pinned entries are pruned only one at a time.")
    spared = len(entries) - len(chosen)
    kept = f"; kept {spared} pinned or a preference" if spared else ""
    return f"Pruned {_named(chosen)}{kept}", [Prune(entry.id, entry.rev) for entry in chosen]


def restore(entries: Sequence[Entry]) -> Step:
    if not (pruned := [entry for entry in entries if entry.pruned]):
        raise MemcuratorError("Only a pruned entry can be restored; see the pruned view.")
    return f"Restored {_named(pruned)}", [Restore(entry.id) for entry in pruned]


def confirm(entries: Sequence[Entry], finding: Finding | None) -> Step:
    """Keeping one of a pair keeps the other too, or their finding would stand."""
    together = finding.ids if finding and finding.is_overlap else ()
    ids = dict.fromkeys([*(entry.id for entry in entries), *together])
    return f"Kept {_named(entries)}", [Confirm(entry_id) for entry_id in ids]


def fix(findings: Sequence[Finding], memory: Memory) -> Step:
    """Of several, pass over those that overlap, or that touch a preference or a pinned entry."""
    chosen: list[Finding] = []
    taken: set[str] = set()
    for finding in findings:
        spared = len(findings) > 1 and any(memory.entries[each].protected for each in finding.ids)
        if finding.fix and taken.isdisjoint(finding.ids) and not spared:
            chosen.append(finding)
            taken.update(finding.ids)
    if not chosen:
        raise MemcuratorError("This needs your judgement, entry by entry: edit, prune or keep it.")
    what = f"{len(chosen)} of {len(findings)} fixes" if findings[1:] else chosen[0].remedy
    return f"Staged: {what}", [change for finding in chosen for change in finding.fix]


def add(text: str, category: Category, topic: str) -> Step:
    # The id is chosen now so that later staged changes can refer to the entry.
    return "Added an entry", [Add(text, category, topic, id=new_id())]


def edit(entry: Entry, text: str, topic: str) -> Step:
    moved = topic if topic != entry.topic else None
    return f"Edited {_named([entry])}", [Edit(entry.id, text, moved, rev=entry.rev)]


def move(entries: Sequence[Entry], topic: str) -> Step:
    return f"Moved {_named(entries)}", [Edit(entry.id, topic=topic) for entry in entries]


def recategorise(entries: Sequence[Entry], category: Category) -> Step:
    changes = [Edit(entry.id, category=category) for entry in entries]
    return f"Filed {_named(entries)} as {category}", changes


def toggle_pin(entries: Sequence[Entry]) -> Step:
    pinned = not all(entry.pinned for entry in entries)
    changes = [Pin(entry.id, pinned) for entry in entries]
    return f"{'Pinned' if pinned else 'Unpinned'} {_named(entries)}", changes


def toggle_global(entries: Sequence[Entry]) -> Step:
    everywhere = not all(is_global(entry.topic) for entry in entries)
    changes = [
        Edit(entry.id, topic=rescoped(entry.topic, entry.category, everywhere=everywhere))
        for entry in entries
    ]
    return f"Made {_named(entries)} {'global' if everywhere else 'local'}", changes


def merge_group(entries: Sequence[Entry], finding: Finding | None, memory: Memory) -> list[Entry]:
    """What to merge: the range, else the entry's finding, else its nearest. The oldest leads."""
    group = list(entries)
    if len(group) == 1 and finding and finding.is_overlap:
        group = [memory.entries[entry_id] for entry_id in finding.ids]
    if len(group) == 1:
        others = [entry for entry in memory.live if entry.id != group[0].id]
        verdict = Matcher(others).match([group[0].text])[0]
        if verdict.relation == "new":
            raise MemcuratorError("No entry is like this one. Select a range to merge it.")
        group.append(memory.entries[verdict.matches[0].id])
    return sorted(group, key=lambda entry: entry.added)


def merge_offer(group: Sequence[Entry]) -> str:
    return reduce(merged_text, (entry.text for entry in group))


def merge(group: Sequence[Entry], text: str) -> Step:
    change = Merge(tuple(entry.id for entry in group), text, group[0].rev)
    return f"Merged {count(len(group), 'entry')}", [change]


def open_findings(findings: Sequence[Finding], checked: Memory, now: Memory) -> list[Finding]:
    """The findings whose entries have not been dealt with since they were `checked`."""

    def unchanged(entry_id: str, pin_mends: bool) -> bool:
        before, after = checked.entries.get(entry_id), now.entries.get(entry_id)
        if before is after or before is None or after is None:
            return before is after
        same = (before.rev, before.confirmed) == (after.rev, after.confirmed)
        return same and before.files == after.files and not (pin_mends and after.pinned)

    return [
        finding
        for finding in findings
        if all(unchanged(entry_id, finding.kind == "ineffective") for entry_id in finding.ids)
    ]


def _named(entries: Sequence[Entry]) -> str:
    if len(entries) == 1:
        return f'"{shorten(entries[0].text, 32)}"'
    return count(len(entries), "entry")
