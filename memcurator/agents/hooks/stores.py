"""A session's stores as the quick hooks see them: through indexes, rebuilt if outdated."""

from functools import cached_property
from pathlib import Path

from memcurator.agents.context.index import EntryIndex, load_index, load_stale, version_of
from memcurator.belonging import project_id
from memcurator.git import Checkout
from memcurator.home import Home

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from memcurator.store import Store

NO_PROJECT = "none"  # never an id, so that a store opened with it holds only what is global


class Stores:
    def __init__(self, home: Home, folders: list[Path], cwd: Path) -> None:
        """The project is that of the first folder that has memory, else of the first."""
        self._home = home
        checkouts = {folder: Checkout(folder) for folder in dict.fromkeys([*folders, cwd])}
        ids = {folder: project_id(home, checkouts[folder]) or NO_PROJECT for folder in folders}
        self.start = next((it for it in ids if version_of(home.project(ids[it]))), folders[0])
        self.project_id, self.folder = ids[self.start], home.project(ids[self.start])
        self.is_known = self.project_id != NO_PROJECT
        # A session that has moved to another worktree edits the files there.
        is_within = checkouts[cwd].place == checkouts[self.start].place
        self.checkout = checkouts[cwd if is_within else self.start]
        self._folders = list(filter(version_of, (self.folder, home.global_store)))

    def __bool__(self) -> bool:
        return bool(self._folders)

    @cached_property
    def stale(self) -> set[str]:
        return load_stale(self.folder)

    @cached_property
    def indexes(self) -> list[EntryIndex]:
        return [load_index(folder) or self._rebuilt(folder) for folder in self._folders]

    def open(self) -> "Store":
        from memcurator.store import Store

        return Store(self._home, self.project_id)

    def _rebuilt(self, folder: Path) -> EntryIndex:
        from memcurator.agents.context.indexing import current_index

        return current_index(self.open(), folder)
