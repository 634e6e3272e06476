"""What each agent needs, in which file. docs/agents.md gives the same as a table."""

from pathlib import Path

from msgspec import Struct

from memcurator.agents.setup.command import command_words, hook_command
from memcurator.agents.setup.files import AgentFile
from memcurator.agents.setup.json_file import Hook, JsonFile, Server
from memcurator.agents.setup.skill import SKILL_NAME, SkillFile
from memcurator.agents.setup.toml_file import TomlFile
from memcurator.known_agents import agent_folder, moved_by

SECONDS, END_SECONDS = 10, 3
PROMPT_HOOKS = ("prompt", "tool")


class Agent(Struct, frozen=True):
    name: str
    label: str
    program: str
    events: dict[str, str]  # its name for the moment of each hook
    next_step: str
    timeout_units: int = 1  # in a second

    @property
    def folder(self) -> Path:
        return agent_folder(self.name)

    def files(
        self, home: Path | None, *, mcp: bool = True, prompt_hooks: bool = True
    ) -> list[AgentFile]:
        """The file with the hooks comes first. `home` is MEMCURATOR_HOME, if that is in use."""
        left_out = [each for each in self.events if each in PROMPT_HOOKS and not prompt_hooks]
        declined = [self._hook(moment, home) for moment in left_out]
        hooks: list[Hook | Server] = [
            self._hook(moment, home) for moment in self.events if moment not in left_out
        ]
        program, *arguments = command_words(["mcp"], home)
        entry: dict[str, object] = {"command": program, "args": arguments}
        skills = self.folder / "skills"
        files: list[AgentFile]
        if self.name == "claude-code":
            state = (moved_by("CLAUDE_CONFIG_DIR") or Path.home()) / ".claude.json"
            files = [
                JsonFile(self.folder / "settings.json", hooks, declined=declined),
                JsonFile(state, [Server({"type": "stdio", **entry})]),
            ]
        elif self.name == "codex":
            skills = Path.home() / ".agents" / "skills"
            files = [
                JsonFile(self.folder / "hooks.json", hooks, declined=declined),
                TomlFile(self.folder / "config.toml", entry),
            ]
        elif self.name == "gemini-cli":
            parts = [*hooks, Server(entry)] if mcp else hooks
            path = self.folder / "settings.json"
            files = [JsonFile(path, parts, declined=declined, comments=True)]
        else:
            # Cursor does not start a user-level server in the project's folder.
            project = {"CURSOR_PROJECT_DIR": "${workspaceFolder}"}
            files = [
                JsonFile(self.folder / "hooks.json", hooks, required={"version": 1}),
                JsonFile(
                    self.folder / "mcp.json", [Server({"type": "stdio", **entry, "env": project})]
                ),
            ]
        return [*files, SkillFile(skills / SKILL_NAME / "SKILL.md")] if mcp else files[:1]

    def _hook(self, moment: str, home: Path | None) -> Hook:
        """It has no matcher, because agents read those differently; the hook itself decides."""
        arguments = ["hook", moment, "--agent", self.name]
        timeout = (END_SECONDS if moment == "session-end" else SECONDS) * self.timeout_units
        handler = hook_command(command_words(arguments, home), self.name) | {"timeout": timeout}
        if self.name == "cursor":
            return Hook(self.events[moment], arguments, handler, grouped=False)
        named = {"name": f"memcurator-{moment}"} if self.name == "gemini-cli" else {}
        handler = {**named, "type": "command", **handler}
        by_position = self.name == "codex"
        return Hook(self.events[moment], arguments, handler, True, trusted_by_position=by_position)


_SESSION_EVENTS = {"session-start": "SessionStart", "session-end": "SessionEnd"}
# The context of PreToolUse comes with the result, even that of a call which fails.
_EVENTS = _SESSION_EVENTS | {"prompt": "UserPromptSubmit", "tool": "PreToolUse"}

AGENTS = {
    agent.name: agent
    for agent in (
        Agent(
            "claude-code",
            "Claude Code",
            "claude",
            _EVENTS,
            "Start a new Claude Code session, in a folder that you have trusted there. "
            "/hooks and /mcp list what was added.",
        ),
        Agent(
            "codex",
            "Codex",
            "codex",
            _EVENTS,
            "Codex skips a new or changed hook until you trust it: "
            "start Codex, run /hooks and trust memcurator's hooks.",
        ),
        Agent(
            "gemini-cli",
            "Gemini CLI",
            "gemini",
            _SESSION_EVENTS | {"prompt": "BeforeAgent", "tool": "AfterTool"},
            "Start a new Gemini CLI session; /hooks lists what was added. "
            "With folder trust on, trust the project's folder there first.",
            timeout_units=1000,
        ),
        Agent(
            "cursor",
            "Cursor",
            "cursor",
            {"session-start": "sessionStart", "session-end": "sessionEnd"},
            "Restart Cursor, and allow the memcurator server in its MCP settings if it asks.",
        ),
    )
}
