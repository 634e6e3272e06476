"""What a project no longer holds, and how a path is known by its end."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from memcurator.health.codebase.definitions import is_foreign
from memcurator.health.codebase.history import UNCOMMITTED, Moment, Removed


class Loss(NamedTuple):
    when: Moment = UNCOMMITTED
    moved_to: str = ""


class Paths:
    """Files and their folders, found by how they end: `db/pool.py` finds `src/db/pool.py`."""

    def __init__(self, files: Iterable[str]) -> None:
        self._by_name: defaultdict[str, dict[str, None]] = defaultdict(dict)
        for path in files:
            while path:
                folder, _, name = path.rpartition("/")
                if path in self._by_name[name]:
                    break
                self._by_name[name][path] = None
                path = folder

    def ending_in(self, cited: str) -> list[str]:
        namesakes = self._by_name.get(cited.rpartition("/")[2], {})
        if cited in namesakes:
            return [cited]
        return [path for path in namesakes if path.endswith(f"/{cited}")]

    def only_namesake(self, path: str) -> str:
        """The one path with the same last part, if there is exactly one."""
        namesakes = self._by_name.get(path.rpartition("/")[2], {})
        return next(iter(namesakes)) if len(namesakes) == 1 else ""


class Departures:
    """Each file and folder that left the project: when it last did, and where it is now."""

    def __init__(
        self, removals: Sequence[tuple[Moment, Removed]], present: set[str], paths: Paths
    ) -> None:
        self._present, self._present_paths = present, paths
        self._files: dict[str, Loss] = {}
        self._folders: defaultdict[str, list[str]] = defaultdict(list)
        for when, removed in removals:
            for old, new in removed.files.items():
                if old not in self._files and not is_foreign(old):
                    self._files[old], folder = Loss(when, self._whereabouts(new)), old
                    while folder := folder.rpartition("/")[0]:
                        self._folders[folder].append(old)
        self._paths = Paths(self._files)

    def latest(self, cited: str) -> tuple[str, Loss] | None:
        path = next(iter(self._paths.ending_in(cited)), "")
        if not path:
            return None
        if path not in self._files:
            return path, self._of_folder(path)
        loss = self._files[path]
        if not loss.when.commit and not loss.moved_to:
            # Git sees a move only once both ends are staged.
            loss = loss._replace(moved_to=self._present_paths.only_namesake(path))
        return path, loss

    def _whereabouts(self, path: str) -> str:
        """Commits come newest first, so any later move of this path is already known."""
        if path in self._present:
            return path
        return self._files[path].moved_to if path in self._files else ""

    def _of_folder(self, folder: str) -> Loss:
        """A folder has moved if the files that left it last all went to one place."""
        files = self._folders[folder]
        last = self._files[files[0]]
        targets = set()
        for file in files:
            loss, inside = self._files[file], file.removeprefix(folder)
            if loss.when == last.when and loss.moved_to.endswith(inside):
                targets.add(loss.moved_to.removesuffix(inside))
        return last._replace(moved_to=targets.pop() if len(targets) == 1 else "")
