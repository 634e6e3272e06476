"""Unreviewed drafts. They live beside the store, and outlast the agents' own transcripts."""

from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from memcurator.files import locked
from memcurator.model.draft import Draft
from memcurator.state import load, save_words, version
from memcurator.store import Store
from memcurator.text import fingerprint


class Drafts:
    def __init__(self, store: Store) -> None:
        self._store, self._home = store, store.home

    def path(self, key: str) -> Path:
        return self._home.drafts / f"{fingerprint(key)}.json"

    def save(self, draft: Draft) -> None:
        save_words(self.path(draft.session.key), draft, self._store.read())

    def update(self, key: str, change: Callable[[Draft | None], Draft]) -> Draft:
        """Save what `change` makes of the kept draft, while no one else updates one."""
        with locked(self._home.drafts / "drafts"):
            draft = change(self.load(key))
            self.save(draft)
        return draft

    def amend(self, key: str, change: Callable[[Draft], Draft]) -> None:
        """The same, only if there is one."""
        if kept := self.load(key):
            self.update(key, lambda latest: change(latest or kept))

    def load(self, key: str) -> Draft | None:
        return self.load_file(self.path(key).name)

    def load_file(self, name: str) -> Draft | None:
        draft = load(self._home.drafts / name, Draft)
        if draft and any(each.erased for each in draft.candidates):
            # `forget` leaves a mark for a lesson's words. Its topic may give them away.
            left = tuple(each for each in draft.candidates if not each.erased)
            self.save(draft := replace(draft, candidates=left))
        return draft

    def versions(self) -> dict[str, int]:
        """Each draft's file name, and a number that changes when it does."""
        return {path.name: version(path) for path in self._home.drafts.glob("*.json")}
