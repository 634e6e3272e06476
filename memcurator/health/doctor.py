"""The facts that someone needs when memcurator does not do what they expect."""

import os

from msgspec.structs import asdict

from memcurator import log
from memcurator.agents.status import status
from memcurator.config import Settings
from memcurator.inbox.inbox import Inbox
from memcurator.llm.gemini import key_variable
from memcurator.llm.servers import KEY_VARIABLE
from memcurator.redact import redact
from memcurator.sharing.incoming import incoming
from memcurator.sharing.places import Places, shown
from memcurator.store.recovery import conditions
from memcurator.text import count
from memcurator.transcripts import FORMATS
from memcurator.transcripts.discovery import find
from memcurator.version import __version__

Facts = dict[str, str]


def examine(inbox: Inbox) -> tuple[dict[str, Facts], bool]:
    """The report by section, and whether both stores are sound. No key's value is in it."""
    home, stores = inbox.home, conditions(inbox.store)
    is_sound = all(each.sound for each in stores)
    report = {
        "paths": {
            "version": __version__,
            "project": f"{inbox.project.name} ({inbox.project.id}) at {inbox.checkout.root}",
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
        "settings": _settings(inbox.settings),
        "keys": _keys(),
        "readers": _readers(inbox),
        "agents": dict(status(home)),
        "team": {"changes in exported files": _incoming(inbox) if is_sound else "unknown"},
        "background": {"last failure": inbox.background_failure() or "none"},
    }
    return report, is_sound


def _incoming(inbox: Inbox) -> str:
    waiting = incoming(Places(inbox.store, inbox.checkout))
    if not waiting.changes:
        return "none"
    return (
        f"{waiting.changes:,} to review in the inbox, from {', '.join(map(shown, waiting.paths))}"
    )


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


def _readers(inbox: Inbox) -> Facts:
    facts = {"formats": ", ".join(each.name for each in FORMATS)}
    for place in inbox.places():
        if files := sum(1 for _ in find([place])):
            facts[str(place.path)] = f"{count(files, 'file')} ({place.agent})"
    failures = inbox.failures()
    return facts | ({"unreadable": f"{len(failures)}, such as: {failures[0]}"} if failures else {})
