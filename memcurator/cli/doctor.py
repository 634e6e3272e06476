"""`doctor`: the facts that someone needs when memcurator does not do what they expect."""

import os

from msgspec.structs import asdict

from memcurator import log
from memcurator.agents.doctor import agent_facts
from memcurator.cli.common import command, open_curator, print_json, say
from memcurator.config import Settings
from memcurator.curator import Curator
from memcurator.errors import Blocked
from memcurator.inbox.inbox import Inbox
from memcurator.llm.gemini import key_variable
from memcurator.llm.servers import KEY_VARIABLE
from memcurator.redact import redact
from memcurator.sharing import team
from memcurator.store.recovery import conditions
from memcurator.text import count
from memcurator.transcripts import FORMATS
from memcurator.transcripts.discovery import find
from memcurator.version import __version__

Facts = dict[str, str]


@command
def doctor(as_json: bool) -> None:
    """Show paths, settings, stores, readers and hooks.

    Exits 3 if a store is BLOCKED, after naming the way to restore it.

    $ memcurator doctor
    """
    curator = open_curator()
    inbox, stores = curator.inbox(), conditions(curator.store)
    is_sound = all(each.sound for each in stores)
    report = {
        "paths": _paths(curator),
        "stores": {
            each.scope: f"{each.state} ({each.path})"
            if each.sound
            else f"BLOCKED: {each.path}: {each.state}; {each.remedy}"
            for each in stores
        },
        "settings": _settings(curator.settings),
        "keys": _keys(),
        "readers": _readers(inbox),
        "agents": agent_facts(curator.home),
        "team": {"changes in exported files": _team(curator) if is_sound else "unknown"},
        "background": {"last failure": inbox.background_failure() or "none"},
    }
    if as_json:
        print_json(report)
    else:
        for section, facts in report.items():
            width = max(map(len, facts))
            say(section.title())
            say("".join(f"  {name:<{width}}  {value}\n" for name, value in facts.items()))
    if not is_sound:
        raise Blocked("a store cannot be used; the report names the way to mend it")


def _paths(curator: Curator) -> Facts:
    home, project = curator.home, curator.project
    return {
        "version": __version__,
        "project": f"{project.name} ({project.id}) at {curator.checkout.root}",
        "data": str(home.data),
        "config": str(home.settings_file),
        "cache": str(home.cache),
        "log": str(log.log_file(home)),
    }


def _settings(settings: Settings) -> Facts:
    defaults = asdict(Settings())
    changed = {name: value for name, value in asdict(settings).items() if value != defaults[name]}
    facts = {name: redact(str(value)) for name, value in changed.items()}
    return facts | {"others" if facts else "all": "at their defaults"}


def _keys() -> Facts:
    """Their names, never their values."""
    gemini, other = key_variable(), KEY_VARIABLE
    return {
        "gemini": f"present in {gemini}" if gemini else "none (GEMINI_API_KEY)",
        "openai": f"present in {other}" if os.environ.get(other) else f"none ({other})",
    }


def _readers(inbox: Inbox) -> Facts:
    facts, failures = {"formats": ", ".join(each.name for each in FORMATS)}, inbox.failures()
    for place in inbox.places():
        if files := sum(1 for _ in find([place])):
            facts[str(place.path)] = f"{count(files, 'file')} ({place.agent})"
    return facts | ({"unreadable": f"{len(failures)}, such as: {failures[0]}"} if failures else {})


def _team(curator: Curator) -> str:
    waiting = team.proposals(curator.places())
    faults = [each.reason for each in waiting if not each.options]
    return "; ".join([f"{len(waiting):,} to review in the inbox", *faults]) if waiting else "none"
