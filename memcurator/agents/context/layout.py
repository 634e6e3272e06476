"""The words in which entries reach an agent. Every hook imports this, so it imports little."""

from memcurator.tags import CONTEXT_TAG

# Under Claude Code's 10,000 characters and Codex's 2,500 tokens, the least that any agent takes.
AGENT_MAX_CHARS = 8000
AGENT_MAX_TOKENS = 2400
MAX_BYTES = 6000  # with a prompt or a call: under those limits in any script
MOST_BY_WORDS = 3

OPENING = f"<{CONTEXT_TAG}>"
CLOSING = f"</{CONTEXT_TAG}>"
STALE_MARK = "(may be stale) "
STOPPED_FOR = "memcurator stopped this call once, for your rule:"
STOPPED = (
    "This call did not run. It was stopped, once, by the user's own rule below. Follow the rule; "
    "or, if the call is still right, make the same call again and it will go through."
)


def entry_line(text: str, day: str, is_stale: bool) -> str:
    return f"- {STALE_MARK if is_stale else ''}{text} ({day})"


def called_for(lines: list[str]) -> str:
    return wrapped("Approved notes that may bear on this:", lines)


def wrapped(introduction: str, lines: list[str]) -> str:
    return "\n".join([OPENING, *filter(None, [introduction]), *lines, CLOSING, ""]) if lines else ""
