"""A sample agent at work. Its calls are made up; the hook that answers them is the real one."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from textwrap import fill

_COMMIT = "Bash", {"command": 'git commit -am "Refund by invoice"'}
_CALLS = [
    ("Edit", {"file_path": "billing/invoices.py", "new_string": "def refund(): ..."}),
    _COMMIT,
]
_AFTER_A_STOP = [("Bash", {"command": "make check"}), _COMMIT]


def play(project: Path) -> Iterator[str]:
    """What happens, as lines to print."""
    yield "A sample agent's next session, with the memory that you have just written:\n"
    calls, session, was_stopped = list(_CALLS), f"sample-{os.urandom(4).hex()}", False
    while calls:
        tool, arguments = calls.pop(0)
        reply = _before(tool, arguments, session, project)
        yield f"agent       {arguments.get('command') or 'edits ' + arguments['file_path']}"
        if reason := reply.get("permissionDecisionReason"):
            yield _told("STOPPED", reason)
            calls, was_stopped = [] if was_stopped else list(_AFTER_A_STOP), True
        elif reminder := reply.get("additionalContext"):
            yield _told("reminded", reminder)
        else:
            yield _told("", "goes through")
    if not was_stopped:
        yield "\nNothing stopped that commit. Run the demo again, and approve the rule at the top."


def _before(tool: str, arguments: dict[str, str], session: str, project: Path) -> dict[str, str]:
    call = {"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": arguments}
    payload = json.dumps({"session_id": session, "cwd": str(project)} | call)
    hook = [sys.executable, "-m", "memcurator", "hook", "tool", "--agent", "claude-code"]
    said = subprocess.run(hook, input=payload, capture_output=True, encoding="utf-8").stdout
    return dict(json.loads(said or "{}").get("hookSpecificOutput", {}))


def _told(what: str, text: str) -> str:
    words = " ".join(line for line in text.splitlines() if not line.startswith("<"))
    return fill(words, 78, initial_indent=f"  {what:<10}", subsequent_indent=" " * 12)
