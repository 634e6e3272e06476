"""The files that the paths of an import stand for, and the exports among them."""

from collections.abc import Sequence
from pathlib import Path

from memcurator.files import real
from memcurator.rulefiles import discovery
from memcurator.sharing.backups import is_backup
from memcurator.sharing.exports.destination import INDEX, Destination, is_managed
from memcurator.sharing.exports.targets import TARGETS
from memcurator.sharing.places import Places, destination_holding, global_destinations
from memcurator.sharing.sync.change import Incoming


class Selection:
    def __init__(self, places: Places, paths: Sequence[Path]) -> None:
        # A file keeps its own name even if it is a link, because the name says what it is.
        self.paths = [
            real(each.parent) / each.name if each.is_file() else real(each) for each in paths
        ]
        self._known = places.known_destinations() + global_destinations()
        found = {real(file): file for path in self.paths for file in self._files_at(path)}
        self._covered = {*self.paths, *found}
        self.backups = [path for path in self.paths if path.is_file() and is_backup(path)]
        self.files = [file for file in found.values() if file not in self.backups]
        managed = filter(is_managed, self.files)
        self.destinations = dict.fromkeys(destination_holding(it, self._known) for it in managed)

    def includes(self, change: Incoming, destination: Destination) -> bool:
        path = change.line.path
        if not change.version and not destination.per_topic and destination not in self._known:
            return False  # a copy of one file need not hold every entry
        if not path.exists():
            path = destination.path / INDEX
        return not self._covered.isdisjoint((path, *path.parents))

    def _files_at(self, path: Path) -> list[Path]:
        if not path.is_dir():
            return [path]
        usual = [target.destination(path) for target in TARGETS.values()]  # in another checkout
        within = (each for each in self._known + usual if each.path.is_relative_to(path))
        ours = [file for each in within for file in each.files() if is_managed(file)]
        return [*discovery.files_in(path), *ours]
