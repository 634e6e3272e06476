"""How entries and change sets are printed, for people and as JSON."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import msgspec

from memcurator.cli.common import print_json, remark, say
from memcurator.model.history import ChangeSet, FileDelta
from memcurator.model.memory import Entry

if TYPE_CHECKING:
    from memcurator.store import Written


def entry_json(entry: Entry) -> dict[str, object]:
    leading = {
        "id": entry.id,
        "topic": entry.topic,
        "category": entry.category,
        "text": entry.text,
        "sources": msgspec.to_builtins(entry.sources),
    }
    return leading | {
        name: value for name, value in msgspec.structs.asdict(entry).items() if name not in leading
    }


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


def print_entries(entries: Iterable[Entry], as_json: bool, otherwise: str = "No entries.") -> None:
    if as_json:
        print_json([entry_json(entry) for entry in entries])
    elif text := "\n".join(map(entry_line, entries)):
        say(text)
    else:
        remark(otherwise)


def change_set_json(change_set: ChangeSet) -> dict[str, object]:
    from memcurator.sharing import changelog

    return {
        "id": change_set.id,
        "at": change_set.at,
        "route": change_set.route,
        "undoes": change_set.undoes or None,
        "changes": [changelog.fields(line) for line in changelog.lines([change_set])],
        "files": [delta.name for delta in change_set.deltas if isinstance(delta, FileDelta)],
    }


def print_notes(notes: Iterable[str]) -> None:
    if text := "\n".join(notes):
        remark(text)


def print_written(written: "Written", as_json: bool) -> None:
    from memcurator.review.effects import effects

    print_notes(written.notes)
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
