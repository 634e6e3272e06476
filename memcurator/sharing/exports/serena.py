"""Serena's memories: a file a topic, which the agent picks by name."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from memcurator.errors import MemcuratorError
from memcurator.files import read_text
from memcurator.sharing import front_matter
from memcurator.sharing.exports.destination import Destination

READ_ONLY, IGNORED = "read_only_memory_patterns", "ignored_memory_patterns"


def destination(root: Path) -> Destination:
    protected = patterns(root, READ_ONLY) + patterns(root, IGNORED)
    return Destination(_folder(root) / "memories", per_topic=True, protected=protected)


def global_destination() -> Destination:
    """Serena looks for `global/x` in its own folder, never in a project's."""
    protected = _compiled(_settings(), READ_ONLY) + _compiled(_settings(), IGNORED)
    return Destination(_home() / "memories", per_topic=True, indexed=False, protected=protected)


def warnings(root: Path) -> Iterator[str]:
    if not destination(root).files():
        yield "Serena skips its onboarding once a project has memories, as this one now does."
    elif (core := _folder(root) / "memories" / "core.md").exists() and (
        "mem:project_overview" not in _peek(core)
    ):
        yield "Serena starts from core.md: mention `mem:project_overview` there."


def patterns(root: Path, key: str) -> tuple[re.Pattern[str], ...]:
    """One list of patterns for memory names, from the user's settings and the project's."""
    project = front_matter.fields(_peek(_folder(root) / "project.yml"))
    return _compiled(_settings(), key) + _compiled(project, key)


def _compiled(settings: front_matter.Fields, key: str) -> tuple[re.Pattern[str], ...]:
    try:
        return tuple(map(re.compile, settings.get(key, ())))
    except re.error as error:
        raise MemcuratorError(f"Serena's {key} holds a bad pattern: {error}") from error


def _home() -> Path:
    return Path(os.path.expanduser(os.environ.get("SERENA_HOME") or "~/.serena"))


def _settings() -> front_matter.Fields:
    return front_matter.fields(_peek(_home() / "serena_config.yml"))


def _folder(root: Path) -> Path:
    """The configured folder, unless only the usual one exists."""
    usual = root / ".serena"
    template = next(iter(_settings().get("project_serena_folder_location", ())), "")
    if not template:
        return usual
    named = template.replace("$projectDir", str(root)).replace("$projectFolderName", root.name)
    configured = root / os.path.expanduser(named)
    return usual if usual.is_dir() and not configured.is_dir() else configured


def _peek(path: Path) -> str:
    """One of Serena's own files. If it cannot be read, it is empty."""
    with suppress(MemcuratorError):
        return read_text(path)
    return ""
