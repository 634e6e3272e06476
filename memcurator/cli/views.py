"""How entries and change sets are named and printed, for people and as JSON."""

import msgspec

from memcurator.cli.common import picked, print_json, remark, say
from memcurator.model.history import ChangeSet, FileDelta
from memcurator.model.ids import completed
from memcurator.model.memory import Entry
from memcurator.review.effects import effects
from memcurator.sharing import changelog
from memcurator.store import Store, Written


def entry_named(store: Store, start_of_id: str) -> Entry:
    entries = store.read().entries
    return entries[completed(start_of_id, entries, "entry")]


def entry_json(entry: Entry) -> dict[str, object]:
    leading = picked(entry, "id", "topic", "category", "text", "sources")
    return leading | msgspec.structs.asdict(entry)


def entry_line(entry: Entry) -> str:
    pruned, pinned = "(pruned) " if entry.pruned else "", "(pinned) " if entry.pinned else ""
    stops = any(trigger.stop for trigger in entry.when)
    fires = "(stops) " if stops else "(reminds) " if entry.when else ""
    return f"{entry.id}  {entry.topic}  {pruned}{pinned}{fires}{entry.with_source}"


def print_entry(entry: Entry, as_json: bool) -> None:
    if as_json:
        print_json(entry_json(entry))
    else:
        say(entry_line(entry))


def change_set_json(change_set: ChangeSet) -> dict[str, object]:
    return {
        **picked(change_set, "id", "at", "route"),
        "undoes": change_set.undoes or None,
        "changes": [changelog.fields(line) for line in changelog.lines([change_set])],
        "files": [delta.name for delta in change_set.deltas if isinstance(delta, FileDelta)],
    }


def print_written(written: Written, as_json: bool) -> None:
    remark(*written.notes)
    change_set = written.change_set
    if as_json:
        nothing: dict[str, object] = {"id": None, "at": None, "changes": [], "files": []}
        print_json((change_set_json(change_set) if change_set else nothing) | {"ids": written.ids})
    elif change_set and change_set.deltas:
        found = effects(change_set.deltas)
        if lines := [each for each in found if each.kind in ("entry", "summary", "file")]:
            say("\n".join(map(str, lines)))
        remark(f"Wrote change set {change_set.id}; `memcurator undo {change_set.id}` reverts it.")
    else:
        remark("Nothing changed.")
