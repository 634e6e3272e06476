"""A rule file for Claude Code. A new CLAUDE.md would stop it from reading AGENTS.md."""

from collections.abc import Iterator
from pathlib import Path

from memcurator.sharing import front_matter
from memcurator.sharing.exports.target import Target, Texts, longer_than
from memcurator.sharing.sync.destination import Destination

MAX_BYTES = 4 * 1024 * 1024


def destination(root: Path) -> Destination:
    return Destination(root / ".claude" / "rules" / "memcurator.md")


def cautions(_: Path, texts: Texts) -> Iterator[str]:
    for path, text in texts.items():
        if len(text.encode()) > MAX_BYTES:
            yield f"Claude Code skips {path.name}, because it is larger than 4 MiB."
        if "paths" in front_matter.split(text)[0]:
            yield f"Claude Code loads {path.name} only for the files in its `paths`."
    yield from longer_than(200, texts, "Claude Code advises at most {limit}")


TARGET = Target(destination, lambda _: {"Claude Code"}, cautions)
