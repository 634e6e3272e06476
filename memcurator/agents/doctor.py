"""The facts that someone needs when memcurator does not do what they expect."""

import os
from collections.abc import Callable, Iterable

from msgspec.structs import asdict

from memcurator import log
from memcurator.activity import BACKGROUND_FAILURE, HOOK_FAULT, Activity, dated_message
from memcurator.agents.setup.plan import found_agents, lacking_hooks
from memcurator.clock import minute
from memcurator.config import Settings
from memcurator.errors import MemcuratorError
from memcurator.home import Home
from memcurator.known_agents import AGENT_NAMES, AGENTS, Agent
from memcurator.llm.gemini import key_variable
from memcurator.llm.servers import KEY_VARIABLE
from memcurator.redact import redact
from memcurator.store import Store
from memcurator.store.recovery import conditions
from memcurator.text import count
from memcurator.transcripts import FORMATS
from memcurator.transcripts.discovery import Place, find
from memcurator.version import __version__

# What the hook for an event brings, by the event's name in lower case.
_GAINS = {
    "the start context": ("sessionstart",),
    "entries that a prompt calls for": ("userpromptsubmit", "beforeagent", "beforesubmitprompt"),
    "memory after a resume, /compress or /clear": ("beforeagent",),
    "stops": ("pretooluse", "beforetool"),
    "reminders after a call": ("posttooluse", "posttoolusefailure", "aftertool"),
    "memory for subagents": ("subagentstart", "beforetool"),
}

Facts = dict[str, str]


def examine(
    store: Store, settings: Settings, project: str, readers: Facts, team: Callable[[], str]
) -> tuple[dict[str, Facts], bool]:
    """The report by section, and whether both stores are sound. No key's value is in it."""
    home, stores = store.home, conditions(store)
    is_sound = all(each.sound for each in stores)
    report = {
        "paths": {
            "version": __version__,
            "project": project,
            "data": str(home.data),
            "config": str(home.settings_file),
            "cache": str(home.cache),
            "log": str(log.log_file(home)),
        },
        "stores": {
            each.scope: f"{each.state} ({each.path})"
            if each.sound
            else f"BLOCKED: {each.path}: {each.state}; {each.remedy}"
            for each in stores
        },
        "settings": _settings(settings),
        "keys": _keys(),
        "readers": readers,
        "agents": agent_facts(home),
        "team": {"changes in exported files": team() if is_sound else "unknown"},
        "background": {
            "last failure": dated_message(Activity(home).load(BACKGROUND_FAILURE)) or "none"
        },
    }
    return report, is_sound


def agent_facts(home: Home) -> Facts:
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


def _settings(settings: Settings) -> Facts:
    defaults = asdict(Settings())
    changed = {name: value for name, value in asdict(settings).items() if value != defaults[name]}
    facts = {name: redact(str(value)) for name, value in changed.items()}
    return facts | {"others" if facts else "all": "at their defaults"}


def _keys() -> Facts:
    gemini, other = key_variable(), KEY_VARIABLE
    return {
        "gemini": f"present in {gemini}" if gemini else "none (GEMINI_API_KEY)",
        "openai": f"present in {other}" if os.environ.get(other) else f"none ({other})",
    }


def reader_facts(places: Iterable[Place], failures: list[str]) -> Facts:
    facts = {"formats": ", ".join(each.name for each in FORMATS)}
    for place in places:
        if files := sum(1 for _ in find([place])):
            facts[str(place.path)] = f"{count(files, 'file')} ({place.agent})"
    return facts | ({"unreadable": f"{len(failures)}, such as: {failures[0]}"} if failures else {})
