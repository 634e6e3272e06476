"""The places that memory can be exported to. A new one is a module and a line in this table."""

from memcurator.sharing.exports import (
    agents_md,
    claude_rules,
    copilot,
    cursor,
    gemini_md,
    markdown,
    serena,
)
from memcurator.sharing.exports.target import Target

# `json` is no destination to keep in step but a copy of the store: see backup.py.
TARGETS: dict[str, Target] = {
    "serena": serena.TARGET,
    "markdown": markdown.TARGET,
    "agents-md": agents_md.TARGET,
    "claude-rules": claude_rules.TARGET,
    "gemini-md": gemini_md.TARGET,
    "cursor": cursor.TARGET,
    "copilot": copilot.TARGET,
}
