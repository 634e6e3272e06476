"""A block in AGENTS.md, which most agents read."""

from collections.abc import Iterator
from pathlib import Path

from memcurator.sharing.exports.target import Target, Texts, longer_than
from memcurator.sharing.sync.destination import Destination

AGENTS = {"codex": "", "claude-code": "Put @AGENTS.md in that file, or export to claude-rules."}


def destination(root: Path) -> Destination:
    return Destination(root / "AGENTS.md")


def cautions(_: Path, texts: Texts) -> Iterator[str]:
    return longer_than(500, texts, "Cursor advises at most {limit}")


TARGET = Target(destination, AGENTS, cautions)
