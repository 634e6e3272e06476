"""The user's agents: which are installed, setting them up, and how each is doing."""

import os
import shutil
from typing import TYPE_CHECKING

from memcurator.activity import (
    HOOK_FAULT,
    Activity,
    dated_message,
    noted_at,
)
from memcurator.errors import MemcuratorError
from memcurator.home import Home

if TYPE_CHECKING:
    from memcurator.agents.setup import Agent, Setup


def found_agents() -> list[str]:
    """The agents that have a settings folder, or a program on the PATH."""
    from memcurator.agents.setup import AGENTS

    return [name for name, agent in AGENTS.items() if _is_present(agent)]


def plan_setup(
    home: Home, agent: str, remove: bool = False, mcp: bool = True, prompt_hooks: bool = True
) -> "Setup":
    from memcurator.agents.setup import AGENTS, Setup

    if agent not in AGENTS:
        raise MemcuratorError(f"cannot set up {agent}; the agents are {', '.join(AGENTS)}")
    return Setup(home, AGENTS[agent], remove=remove, mcp=mcp, prompt_hooks=prompt_hooks)


def status(home: Home) -> list[tuple[str, str]]:
    """A label and a line for each agent, then for the last fault in a hook if there was one."""
    from memcurator.agents.setup import AGENTS

    activity = Activity(home)
    rows = [
        (
            agent.label,
            "; ".join(filter(None, (_state(agent, home), _use(agent, activity)))),
        )
        for agent in AGENTS.values()
    ]
    if fault := dated_message(activity.load(HOOK_FAULT)):
        rows.append(("Last hook fault", fault))
    return rows


def _is_present(agent: "Agent") -> bool:
    return os.path.isdir(agent.folder) or shutil.which(agent.program) is not None


def _state(agent: "Agent", home: Home) -> str:
    from memcurator.agents.setup.plan import is_complete, is_installed

    command = f"`memcurator setup {agent.name}`"
    try:
        hooks = agent.files(home.root, mcp=False)[0]
        if is_complete(hooks):
            return "hooks installed"
        if not is_installed(hooks):
            return f"not set up; run {command}" if _is_present(agent) else "not found"
        if not is_complete(agent.files(home.root, mcp=False, prompt_hooks=False)[0]):
            return f"its hooks are incomplete or another installation's; run {command}"
    except MemcuratorError as error:
        return str(error)
    gain = "bring entries when they are needed"
    if agent.name == "gemini-cli":
        gain += ", and keep memory after a resume, /compress or /clear"
    return f"hooks installed; {command} would add the prompt and tool hooks, which {gain}"


def _use(agent: "Agent", activity: Activity) -> str:
    if received := activity.last_received(agent.name):
        size = f"{received.get('chars')} characters for {received.get('project')}"
        return f"last received context {noted_at(received)} ({size})"
    if started := activity.last_empty_start(agent.name):
        return f"its hook ran {noted_at(started)}, with no memory to give"
    return "has never received context" if _is_present(agent) else ""
