"""The files that the paths of an import stand for, and the exports among them."""

from collections.abc import Sequence
from pathlib import Path

from memcurator.files import real
from memcurator.rulefiles import discovery
from memcurator.sharing.backups import is_backup
from memcurator.sharing.exports.destination import INDEX, Destination, is_managed
from memcurator.sharing.exports.targets import TARGETS, global_destination
from memcurator.sharing.places import Places
from memcurator.sharing.sync.comparison import Incoming


class Selection:
    def __init__(self, places: Places, paths: Sequence[Path]) -> None:
        # A file keeps its own name even if it is a link, because the name says what it is.
        self.paths = [
            real(each.parent) / each.name if each.is_file() else real(each) for each in paths
        ]
        self._known = [*places.known_destinations(), global_destination()]
        found = {real(file): file for path in self.paths for file in self._files_at(path)}
        self._covered = {*self.paths, *found}
        self.backups = [path for path in self.paths if path.is_file() and is_backup(path)]
        self.files = [file for file in found.values() if file not in self.backups]
        self.destinations = dict.fromkeys(map(self._holding, filter(is_managed, self.files)))

    def includes(self, change: Incoming, destination: Destination) -> bool:
        path = change.line.path
        if not change.version and not destination.per_topic and destination not in self._known:
            return False  # a copy of one file need not hold every entry
        if not path.exists():
            path = destination.path / INDEX
        return not self._covered.isdisjoint((path, *path.parents))

    def _holding(self, file: Path) -> Destination:
        """For a file with a block, wherever it has been copied or checked out."""
        file = real(file)
        if found := next((each for each in self._known if each.holds(file)), None):
            return found
        folder = next((each for each in file.parents if is_managed(each / INDEX)), None)
        in_topics = folder and (file.parent != folder or file.name == INDEX)
        return Destination(folder, per_topic=True) if folder and in_topics else Destination(file)

    def _files_at(self, path: Path) -> list[Path]:
        if not path.is_dir():
            return [path]
        usual = [target.destination(path) for target in TARGETS.values()]  # in another checkout
        within = (each for each in self._known + usual if each.path.is_relative_to(path))
        ours = [file for each in within for file in each.files() if is_managed(file)]
        return [*discovery.files_in(path), *ours]
