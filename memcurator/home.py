"""Where memcurator keeps its own files."""

import os
from pathlib import Path


class Home:
    """The data, config and cache folders. MEMCURATOR_HOME moves all three."""

    def __init__(self, root: Path | None = None) -> None:
        chosen = root or os.environ.get("MEMCURATOR_HOME")
        self.root = Path(chosen).expanduser().absolute() if chosen else None
        if self.root:
            self.data = self.config = self.root
            self.cache = self.data / "cache"
        else:
            from platformdirs import PlatformDirs

            folders = PlatformDirs("memcurator", appauthor=False)
            self.data = folders.user_data_path
            self.config = folders.user_config_path
            self.cache = folders.user_cache_path

        self.settings_file = self.config / "config.toml"
        self.themes = self.config / "themes"
        self.registry = self.data / "projects.json"
        self.projects = self.data / "projects"
        self.global_store = self.data / "global"
        self.drafts = self.data / "drafts"
        self.logs = self.data / "logs"

    def project(self, project_id: str) -> Path:
        """The folder of one project's store and of everything derived from it."""
        return self.projects / project_id
