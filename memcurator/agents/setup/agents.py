"""What each agent needs, in which file. docs/agents.md gives the same as a table."""

from pathlib import Path

from msgspec import Struct

from memcurator.agents.folders import agent_folder, moved_by
from memcurator.agents.setup.command import command_words, shell_line
from memcurator.agents.setup.files import AgentFile
from memcurator.agents.setup.json_file import Hook, JsonFile, Server
from memcurator.agents.setup.skill import SKILL_NAME, SkillFile
from memcurator.agents.setup.toml_file import TomlFile


class Agent(Struct, frozen=True):
    name: str
    label: str
    program: str
    timeouts: tuple[int, int]  # at a session's start and end, in the agent's own unit
    next_step: str

    @property
    def folder(self) -> Path:
        return agent_folder(self.name)

    def files(self, home: Path | None, *, mcp: bool = True) -> list[AgentFile]:
        """The file with the hooks comes first. `home` is MEMCURATOR_HOME, if that is in use."""
        hooks: list[Hook | Server] = [
            self._hook("start", self.timeouts[0], home),
            self._hook("end", self.timeouts[1], home),
        ]
        program, *arguments = command_words(["mcp"], home)
        entry: dict[str, object] = {"command": program, "args": arguments}
        skills = self.folder / "skills"
        files: list[AgentFile]
        if self.name == "claude-code":
            state = (moved_by("CLAUDE_CONFIG_DIR") or Path.home()) / ".claude.json"
            files = [
                JsonFile(self.folder / "settings.json", hooks),
                JsonFile(state, [Server({"type": "stdio", **entry})]),
            ]
        elif self.name == "codex":
            skills = Path.home() / ".agents" / "skills"
            files = [
                JsonFile(self.folder / "hooks.json", hooks),
                TomlFile(self.folder / "config.toml", entry),
            ]
        elif self.name == "gemini-cli":
            files = [
                JsonFile(self.folder / "settings.json", [*hooks, Server(entry)] if mcp else hooks)
            ]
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

    def _hook(self, moment: str, timeout: int, home: Path | None) -> Hook:
        """It has no matcher, because agents read those differently; the hook itself decides."""
        arguments = ["hook", f"session-{moment}", "--agent", self.name]
        line = shell_line(command_words(arguments, home), powershell=self.name != "claude-code")
        handler: dict[str, object] = {"command": line, "timeout": timeout}
        if self.name == "cursor":
            return Hook(f"session{moment.title()}", arguments, handler, grouped=False)
        named = {"name": f"memcurator-session-{moment}"} if self.name == "gemini-cli" else {}
        handler = {**named, "type": "command", **handler}
        return Hook(f"Session{moment.title()}", arguments, handler, grouped=True)


AGENTS = {
    agent.name: agent
    for agent in (
        Agent(
            "claude-code",
            "Claude Code",
            "claude",
            (10, 3),
            "Start a new Claude Code session, in a folder that you have trusted there. "
            "/hooks and /mcp list what was added.",
        ),
        Agent(
            "codex",
            "Codex",
            "codex",
            (10, 3),
            "Codex skips a new or changed hook until you trust it: "
            "start Codex, run /hooks and trust both memcurator hooks.",
        ),
        Agent(
            "gemini-cli",
            "Gemini CLI",
            "gemini",
            (10_000, 3000),
            "Start a new Gemini CLI session; /hooks lists what was added. "
            "With folder trust on, trust the project's folder there first.",
        ),
        Agent(
            "cursor",
            "Cursor",
            "cursor",
            (10, 3),
            "Restart Cursor, and allow the memcurator server in its MCP settings if it asks.",
        ),
    )
}
