"""A rule file for Claude Code. A new CLAUDE.md would stop it from reading AGENTS.md."""

from collections.abc import Iterator
from pathlib import Path

from memcurator.sharing.exports.target import Target, Texts, longer_than
from memcurator.sharing.sync.destination import Destination


def destination(root: Path) -> Destination:
    return Destination(root / ".claude" / "rules" / "memcurator.md")


def cautions(_: Path, texts: Texts) -> Iterator[str]:
    return longer_than(200, texts, "Claude Code advises at most {limit}")


TARGET = Target(destination, {"claude-code": ""}, cautions)
