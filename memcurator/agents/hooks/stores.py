"""A folder's stores as hooks see them: through derived files, which are rebuilt if outdated."""

import json
from pathlib import Path

from memcurator.agents.context.brief import BRIEF_FILE, Brief, load_brief, load_stale, version_of
from memcurator.errors import Blocked
from memcurator.git import Checkout
from memcurator.home import Home

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from memcurator.agents.context.index import Index
    from memcurator.agents.context.loaded import LoadedText
    from memcurator.store import Store


class Stores:
    def __init__(self, home: Home, checkout: Checkout) -> None:
        self._home = home
        self._project_id = _project_id(home, checkout)
        # None in a folder that is not registered, which gets only what is global.
        self.project_folder = home.project(self._project_id) if self._project_id else None
        folders = filter(None, (self.project_folder, home.global_store))
        versions = ((folder, version_of(folder)) for folder in folders)
        # A brief with no store is looked into, since the store may have been lost.
        self._versions = {
            folder: version
            for folder, version in versions
            if version or (folder / BRIEF_FILE).exists()
        }

    def __bool__(self) -> bool:
        return bool(self._versions)

    def stale(self) -> set[str]:
        return load_stale(self.project_folder) if self.project_folder else set()

    def briefs(self, loaded: "LoadedText") -> dict[Path, Brief]:
        """For each store's folder, without the entries that the agent loads."""
        return {folder: self._brief(folder, loaded) for folder in self._versions}

    def indexes(self) -> "list[Index]":
        return [self._index(folder) for folder in self._versions]

    def _brief(self, folder: Path, loaded: "LoadedText") -> Brief:
        version = self._versions[folder]
        if loaded and (trimmed := load_brief(folder, version, loaded.checksum)):
            return trimmed
        brief = load_brief(folder, version)
        if brief and not loaded:
            return brief
        if brief and brief.is_complete:
            items = brief.items
            return brief.without(
                {id for _, id, _, text, words in items if loaded.states(text, words)}
            )
        # The slow way: once after a crash or an edit by hand, and in a store too large for its
        # brief, once after it or the agent's files have changed.
        from memcurator.agents.context.start import rebuild_brief

        return rebuild_brief(self._store(), folder, loaded)

    def _index(self, folder: Path) -> "Index":
        from memcurator.agents.context.index import load_index

        if index := load_index(folder, self._versions[folder]):
            return index
        from memcurator.agents.context.indexing import current_index

        return current_index(self._store(), folder)

    def _store(self) -> "Store":
        from memcurator.agents.context.start import NO_PROJECT
        from memcurator.store import Store

        return Store(self._home, self._project_id or NO_PROJECT)


def _project_id(home: Home, checkout: Checkout) -> str:
    """As `Registry.find` would answer; empty for a folder that is not registered."""
    try:
        projects = json.loads(home.registry.read_bytes()).get("projects", [])
        place = checkout.place
        by_place = [
            each
            for each in projects
            if place in each.get("places", ())
            and not checkout.supplants(
                each.get("births", {}).get(place, 0), each.get("remotes", [])
            )
        ]
        remote = "" if by_place else checkout.remote
        found = by_place or [each for each in projects if remote in each.get("remotes", ())]
        return str(found[0]["id"]) if found else ""
    except FileNotFoundError:
        return ""
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise Blocked(f"{home.registry} is damaged; see `memcurator doctor`") from error
