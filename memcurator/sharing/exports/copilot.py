"""A block in GitHub Copilot's instructions for the whole repository."""

from pathlib import Path

from memcurator.sharing.exports.target import Target
from memcurator.sharing.sync.destination import Destination


def destination(root: Path) -> Destination:
    return Destination(root / ".github" / "copilot-instructions.md")


TARGET = Target(destination, {"copilot": ""})
