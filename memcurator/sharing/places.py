"""Where a checkout's memory is exported, and what was last agreed with each such place."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from memcurator.files import locked, real
from memcurator.git import Checkout
from memcurator.rulefiles.personal import Personal
from memcurator.sharing.exports.destination import INDEX, Destination, is_managed
from memcurator.sharing.exports.targets import TARGETS
from memcurator.sharing.sync.comparison import Comparison
from memcurator.sharing.sync.state import SyncStates
from memcurator.store import Store
from memcurator.store.agreed_exports import Agreement


class Places:
    def __init__(self, store: Store, checkout: Checkout) -> None:
        self.store, self.checkout, self.root = store, checkout, checkout.root

    def destination_for(self, target: str, output: Path | None = None) -> Destination:
        """Links are followed, so that one file is one destination under any name."""
        usual = TARGETS[target].destination(self.root)
        return replace(usual, path=real(output or usual.path))

    def known_destinations(self) -> list[Destination]:
        """Each target's usual place, and any other in this checkout that has been exported to."""
        exported = (state for state in self.states_of().all() if state.target in TARGETS)
        found = [self.destination_for(target) for target in TARGETS]
        found += [
            self.destination_for(state.target, Path(state.path))
            for state in exported
            if Path(state.path).is_relative_to(self.root)
        ]
        return list({destination.path: destination for destination in found}.values())

    def personal(self) -> Personal:
        return Personal(self.root, self.store.folder)

    def states_of(self, destination: Destination | None = None) -> SyncStates:
        """Global entries that live apart are exported from every project, so that is shared."""
        shared = destination is not None and destination in global_destinations()
        return SyncStates(self.store.home.global_store if shared else self.store.folder)

    def agreement(self, destination: Destination) -> Agreement:
        return Agreement(self.store, self.root, destination.path)

    def compare(self, destination: Destination) -> Comparison:
        return Comparison(destination, self.store.read(), self.states_of(destination).all())

    @contextmanager
    def in_turn(self, destination: Destination) -> Iterator[SyncStates]:
        """Keep other processes from exporting between our comparison and our write."""
        states = self.states_of(destination)
        with locked(states.folder / "export"):
            yield states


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


def shown(path: Path) -> str:
    """As the user would type it."""
    try:
        return str(path.relative_to(real(Path.cwd())))
    except (ValueError, FileNotFoundError):  # it lies elsewhere, or the current folder is gone
        return str(path)
