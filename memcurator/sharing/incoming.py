"""The changes that wait in exported files: a teammate's after a pull, or edits made by hand."""

from pathlib import Path
from typing import NamedTuple

from memcurator.errors import MemcuratorError
from memcurator.sharing.places import Places
from memcurator.store.agreed_exports import note_agreed


class TeamChanges(NamedTuple):
    changes: int
    paths: list[Path]  # the exports that hold them


def incoming(places: Places) -> TeamChanges:
    """A change that has reached several exports counts once."""
    changes: set[str] = set()
    paths = []
    for destination in places.known_destinations():
        try:
            if not any(destination.managed()):
                continue
            found = {each.line.id or each.anchor for each in places.compare(destination).incoming}
        except MemcuratorError:
            found = {str(destination.path)}  # importing it says what is wrong
        if found:
            changes |= found
            paths.append(destination.path)
        else:
            note_agreed(places.store.folder, places.root, destination.path)
    return TeamChanges(len(changes), paths)
