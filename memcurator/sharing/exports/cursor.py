"""An always-on rule for Cursor."""

from collections.abc import Iterator
from pathlib import Path

from memcurator.sharing.exports.target import Target, Texts, longer_than
from memcurator.sharing.sync.destination import Destination

PREAMBLE = (
    "---\ndescription: What earlier sessions learned about this project\nalwaysApply: true\n---\n"
)


def destination(root: Path) -> Destination:
    return Destination(root / ".cursor" / "rules" / "memcurator.mdc", preamble=PREAMBLE)


def cautions(_: Path, texts: Texts) -> Iterator[str]:
    return longer_than(500, texts, "Cursor advises at most {limit}")


TARGET = Target(destination, {"cursor": "It needs .mdc and `alwaysApply` set to true."}, cautions)
