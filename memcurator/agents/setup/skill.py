"""The skill that has an agent propose what a session taught.

Its body lies inside the context tag, so that a transcript's copy is never learned from.
"""

from importlib.resources import files
from pathlib import Path

from msgspec import Struct

from memcurator.agents.setup.files import Receipt

SKILL_NAME = "memcurator-remember"

_MARK = (
    "<!-- `memcurator setup` replaces and removes this file. Delete this line to keep edits. -->"
)


class SkillFile(Struct, frozen=True):
    path: Path
    wanted: bool = True  # if not, set-up only takes a copy of ours away

    def ours(self, text: str | None) -> str:
        return text if text and _MARK in text else ""

    def added(self, text: str | None, receipt: Receipt) -> str | None:
        if not self.wanted:
            return text and self.removed(text, receipt)
        return text if text is not None and _MARK not in text else f"{_skill()}\n{_MARK}\n"

    def removed(self, text: str, receipt: Receipt) -> str | None:
        return None if _MARK in text else text

    def remarks(self, text: str | None, removing: bool) -> list[str]:
        is_own = text is not None and _MARK not in text
        return [f"{self.path} is your own; it is kept."] if is_own and not removing else []


def skill_prompt() -> str:
    """The skill without its front matter."""
    return _skill().split("---\n", 2)[2].strip()


def _skill() -> str:
    return files("memcurator.agents.setup").joinpath("SKILL.md").read_text(encoding="utf-8")
