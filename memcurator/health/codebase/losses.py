"""What a project no longer holds, and how a path is known by its end."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from memcurator.health.codebase.history import UNCOMMITTED, Moment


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
