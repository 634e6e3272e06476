"""The places that memory can be exported to. A new one is a line in this table."""

from pathlib import Path

from msgspec import Struct

from memcurator.files import real
from memcurator.rulefiles import serena
from memcurator.sharing.exports.destination import Destination

SERENA = "serena"

_ALWAYS_ON = (
    "---\ndescription: What earlier sessions learned about this project\nalwaysApply: true\n---\n"
)


class Target(Struct, frozen=True):
    place: str  # from the checkout's root; a folder has a file for each topic
    agents: dict[str, str] = {}  # those that it is meant for, and what to do if one ignores it
    preamble: str = ""

    def destination(self, root: Path) -> Destination:
        if self is TARGETS[SERENA]:  # its settings may move its folder, and protect memories
            protected = serena.patterns(root, serena.READ_ONLY, serena.IGNORED)
            return Destination(
                serena.folder(root) / "memories", per_topic=True, protected=protected
            )
        return Destination(root / self.place, self.place.endswith("/"), self.preamble)


def global_destination() -> Destination:
    """Serena looks for `global/x` in its own folder. Other targets keep those with the rest."""
    protected = serena.patterns(None, serena.READ_ONLY, serena.IGNORED)
    return Destination(
        real(serena.home() / "memories"), per_topic=True, protected=protected, is_global=True
    )


# `json` is no destination to keep in step but a copy of the store: see sharing/backups.py.
TARGETS = {
    SERENA: Target(".serena/memories/"),
    "markdown": Target("docs/memory/"),
    "agents-md": Target(
        "AGENTS.md",
        {"codex": "", "claude-code": "Put @AGENTS.md in that file, or export to claude-rules."},
    ),
    # Not CLAUDE.md, since a new one would stop Claude Code from reading AGENTS.md.
    "claude-rules": Target(".claude/rules/memcurator.md", {"claude-code": ""}),
    "gemini-md": Target("GEMINI.md", {"gemini-cli": ""}),
    "cursor": Target(
        ".cursor/rules/memcurator.mdc",
        {"cursor": "It needs .mdc and `alwaysApply` set to true."},
        _ALWAYS_ON,
    ),
    "copilot": Target(".github/copilot-instructions.md", {"copilot": ""}),
}
