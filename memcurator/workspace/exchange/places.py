"""The destinations that a workspace knows, and the state that it keeps of each."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from memcurator.delivery.exports import TARGETS
from memcurator.delivery.sync.comparison import Comparison
from memcurator.delivery.sync.destination import INDEX, Destination, is_managed, real
from memcurator.delivery.sync.state import SyncStates
from memcurator.files import locked
from memcurator.workspace.core import Workspace


def destination_for(workspace: Workspace, target: str, output: Path | None = None) -> Destination:
    """Links are followed, so that one file is one destination under any name."""
    usual = TARGETS[target].destination(workspace.root)
    return replace(usual, path=real(output or usual.path))


def known_destinations(workspace: Workspace) -> list[Destination]:
    """Each target's usual place, and any other in this checkout that has been exported to."""
    exported = (state for state in states_of(workspace).all() if state.target in TARGETS)
    found = [destination_for(workspace, target) for target in TARGETS]
    found += [
        destination_for(workspace, state.target, Path(state.path))
        for state in exported
        if Path(state.path).is_relative_to(workspace.root)
    ]
    return list({destination.path: destination for destination in found}.values())


def global_destination(target: str) -> Destination | None:
    """Where a target keeps global entries, if that is outside any project."""
    find = TARGETS[target].global_destination
    found = find() if find else None
    return found and replace(found, path=real(found.path))


def global_destinations() -> list[Destination]:
    return [found for target in TARGETS if (found := global_destination(target))]


def destination_holding(file: Path, known: list[Destination]) -> Destination:
    """For a file with a block, wherever it has been copied or checked out."""
    file = real(file)
    if found := next((each for each in known if each.holds(file)), None):
        return found
    folder = next((each for each in file.parents if is_managed(each / INDEX)), None)
    in_topics = folder and (file.parent != folder or file.name == INDEX)
    return Destination(folder, per_topic=True) if folder and in_topics else Destination(file)


def states_of(workspace: Workspace, destination: Destination | None = None) -> SyncStates:
    """Global entries that live apart are exported from every project, so their state is shared."""
    shared = destination is not None and destination in global_destinations()
    return SyncStates(workspace.home.global_store if shared else workspace.folder)


def compare(workspace: Workspace, destination: Destination) -> Comparison:
    return Comparison(destination, workspace.memory(), states_of(workspace, destination).all())


@contextmanager
def in_turn(workspace: Workspace, destination: Destination) -> Iterator[SyncStates]:
    """Keep other processes from exporting between our comparison and our write."""
    states = states_of(workspace, destination)
    with locked(states.folder / "export"):
        yield states


def shown(path: Path) -> str:
    """As the user would type it."""
    try:
        return str(path.relative_to(real(Path.cwd())))
    except (ValueError, FileNotFoundError):  # it lies elsewhere, or the current folder is gone
        return str(path)
