"""Where Serena keeps its memories, and which of them its settings protect."""

import os
import re
from contextlib import suppress
from pathlib import Path

from memcurator.errors import MemcuratorError
from memcurator.files import read_text
from memcurator.rulefiles import front_matter

READ_ONLY, IGNORED = "read_only_memory_patterns", "ignored_memory_patterns"


def patterns(root: Path | None, *keys: str) -> tuple[re.Pattern[str], ...]:
    """For names of memories, from the user's settings and from those of the project at `root`."""
    project = front_matter.fields(peek(folder(root) / "project.yml")) if root else {}
    listed = (it for fields in (_settings(), project) for key in keys for it in fields.get(key, ()))
    try:
        return tuple(map(re.compile, listed))
    except re.error as error:
        raise MemcuratorError(f"Serena's settings hold a bad pattern: {error}") from error


def home() -> Path:
    return Path(os.path.expanduser(os.environ.get("SERENA_HOME") or "~/.serena"))


def _settings() -> front_matter.Fields:
    return front_matter.fields(peek(home() / "serena_config.yml"))


def folder(root: Path) -> Path:
    """The configured folder, unless only the usual one exists."""
    usual = root / ".serena"
    template = next(iter(_settings().get("project_serena_folder_location", ())), "")
    if not template:
        return usual
    named = template.replace("$projectDir", str(root)).replace("$projectFolderName", root.name)
    configured = root / os.path.expanduser(named)
    return usual if usual.is_dir() and not configured.is_dir() else configured


def peek(path: Path) -> str:
    """One of Serena's own files. If it cannot be read, it is empty."""
    with suppress(MemcuratorError):
        return read_text(path)
    return ""
