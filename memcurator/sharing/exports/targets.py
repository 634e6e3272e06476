"""The places that memory can be exported to. A new one is a line in this table."""

from collections.abc import Callable, Iterable
from pathlib import Path

from msgspec import Struct

from memcurator.sharing.exports import serena
from memcurator.sharing.exports.destination import Destination

_ALWAYS_ON = (
    "---\ndescription: What earlier sessions learned about this project\nalwaysApply: true\n---\n"
)


class Target(Struct, frozen=True):
    """`destination` and `warnings` are given the root of the checkout."""

    destination: Callable[[Path], Destination]
    agents: dict[str, str] = {}  # those that it is meant for, and what to do if one ignores it
    warnings: Callable[[Path], Iterable[str]] = lambda _: ()
    global_destination: Callable[[], Destination] | None = None  # if those entries live apart


def _file(name: str, preamble: str = "") -> Callable[[Path], Destination]:
    return lambda root: Destination(root / name, preamble=preamble)


def _folder(name: str) -> Callable[[Path], Destination]:
    return lambda root: Destination(root / name, per_topic=True)


# `json` is no destination to keep in step but a copy of the store: see sharing/backups.py.
TARGETS = {
    "serena": Target(
        serena.destination, warnings=serena.warnings, global_destination=serena.global_destination
    ),
    "markdown": Target(_folder("docs/memory")),
    "agents-md": Target(
        _file("AGENTS.md"),
        {"codex": "", "claude-code": "Put @AGENTS.md in that file, or export to claude-rules."},
    ),
    # Not CLAUDE.md, since a new one would stop Claude Code from reading AGENTS.md.
    "claude-rules": Target(_file(".claude/rules/memcurator.md"), {"claude-code": ""}),
    "gemini-md": Target(_file("GEMINI.md"), {"gemini-cli": ""}),
    "cursor": Target(
        _file(".cursor/rules/memcurator.mdc", _ALWAYS_ON),
        {"cursor": "It needs .mdc and `alwaysApply` set to true."},
    ),
    "copilot": Target(_file(".github/copilot-instructions.md"), {"copilot": ""}),
}
