"""Where a checkout's memory is exported, and what was last agreed with each such place."""

from contextlib import AbstractContextManager
from pathlib import Path

from msgspec.structs import replace

from memcurator.files import locked, real
from memcurator.git import Checkout
from memcurator.rulefiles.personal import Personal
from memcurator.sharing.exports.destination import Destination
from memcurator.sharing.exports.targets import TARGETS
from memcurator.sharing.sync.comparison import Comparison
from memcurator.sharing.sync.state import SyncState
from memcurator.state import load, save
from memcurator.store import Store
from memcurator.store.agreed_exports import Agreement
from memcurator.text import fingerprint


class Places:
    def __init__(self, store: Store, checkout: Checkout) -> None:
        self.store, self.checkout, self.root = store, checkout, checkout.root

    def destination_for(self, target: str, output: Path | None = None) -> Destination:
        """Links are followed, so that one file is one destination under any name."""
        usual = TARGETS[target].destination(self.root)
        return replace(usual, path=real(output or usual.path))

    def exported(self) -> list[Destination]:
        """All that the project has exported to, from any checkout."""
        states = (it for it in _states_in(self.store.folder / "sync") if it.target in TARGETS)
        return [self.destination_for(state.target, Path(state.path)) for state in states]

    def known_destinations(self) -> list[Destination]:
        """Each target's usual place, and any other in this checkout that has been exported to."""
        found = [self.destination_for(target) for target in TARGETS]
        found += (each for each in self.exported() if each.path.is_relative_to(self.root))
        return list({destination.path: destination for destination in found}.values())

    def personal(self) -> Personal:
        return Personal(self.root, self.store.folder)

    def agreement(self, destination: Destination) -> Agreement:
        return Agreement(self.store, self.root, destination.path)

    def compare(self, destination: Destination) -> Comparison:
        states = _states_in(self._state_file(destination).parent)
        return Comparison(destination, self.store.read(), states)

    def state_of(self, destination: Destination) -> SyncState:
        saved = load(self._state_file(destination), SyncState)
        return saved or SyncState(str(destination.path), destination.per_topic)

    def save(self, destination: Destination, state: SyncState) -> None:
        save(self._state_file(destination), state, sync=True)

    def in_turn(self, destination: Destination) -> AbstractContextManager[None]:
        """Keep other processes from exporting between our comparison and our write."""
        return locked(self._state_file(destination).with_name("export"))

    def _state_file(self, destination: Destination) -> Path:
        folder = self.store.home.global_store if destination.is_global else self.store.folder
        return folder / "sync" / f"{fingerprint(str(destination.path))}.json"


def _states_in(folder: Path) -> list[SyncState]:
    # Losing a state is safe: any difference from the files then needs a decision.
    return list(filter(None, (load(path, SyncState) for path in sorted(folder.glob("*.json")))))


def shown(path: Path) -> str:
    """As the user would type it."""
    try:
        return str(path.relative_to(real(Path.cwd())))
    except (ValueError, FileNotFoundError):  # it lies elsewhere, or the current folder is gone
        return str(path)
