"""Where memcurator keeps its own files."""

import os
import sys
from pathlib import Path

_XDG_VARIABLES = ("XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME")
_USUAL_FOLDERS = {
    "linux": (".local/share", ".config", ".cache"),
    "darwin": ("Library/Application Support", "Library/Application Support", "Library/Caches"),
}


class Home:
    """The data, config and cache folders. MEMCURATOR_HOME moves all three."""

    def __init__(self, root: Path | None = None) -> None:
        chosen = root or os.environ.get("MEMCURATOR_HOME")
        self.root = Path(os.path.expanduser(chosen)).absolute() if chosen else None
        if self.root:
            self.data = self.config = self.root
            self.cache = self.data / "cache"
        else:
            self.data, self.config, self.cache = _platform_folders()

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


def _platform_folders() -> list[Path]:
    """The answers of platformdirs, without it where they are simple: it slows a hook by a third."""
    if usual := _USUAL_FOLDERS.get(sys.platform):
        moved = (os.environ.get(variable, "") for variable in _XDG_VARIABLES)
        return [
            (Path(folder) if os.path.isabs(folder) else Path.home() / default) / "memcurator"
            for folder, default in zip(moved, usual, strict=True)
        ]
    from platformdirs import PlatformDirs

    folders = PlatformDirs("memcurator", appauthor=False)
    return [folders.user_data_path, folders.user_config_path, folders.user_cache_path]
