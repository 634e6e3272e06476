"""A block in GEMINI.md."""

from pathlib import Path

from memcurator.sharing.exports.target import Target
from memcurator.sharing.sync.destination import Destination


def destination(root: Path) -> Destination:
    return Destination(root / "GEMINI.md")


TARGET = Target(destination, {"gemini-cli": ""})
