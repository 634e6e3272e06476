"""Whether each agent is set up and has been given memory, in the words of `doctor`."""

from memcurator.activity import HOOK_FAULT, Activity, dated_message
from memcurator.agents.setup.plan import found_agents, lacking_hooks
from memcurator.clock import minute
from memcurator.errors import MemcuratorError
from memcurator.home import Home
from memcurator.known_agents import AGENT_NAMES, AGENTS, Agent

# What the hook for an event brings, by the event's name in lower case.
_GAINS = {
    "the start context": ("sessionstart",),
    "entries that a prompt calls for": ("userpromptsubmit", "beforeagent", "beforesubmitprompt"),
    "memory after a resume, /compress or /clear": ("beforeagent",),
    "stops": ("pretooluse", "beforetool"),
    "reminders after a call": ("posttooluse", "posttoolusefailure", "aftertool"),
    "memory for subagents": ("subagentstart", "beforetool"),
}


def agent_facts(home: Home) -> dict[str, str]:
    """A line for each agent, then for the last fault in a hook if there was one."""
    activity, found, facts = Activity(home), found_agents(), {}
    for agent in map(AGENTS.__getitem__, AGENT_NAMES):
        said = _hooks(agent, home), _use(agent, activity)
        facts[agent.label] = "; ".join(said) if agent.name in found else "not found"
    fault = dated_message(activity.load(HOOK_FAULT))
    return facts | ({"Last hook fault": fault} if fault else {})


def _hooks(agent: Agent, home: Home) -> str:
    command = f"`memcurator setup {agent.name}`"
    try:
        lacking, is_outdated = lacking_hooks(home, agent)
    except MemcuratorError as error:
        return str(error)
    if len(lacking) == len(agent.hooks):
        return f"not set up; run {command}"
    if is_outdated:
        return f"its hooks are incomplete or another installation's; run {command}"
    if not lacking:
        return "hooks installed"
    gains = [gain for gain, events in _GAINS.items() if any(it.lower() in events for it in lacking)]
    purpose = f", for {', '.join(gains)}" if gains else ""
    return f"hooks installed; {command} would add {', '.join(lacking)}{purpose}"


def _use(agent: Agent, activity: Activity) -> str:
    if received := activity.load(f"received/{agent.name}"):
        size = f"{received.get('chars')} characters for {received.get('project')}"
        return f"last received context {minute(received['at'])} ({size})"
    if started := activity.load(f"started/{agent.name}"):
        return f"its hook ran {minute(started['at'])}, with no memory to give"
    return "has never received context"
