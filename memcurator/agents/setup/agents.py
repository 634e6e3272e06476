"""What each agent needs, in which file. docs/reference/agents.md gives the same as a table."""

from collections.abc import Collection
from pathlib import Path

from memcurator.agents.setup.command import command_words, hook_command
from memcurator.agents.setup.files import AgentFile
from memcurator.agents.setup.json_file import Hook, JsonFile, Server
from memcurator.agents.setup.skill import SKILL_NAME, SkillFile
from memcurator.agents.setup.toml_file import TomlFile
from memcurator.known_agents import Agent, moved_by

SECONDS, END_SECONDS = 10, 3


def hooks_file(agent: Agent, home: Path | None, declined: Collection[str] = ()) -> JsonFile:
    """With a hook for each event but those `declined`. `home` is MEMCURATOR_HOME, if in use."""
    return JsonFile(
        agent.folder / agent.hooks_file,
        [_hook(agent, event, home) for event in agent.hooks if event not in declined],
        required={"version": 1} if agent.name == "cursor" else {},
        declined=[_hook(agent, event, home) for event in declined],
        comments=agent.name == "gemini-cli",
    )


def with_server(agent: Agent, home: Path | None, hooks: JsonFile) -> list[AgentFile]:
    program, *arguments = command_words(["mcp"], home)
    entry: dict[str, object] = {"command": program, "args": arguments}
    if agent.name == "claude-code":
        state = (moved_by("CLAUDE_CONFIG_DIR") or Path.home()) / ".claude.json"
        return [hooks, JsonFile(state, [Server({"type": "stdio", **entry})])]
    if agent.name == "codex":
        return [hooks, TomlFile(agent.folder / "config.toml", entry)]
    if agent.name == "gemini-cli":
        hooks.parts.append(Server(entry))
        return [hooks]
    # Cursor does not start a user-level server in the project's folder.
    entry = {"type": "stdio", **entry, "env": {agent.project_variable: "${workspaceFolder}"}}
    return [hooks, JsonFile(agent.folder / "mcp.json", [Server(entry)])]


def skill_files(agent: Agent) -> list[SkillFile]:
    """All but Claude Code read one shared copy, and would list one in their own folder twice."""
    name = Path("skills", SKILL_NAME, "SKILL.md")
    if agent.name == "claude-code":
        return [SkillFile(agent.folder / name)]
    home = Path.home() if agent.name == "codex" else agent.folder.parent
    return [SkillFile(home / ".agents" / name), SkillFile(agent.folder / name, wanted=False)]


def _hook(agent: Agent, event: str, home: Path | None) -> Hook:
    """It has no matcher, because agents read those differently; the hook itself decides."""
    command = agent.hooks[event]
    arguments = ["hook", command, "--agent", agent.name]
    timeout = END_SECONDS if command == "session-end" else SECONDS
    handler = hook_command(command_words(arguments, home), agent.name) | {"timeout": timeout}
    if agent.name == "cursor":
        return Hook(event, arguments, handler, grouped=False)
    handler = {"type": "command", **handler}
    if agent.name == "gemini-cli":
        handler = {"name": f"memcurator-{command}", **handler, "timeout": timeout * 1000}
    return Hook(event, arguments, handler, True, trusted_by_position=agent.name == "codex")
