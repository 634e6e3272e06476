"""A block in AGENTS.md, which most agents read."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from memcurator.sharing.exports import gemini_md
from memcurator.sharing.exports.target import Target, Texts, longer_than, peek
from memcurator.sharing.sync.destination import Destination, real

NAME = "AGENTS.md"
OVERRIDE = "AGENTS.override.md"
CODEX_BYTES = 32 * 1024

_CLAUDE_FILES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
_IMPORT = re.compile(r"(?<!\S)@(?:\.\.?/)?AGENTS\.md")


def destination(root: Path) -> Destination:
    return Destination(root / NAME)


def readers(root: Path) -> set[str]:
    reads = {
        "Claude Code": not _hides_it_from_claude(root),
        "Codex": not (root / OVERRIDE).exists(),
        "Gemini CLI": NAME in gemini_md.context_files(root),
        "Cursor": True,
        "Copilot": True,
    }
    return {agent for agent, it_does in reads.items() if it_does}


def cautions(root: Path, texts: Texts) -> Iterator[str]:
    if (root / OVERRIDE).exists():
        yield f"Codex ignores {NAME} here, because {OVERRIDE} is beside it."
    if hider := _hides_it_from_claude(root):
        yield (
            f"Claude Code ignores {NAME} here, because of {hider.name}: "
            f"put @{NAME} in that file, or export to claude-rules."
        )
    codex = Path(os.environ.get("CODEX_HOME") or "~/.codex").expanduser()
    personal = peek(codex / OVERRIDE) or peek(codex / NAME)
    if (size := len("".join((personal, *texts.values())).encode())) > CODEX_BYTES:
        yield f"Codex cuts instructions after 32 KiB, and these come to {size:,} bytes."
    yield from longer_than(500, texts, "Cursor advises at most {limit}")


def _hides_it_from_claude(root: Path) -> Path | None:
    paths = (folder / name for folder in (root, *root.parents) for name in _CLAUDE_FILES)
    personal = real(Path.home() / ".claude" / "CLAUDE.md")
    found = [path for path in paths if os.path.isfile(path) and real(path) != personal]
    linked = (real(path) == real(root / NAME) or _IMPORT.search(peek(path)) for path in found)
    return None if any(linked) else next(iter(found), None)


TARGET = Target(destination, readers, cautions)
