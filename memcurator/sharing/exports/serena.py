"""Serena's memories: a file a topic, which the agent picks by name."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from memcurator.errors import MemcuratorError
from memcurator.sharing import front_matter
from memcurator.sharing.exports import markdown
from memcurator.sharing.exports.target import Target, Texts, peek
from memcurator.sharing.sync.destination import Destination

READ_ONLY, IGNORED = "read_only_memory_patterns", "ignored_memory_patterns"


def destination(root: Path) -> Destination:
    protected = patterns(root, READ_ONLY) + patterns(root, IGNORED)
    return Destination(_folder(root) / "memories", per_topic=True, protected=protected)


def global_destination() -> Destination:
    """Serena looks for `global/x` in its own folder, never in a project's."""
    protected = _compiled(_settings(), READ_ONLY) + _compiled(_settings(), IGNORED)
    return Destination(_home() / "memories", per_topic=True, indexed=False, protected=protected)


def cautions(root: Path, texts: Texts) -> Iterator[str]:
    if not destination(root).files():
        yield "Serena skips its onboarding once a project has memories, as this one now does."
    elif (core := _folder(root) / "memories" / "core.md").exists() and (
        "mem:project_overview" not in peek(core)
    ):
        yield "Serena starts from core.md: mention `mem:project_overview` there."
    yield from markdown.cautions(root, texts)


def patterns(root: Path, key: str) -> tuple[re.Pattern[str], ...]:
    """One list of patterns for memory names, from the user's settings and the project's."""
    project = front_matter.fields(peek(_folder(root) / "project.yml"))
    return _compiled(_settings(), key) + _compiled(project, key)


def _compiled(settings: front_matter.Fields, key: str) -> tuple[re.Pattern[str], ...]:
    try:
        return tuple(map(re.compile, settings.get(key, ())))
    except re.error as error:
        raise MemcuratorError(f"Serena's {key} holds a bad pattern: {error}") from error


def _home() -> Path:
    return Path(os.environ.get("SERENA_HOME") or "~/.serena").expanduser()


def _settings() -> front_matter.Fields:
    return front_matter.fields(peek(_home() / "serena_config.yml"))


def _folder(root: Path) -> Path:
    """The configured folder, unless only the usual one exists."""
    usual = root / ".serena"
    template = next(iter(_settings().get("project_serena_folder_location", ())), "")
    if not template:
        return usual
    named = template.replace("$projectDir", str(root)).replace("$projectFolderName", root.name)
    configured = root / Path(named).expanduser()
    return usual if usual.is_dir() and not configured.is_dir() else configured


TARGET = Target(destination, cautions=cautions, global_destination=global_destination)
