"""The one table of what is known about each agent. Hooks read it, so it imports little."""

import os
from pathlib import Path


class Agent:
    def __init__(
        self,
        name: str,
        label: str,
        *,
        program: str,
        home: str,
        moved_by: str = "",
        signs: tuple[str, ...],
        project_variable: str = "",
        hooks_file: str = "",
        hooks: dict[str, str] | None = None,
        next_step: str = "",
        from_docs: bool = False,
    ) -> None:
        self.name, self.label, self.program = name, label, program
        self._home, self._moved_by = home, moved_by
        self.signs = signs  # files of a project that are meant for it
        self.project_variable = project_variable  # where it tells its hooks the project's folder
        self.hooks_file = hooks_file  # in its folder
        self.hooks = hooks or {}  # each event that `setup` hooks, and our command for it
        self.next_step = next_step  # what the user must do after `setup`
        self.from_docs = from_docs  # it was never watched at work

    @property
    def folder(self) -> Path:
        """The user's settings. In `home`, braces mark the part that the variable replaces."""
        movable, _, rest = self._home.removeprefix("{").partition("}")
        return (moved_by(self._moved_by) or Path.home() / movable) / rest.lstrip("/")

    def has_hook(self, command: str) -> bool:
        """Whether the user's settings run this hook of ours."""
        path, words = self.folder / self.hooks_file, f"hook {command} --agent {self.name}"
        return path.is_file() and words.encode() in path.read_bytes()


_SESSION = {"SessionStart": "session-start", "SessionEnd": "session-end"}
_CLAUDE_HOOKS = _SESSION | {
    "UserPromptSubmit": "prompt",
    "PreToolUse": "tool",
    "SubagentStart": "session-start",
}

AGENTS = {
    agent.name: agent
    for agent in (
        Agent(
            "claude-code",
            "Claude Code",
            program="claude",
            home="{.claude}",
            moved_by="CLAUDE_CONFIG_DIR",
            signs=("CLAUDE.md", "CLAUDE.local.md", ".claude"),
            project_variable="CLAUDE_PROJECT_DIR",
            hooks_file="settings.json",
            hooks=_CLAUDE_HOOKS | {"PostToolUseFailure": "tool"},
            next_step="Start a new Claude Code session, in a folder that you have trusted there. "
            "/hooks and /mcp list what was added.",
        ),
        Agent(
            "codex",
            "Codex",
            program="codex",
            home="{.codex}",
            moved_by="CODEX_HOME",
            signs=("AGENTS.md", "AGENTS.override.md", ".codex"),
            hooks_file="hooks.json",
            hooks=_CLAUDE_HOOKS | {"PostToolUse": "tool"},
            next_step="Codex skips a new or changed hook until you trust it: "
            "start Codex, run /hooks and trust memcurator's hooks.",
        ),
        Agent(
            "gemini-cli",
            "Gemini CLI",
            program="gemini",
            home="{}/.gemini",
            moved_by="GEMINI_CLI_HOME",
            signs=("GEMINI.md", ".gemini"),
            project_variable="GEMINI_PROJECT_DIR",
            hooks_file="settings.json",
            hooks=_SESSION | {"BeforeAgent": "prompt", "AfterTool": "tool", "BeforeTool": "tool"},
            next_step="Start a new Gemini CLI session; /hooks lists what was added. "
            "With folder trust on, trust the project's folder there first.",
        ),
        Agent(
            "opencode",
            "OpenCode",
            program="opencode",
            home="{.config}/opencode",
            moved_by="XDG_CONFIG_HOME",
            signs=("opencode.json", "opencode.jsonc", ".opencode"),
        ),
        Agent(
            "cursor",
            "Cursor",
            program="cursor",
            home=".cursor",
            signs=(".cursor", ".cursorrules"),
            project_variable="CURSOR_PROJECT_DIR",
            hooks_file="hooks.json",
            hooks={
                "sessionStart": "session-start",
                "sessionEnd": "session-end",
                "beforeSubmitPrompt": "prompt",
                "preToolUse": "tool",
                "postToolUse": "tool",
                "postToolUseFailure": "tool",
                "preCompact": "session-start",
            },
            next_step="Restart Cursor, and allow memcurator in its MCP settings if it asks.",
            from_docs=True,
        ),
        Agent(
            "copilot",
            "Copilot",
            program="copilot",
            home="{.copilot}",
            moved_by="COPILOT_HOME",
            signs=(".github/copilot-instructions.md", ".github/instructions"),
            from_docs=True,
        ),
    )
}
AGENT_NAMES = tuple(name for name, agent in AGENTS.items() if agent.hooks)  # `setup` knows these


def agent_folder(agent: str) -> Path:
    return AGENTS[agent].folder


def moved_by(variable: str) -> Path | None:
    folder = os.environ.get(variable) if variable else None
    return Path(os.path.expanduser(folder)).absolute() if folder else None


def announced_project() -> str:
    """The project folder that the agent which started this process named, if it did."""
    variables = filter(None, (agent.project_variable for agent in AGENTS.values()))
    return next(filter(os.path.isdir, (os.environ.get(name, "") for name in variables)), "")
