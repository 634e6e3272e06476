"""Reviews that were begun and not yet written, saved after every decision."""

from pathlib import Path

from memcurator.home import Home
from memcurator.text import fingerprint


class SavedReviews:
    def __init__(self, home: Home, project_id: str) -> None:
        self._folder = home.project(project_id) / "reviews"

    @staticmethod
    def name(key: str) -> str:
        return f"{fingerprint(key)}.json"

    def path(self, key: str) -> Path:
        return self._folder / self.name(key)

    def begun(self) -> set[str]:
        return {path.name for path in self._folder.glob("*.json")}
