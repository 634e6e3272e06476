"""Messages that programs send in the user's name with no mark but their words.

Where a record's structure says who wrote it, its reader goes by that. These are the rest.
"""

import re

from memcurator.model.transcript import TurnKind

# Each pattern is matched at the start of a message, which is then a program's to its end.
_PATTERNS: dict[TurnKind, tuple[str, ...]] = {
    "compaction": (
        r"This session is being continued from",
        r"Another language model started to solve this problem",
        r"<state_snapshot>",
    ),
    "interruption": (r"<turn_aborted>",),
    # What the button under a plan sends.
    "plan": (
        r"Implement the following plan:",
        r"PLEASE IMPLEMENT THIS PLAN:",
        r"A previous agent produced the plan below",
        r"(?:[^\n]{1,200}+\n\n)?Implement the plan as specified, it is attached",  # under its title
    ),
    "subagent": (
        r"(?:Another Claude session|A peer session|The coordinator) sent a message"
        r"(?: while you were working)?:",
    ),
    "": (
        # Buttons that tell the agent to go on.
        r"Implement the plan\.$",
        r"Continue from where you left off\.$",
        r'@\w+ (?:Try Again$|(?:Continue|Pause|Accept|Dismiss|Enable): ")',
        r"The user approved switching to act mode\.",
        r"System: Please continue\.",
        r"\[TASK RESUMPTION\]",
        # Built-in commands, expanded.
        r"Review the current code changes \(staged, unstaged, and untracked files\) and provide",
        r"Review the code changes (?:against the base branch '|introduced by commit )[^\n]*"
        r"Provide prioritized, actionable findings\.$",
        r"Generate a file named AGENTS\.md that serves as a contributor guide",
        r"Please analyze this codebase and create an? (?:AGENTS|CLAUDE)\.md file",
        r"Create or update `AGENTS\.md` for this repository\.\n",
        r"You are an AI agent that brings the power of Gemini",
        r"Your task is to create a detailed summary of the conversation",
        r"Base directory for this skill",
        r"# AGENTS\.md instructions",
        # Apps that drive an agent.
        r"Provide a brief synopsis of what you just accomplished in this task",
        r"Fix the failing CI actions\. I've attached the failure logs\.$",
        # Notices.
        r"<task-notification",
        r'\{"task_id":',
        r"Caveat: The messages below were generated",
        r"Operation stopped by hook",
        r"[\w:]++ hook (?:feedback|blocking error):",
        r"The user wants to clarify these questions",
        r"The user doesn't want to (?:proceed with this tool|take this action)",
        r"Unknown (?:slash command|skill): ",
        r"\[ERROR\] You did not use a tool",
        r"\[SYSTEM\] ",
        r"Detected \d+ consecutive identical calls to ",
        r"Warning: apply_patch was requested via",
        r"Warning: The maximum number of unified exec processes",
        r"Tool loaded\.$",
        r"Warmup$",
    ),
}
_KINDS = list(_PATTERNS)
_ANY = re.compile("|".join(f"({'|'.join(patterns)})" for patterns in _PATTERNS.values()))


def kind_of_stock_prompt(text: str) -> TurnKind | None:
    """None if the message is none that a program is known to send."""
    found = _ANY.match(text)
    return _KINDS[found.lastindex - 1] if found and found.lastindex else None
