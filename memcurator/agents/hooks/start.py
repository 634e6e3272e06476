"""A session or a subagent starts: hand over the memory, and now and then a reminder to review."""

import os

from msgspec.structs import replace

from memcurator.activity import Activity
from memcurator.agents.context.start import context, note_given
from memcurator.agents.hooks.delivery import Delivery
from memcurator.agents.hooks.time_limit import Fields
from memcurator.config import Settings, load_settings
from memcurator.known_agents import AGENTS
from memcurator.store.agreed_exports import exports_changed
from memcurator.text import count
from memcurator.told import NEW_WORK

# Such a session still holds the context that it was given at first.
CONTINUED = ("resume", "fork")


def session_start(delivery: Delivery) -> Fields:
    payload, log, activity = delivery.payload, delivery.log, Activity(delivery.home)
    if payload.event.lower() == "subagentstart":
        is_due = payload.takes_context and not log.held("start")
        return payload.reply(start_context(delivery) if is_due else "")
    if payload.event == "preCompact":  # Cursor keeps its start context through a compaction
        delivery.attempt(log.clear)
        start_context(delivery, counted=False)
        return {}
    is_new = payload.source not in (*CONTINUED, "compact")
    if payload.source != "compact":
        conversation = f"{payload.agent} {payload.session_id or payload.transcript}"
        delivery.attempt(activity.note_began, delivery.stores.checkout.place, conversation)
    if is_new and log.lines:
        delivery.attempt(log.add, NEW_WORK)
    text = _for_gemini(delivery) if payload.agent == "gemini-cli" else _context(delivery)
    if not is_new or payload.agent == "cursor":  # which has no way to address the person
        return payload.reply(text)
    return payload.reply(text, to_person=delivery.attempt(_reminder, delivery, activity) or "")


def start_context(delivery: Delivery, *, counted: bool = True) -> str:
    store, log = delivery.stores.open(), delivery.log
    settings = delivery.attempt(load_settings, delivery.home) or Settings()
    if log.subagent:  # it has one task, which earlier sessions' summaries do not help
        settings = replace(settings, context_summaries=0)
    loaded = delivery.loaded() if delivery.stores else None
    given = context(store, settings, loaded=loaded, root=delivery.stores.checkout.root)

    def note() -> None:
        if delivery.stores:
            log.add("start", "it fits the start context", given.ids)
            log.add("file", "a rule file that the agent loads says it", given.in_files)
        if counted:
            name = f"{'received' if given.text else 'started'}/{delivery.payload.agent}"
            project = os.path.basename(delivery.stores.checkout.place)
            Activity(delivery.home).save(name, project=project, chars=str(len(given.text)))
            note_given(store, "start", given.ids)
            note_given(store, "file", given.in_files)

    delivery.attempt(note)
    return given.text


def _context(delivery: Delivery) -> str:
    if delivery.payload.source not in CONTINUED:
        delivery.attempt(delivery.log.clear)
        return start_context(delivery)
    if not delivery.log.held("start"):
        # A fork has a new id, and today's context is the best guess at what it has inherited.
        start_context(delivery, counted=False)
    return ""


def _for_gemini(delivery: Delivery) -> str:
    """The prompt hook gives the start context, where it is installed."""
    source, by_prompt = delivery.payload.source, AGENTS["gemini-cli"].has_hook("prompt")
    # It ignores our text after /clear, and on a resume drops what came through this hook.
    if source == "clear" or (source in CONTINUED and not by_prompt):
        delivery.attempt(delivery.log.clear)
    if by_prompt or source in (*CONTINUED, "clear"):
        return ""
    # With -p, this text joins the prompt, where a bare `@name` attaches a file.
    return _context(delivery).replace("@", "\\@")


def _reminder(delivery: Delivery, activity: Activity) -> str:
    if not activity.may_remind():
        return ""
    lessons, undrafted = activity.waiting(delivery.stores.checkout.place)
    waiting = [count(lessons, "lesson")] if lessons else []
    if exports_changed(delivery.stores.folder, delivery.stores.checkout.root):
        waiting.insert(0, "your team's changes")
    verb = "awaits" if waiting == ["1 lesson"] else "await"
    said = [f"{' and '.join(waiting)} {verb} review"] if waiting else []
    said += [f"{count(undrafted, 'session')} not drafted"] if undrafted else []
    if not said or not activity.claim_reminder():
        return ""
    return f"memcurator: {'; '.join(said)}. Run `memcurator` in this project."
