"""Session start: hand over the approved memory, and now and then a reminder to review."""

import json
from collections.abc import Callable
from pathlib import Path

from memcurator.activity import Activity
from memcurator.agents.context.brief import BRIEF_FILE, Brief, load_brief, load_stale, version_of
from memcurator.agents.context.layout import Context, Limits, compose
from memcurator.agents.hooks.payload import Payload
from memcurator.agents.hooks.settings import CONTEXT_DEFAULTS, context_settings
from memcurator.errors import Blocked, MemcuratorError
from memcurator.git import Checkout
from memcurator.home import Home

# Such a session still holds the context that it was given at first.
CONTINUED = ("resume", "fork")

Report = Callable[[Exception], None]


def session_start(home: Home, payload: Payload, report: Report) -> dict[str, object]:
    """The reply in the agent's own shape. A fault in a lesser part does not cost the context."""
    if payload.source in CONTINUED:
        return {}
    checkout = Checkout(payload.folder)
    context = _context(home, checkout, report)
    activity = Activity(home)
    reminder = ""
    try:
        activity.note_started(payload.agent, checkout.place, len(context.text))
        # Cursor has no way to address the person, and compaction comes in the middle of work.
        if payload.agent != "cursor" and payload.source != "compact":
            reminder = _reminder(activity, checkout.place)
    except OSError as error:
        report(error)
    return _reply(payload.agent, context.text, reminder)


def _reply(agent: str, context: str, reminder: str) -> dict[str, object]:
    if agent == "cursor":
        return {"additional_context": context} if context else {}
    reply: dict[str, object] = {"systemMessage": reminder} if reminder else {}
    if context:
        reply["hookSpecificOutput"] = {
            "hookEventName": "SessionStart",
            "additionalContext": context,
        }
    return reply


def _context(home: Home, checkout: Checkout, report: Report) -> Context:
    try:
        settings = context_settings(home)
    except MemcuratorError as error:
        report(error)
        settings = list(CONTEXT_DEFAULTS.values())
    project_id = _project_id(home, checkout)
    folders = [home.project(project_id)] if project_id else []
    briefs = [_brief(home, project_id, folder) for folder in (*folders, home.global_store)]
    stale = load_stale(folders[0]) if folders else set()
    return compose(list(filter(None, briefs)), Limits(*settings, for_agent=True), stale)


def _project_id(home: Home, checkout: Checkout) -> str:
    """As `Registry.find` would answer; empty for a folder that is not registered."""
    try:
        projects = json.loads(home.registry.read_bytes()).get("projects", [])
        place = checkout.place
        by_place = [
            each
            for each in projects
            if place in each.get("places", ())
            and not checkout.supplants(
                each.get("births", {}).get(place, 0), each.get("remotes", [])
            )
        ]
        remote = "" if by_place else checkout.remote
        found = by_place or [each for each in projects if remote in each.get("remotes", ())]
        return str(found[0]["id"]) if found else ""
    except FileNotFoundError:
        return ""
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise Blocked(f"{home.registry} is damaged; see `memcurator doctor`") from error


def _brief(home: Home, project_id: str, folder: Path) -> Brief | None:
    version = version_of(folder)
    if brief := load_brief(folder, version):
        return brief
    if not version and not (folder / BRIEF_FILE).exists():
        return None
    # The slow way, taken once after a crash, a restored backup or an edit by hand.
    from memcurator.agents.context.start import rebuild_brief

    return rebuild_brief(home, project_id, folder)


def _reminder(activity: Activity, place: str) -> str:
    if not activity.may_remind():
        return ""
    lessons, _, sessions = activity.waiting(place)
    if not (lessons or sessions) or not activity.claim_reminder():
        return ""
    if lessons:
        waiting = "1 lesson awaits" if lessons == 1 else f"{lessons} lessons await"
    else:
        waiting = "1 session awaits" if sessions == 1 else f"{sessions} sessions await"
    return f"memcurator: {waiting} review. Run `memcurator` in this project."
