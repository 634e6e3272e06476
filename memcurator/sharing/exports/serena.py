"""Serena's memories: a file a topic, which the agent picks by name."""

from collections.abc import Iterator
from pathlib import Path

from memcurator.rulefiles import serena
from memcurator.sharing.exports.destination import Destination


def destination(root: Path) -> Destination:
    protected = serena.patterns(root, serena.READ_ONLY) + serena.patterns(root, serena.IGNORED)
    return Destination(serena.folder(root) / "memories", per_topic=True, protected=protected)


def global_destination() -> Destination:
    """Serena looks for `global/x` in its own folder, never in a project's."""
    settings = serena.settings()
    protected = serena.compiled(settings, serena.READ_ONLY) + serena.compiled(
        settings, serena.IGNORED
    )
    return Destination(
        serena.home() / "memories", per_topic=True, indexed=False, protected=protected
    )


def warnings(root: Path) -> Iterator[str]:
    if not destination(root).files():
        yield "Serena skips its onboarding once a project has memories, as this one now does."
    elif (core := serena.folder(root) / "memories" / "core.md").exists() and (
        "mem:project_overview" not in serena.peek(core)
    ):
        yield "Serena starts from core.md: mention `mem:project_overview` there."
