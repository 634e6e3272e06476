"""The changes that one key stages for a selection of stored entries, each with its label."""

from collections.abc import Sequence

from memcurator.errors import MemcuratorError
from memcurator.matching import Matcher
from memcurator.model.changes import Change, Confirm, Edit, Merge, Pin, Prune, Restore
from memcurator.model.memory import Entry, Memory
from memcurator.model.topics import Category, is_global, rescoped
from memcurator.model.triggers import Trigger
from memcurator.text import count, shorten

Step = tuple[str, Sequence[Change]]  # each change stands or falls by itself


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


def confirm(entries: Sequence[Entry]) -> Step:
    return f"Confirmed {_named(entries)}", [Confirm(entry.id) for entry in entries]


def edit(entry: Entry, text: str, topic: str, when: tuple[Trigger, ...]) -> Step:
    moved, triggers = topic if topic != entry.topic else None, when if when != entry.when else None
    return f"Edited {_named([entry])}", [Edit(entry.id, text, moved, when=triggers)]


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


def merge_group(entries: Sequence[Entry], flagged: Sequence[str], memory: Memory) -> list[Entry]:
    """The range, else those that are `flagged` together, else its nearest. The oldest leads."""
    group = list(entries)
    if len(group) == 1:
        group = [memory.entries[each] for each in flagged if each in memory.entries] or group
    if len(group) == 1:
        others = [entry for entry in memory.live if entry.id != group[0].id]
        verdict = Matcher(others).match([group[0].text])[0]
        if verdict.relation == "new":
            raise MemcuratorError("No entry is like this one. Select a range to merge it.")
        group.append(memory.entries[verdict.matches[0].id])
    return sorted(group, key=lambda entry: entry.added)


def merge(group: Sequence[Entry], text: str) -> Step:
    change = Merge(tuple(entry.id for entry in group), text, group[0].rev)
    return f"Merged {count(len(group), 'entry')}", [change]


def _named(entries: Sequence[Entry]) -> str:
    if len(entries) == 1:
        return f'"{shorten(entries[0].text, 32)}"'
    return count(len(entries), "entry")
