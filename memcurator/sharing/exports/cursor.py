"""An always-on rule for Cursor."""

from collections.abc import Iterator
from pathlib import Path

from memcurator.sharing import front_matter
from memcurator.sharing.exports.target import Target, Texts, longer_than
from memcurator.sharing.sync.destination import Destination

PREAMBLE = (
    "---\ndescription: What earlier sessions learned about this project\nalwaysApply: true\n---\n"
)


def destination(root: Path) -> Destination:
    return Destination(root / ".cursor" / "rules" / "memcurator.mdc", preamble=PREAMBLE)


def cautions(_: Path, texts: Texts) -> Iterator[str]:
    for path, text in texts.items():
        if path.suffix != ".mdc":
            yield f"Cursor ignores {path.name}: a rule's name must end in .mdc."
        elif front_matter.split(text)[0].get("alwaysApply") != ["true"]:
            yield f"Cursor may not load {path.name}, because its `alwaysApply` is not true."
    yield from longer_than(500, texts, "Cursor advises at most {limit}")


TARGET = Target(destination, lambda _: {"Cursor"}, cautions)
