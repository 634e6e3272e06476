"""The user's agents: which are installed, setting them up, and what their hooks have noted."""

import os
import shutil
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from memcurator import clock, log
from memcurator.delivery.activity import BACKGROUND_FAILURE, HOOK_FAULT, Activity, Note
from memcurator.errors import MemcuratorError
from memcurator.home import Home
from memcurator.workspace.core import Workspace

if TYPE_CHECKING:
    from memcurator.delivery.setup import Agent, Setup


class Noted(NamedTuple):
    path: Path
    cwd: Path


def found_agents(workspace: Workspace) -> list[str]:
    """The agents that have a settings folder, or a program on the PATH."""
    from memcurator.delivery.setup import AGENTS

    return [name for name, agent in AGENTS.items() if _is_present(agent)]


def plan_setup(workspace: Workspace, agent: str, remove: bool = False, mcp: bool = True) -> "Setup":
    from memcurator.delivery.setup import AGENTS, Setup

    if agent not in AGENTS:
        raise MemcuratorError(f"cannot set up {agent}; the agents are {', '.join(AGENTS)}")
    return Setup(workspace.home, AGENTS[agent], remove=remove, mcp=mcp)


def status(workspace: Workspace) -> list[tuple[str, str]]:
    """A label and a line for each agent, then for the last fault in a hook if there was one."""
    from memcurator.delivery.setup import AGENTS

    activity = Activity(workspace.home)
    rows = [
        (
            agent.label,
            "; ".join(filter(None, (_state(agent, workspace.home), _use(agent, activity)))),
        )
        for agent in AGENTS.values()
    ]
    if fault := _dated_message(activity.load(HOOK_FAULT)):
        rows.append(("Last hook fault", fault))
    return rows


def last_background_failure(home: Home) -> str:
    """Empty once a later run has gone well."""
    return _dated_message(Activity(home).load(BACKGROUND_FAILURE))


def last_delivery(workspace: Workspace) -> str:
    """When a hook last gave this project's memory to an agent, as a stamp; empty if never."""
    return Activity(workspace.home).last_delivery(workspace.checkout.place)


def noted_sessions(home: Home) -> list[Noted]:
    """The transcripts that session-end hooks named, and that still exist."""
    noted = (Noted(Path(note["path"]), Path(note["cwd"])) for note in Activity(home).ended())
    return [each for each in noted if os.path.isfile(each.path)]


def note_waiting(workspace: Workspace, lessons: int) -> None:
    """Leave the count for the daily reminder."""
    try:
        Activity(workspace.home).note_waiting(workspace.checkout.place, lessons)
    except OSError as error:
        log.record(workspace.home, "reminder", str(error))


def _is_present(agent: "Agent") -> bool:
    return os.path.isdir(agent.folder) or shutil.which(agent.program) is not None


def _state(agent: "Agent", home: Home) -> str:
    from memcurator.delivery.setup.plan import is_installed, is_outdated

    command = f"`memcurator setup {agent.name}`"
    try:
        hooks = agent.files(home.root, mcp=False)[0]
        if not is_installed(hooks):
            return f"not set up; run {command}" if _is_present(agent) else "not found"
        if is_outdated(hooks):
            return f"its hooks are incomplete or another installation's; run {command}"
    except MemcuratorError as error:
        return str(error)
    return "hooks installed"


def _use(agent: "Agent", activity: Activity) -> str:
    if received := activity.last_received(agent.name):
        size = f"{received.get('chars')} characters for {received.get('project')}"
        return f"last received context {_when(received)} ({size})"
    if started := activity.last_empty_start(agent.name):
        return f"its hook ran {_when(started)}, with no memory to give"
    return "has never received context" if _is_present(agent) else ""


def _dated_message(note: Note) -> str:
    return f"{_when(note)}: {note['message']}" if "message" in note else ""


def _when(note: Note) -> str:
    return f"{clock.local(note['at']):%Y-%m-%d %H:%M}"
