"""A change set that spans a project's store and the global one is two halves with one id."""

from collections.abc import Iterable

from msgspec.structs import replace

from memcurator.model.history import AliasDelta, ChangeSet, Delta, EntryDelta
from memcurator.model.memory import Entry
from memcurator.model.topics import is_global


def in_order(change_set: ChangeSet) -> list[tuple[bool, ChangeSet]]:
    """The writes that it takes, each with whether it is the global store's.

    What that store gains is written first, so that a crash can duplicate an entry but not lose it.
    """
    own, shared = (_half(change_set.deltas, everywhere=each) for each in (False, True))
    if not own or not shared:
        return [(bool(shared), change_set)]
    gains = tuple(
        it for it in shared if isinstance(it, EntryDelta) and it.after and not it.after.pruned
    )
    steps = [(True, gains), (False, own), (True, () if gains == shared else shared)]
    return [(where, replace(change_set, deltas=it, partial=True)) for where, it in steps if it]


def _half(deltas: Iterable[Delta], *, everywhere: bool) -> tuple[Delta, ...]:
    """What one store must know. Of an entry that moves, it learns only its own side."""

    def side(entry: Entry | None) -> Entry | None:
        return entry if entry and is_global(entry.topic) == everywhere else None

    found: list[Delta] = []
    for delta in deltas:
        if isinstance(delta, EntryDelta):
            before, after = side(delta.before), side(delta.after)
            if before or after:
                found.append(replace(delta, before=before, after=after))
        elif isinstance(delta, AliasDelta) == everywhere:
            found.append(delta)
    return tuple(found)


def joined(own: list[ChangeSet], shared: list[ChangeSet], project: str) -> list[ChangeSet]:
    """One history, oldest first. Only another project's change sets are left partial."""
    whole: dict[str, ChangeSet] = {}
    for change_set in (*own, *shared):
        if other := whole.get(change_set.id):
            change_set = replace(other, deltas=_rejoined(other.deltas, change_set.deltas))
        elif change_set.partial and change_set.project == project:
            change_set = replace(change_set, partial=False)
        whole[change_set.id] = change_set
    return sorted(whole.values(), key=lambda change_set: change_set.serial)


def _rejoined(first: Iterable[Delta], second: Iterable[Delta]) -> tuple[Delta, ...]:
    deltas = {(type(delta), delta.key): delta for delta in first}
    for delta in second:
        other = deltas.get((type(delta), delta.key))
        if isinstance(delta, EntryDelta) and isinstance(other, EntryDelta):
            delta = replace(
                delta, before=delta.before or other.before, after=delta.after or other.after
            )
        deltas[type(delta), delta.key] = delta
    return tuple(deltas.values())
