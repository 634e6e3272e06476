"""Session start: hand over the approved memory, and now and then a reminder to review."""

from memcurator.activity import Activity
from memcurator.agents.hooks.delivery import Delivery, reply
from memcurator.agents.hooks.payload import has_hook
from memcurator.store.agreed_exports import exports_changed

# Such a session still holds the context that it was given at first.
CONTINUED = ("resume", "fork")


def session_start(delivery: Delivery) -> dict[str, object]:
    """The reply in the agent's own shape."""
    payload, activity = delivery.payload, Activity(delivery.home)
    if payload.source != "compact":
        delivery.attempt(lambda: activity.note_began(delivery.checkout.place, payload.conversation))
    text = _for_gemini(delivery) if payload.agent == "gemini-cli" else _context(delivery)
    if payload.agent == "cursor":  # which has no way to address the person
        return {"additional_context": text} if text else {}
    answer = reply("SessionStart", text)
    if payload.source not in (*CONTINUED, "compact"):  # those come in the middle of work
        delivery.attempt(lambda: answer.update(_reminder(delivery, activity)))
    return answer


def _context(delivery: Delivery) -> str:
    if delivery.payload.source not in CONTINUED:
        delivery.attempt(delivery.given.clear)
        return delivery.start_context()
    if not delivery.given.has_start_context:
        # A fork has a new id, and today's context is the best guess at what it has inherited.
        delivery.start_context(counted=False)
    return ""


def _for_gemini(delivery: Delivery) -> str:
    """The prompt hook gives the start context, where it is installed."""
    from memcurator.agents.hooks.gemini import without_mentions

    payload = delivery.payload
    by_prompt = has_hook("gemini-cli", "settings.json", "prompt")
    text = "" if by_prompt or payload.source in CONTINUED else without_mentions(_context(delivery))
    # It ignores our text after /clear, and on a resume drops what came through this hook.
    if payload.source == "clear" or (payload.source in CONTINUED and not by_prompt):
        delivery.attempt(delivery.given.clear)
    return text


def _reminder(delivery: Delivery, activity: Activity) -> dict[str, str]:
    if not activity.may_remind():
        return {}
    lessons, leads, sessions = activity.waiting(delivery.checkout.place)
    counts = {"lesson": lessons, "lead": leads} if lessons or leads else {"session": sessions}
    waiting = [f"{n} {noun}" if n == 1 else f"{n} {noun}s" for noun, n in counts.items() if n]
    is_one = sum(counts.values()) == 1
    if exports_changed(delivery.stores.project_folder, delivery.checkout.root):
        waiting, is_one = ["your team's changes", *waiting], False
    if not waiting or not activity.claim_reminder():
        return {}
    verb = "awaits" if is_one else "await"
    said = f"{' and '.join(waiting)} {verb} review"
    return {"systemMessage": f"memcurator: {said}. Run `memcurator` in this project."}
