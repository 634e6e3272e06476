"""A tool call: stop it, or give the entries that it triggers and those that cite what it names."""

from memcurator.agents.context.citations import call_keys
from memcurator.agents.context.relevance import for_citations
from memcurator.agents.hooks import gemini
from memcurator.agents.hooks.delivery import Delivery, Due
from memcurator.agents.hooks.time_limit import Fields
from memcurator.agents.hooks.triggering import ends, fired, note_work
from memcurator.triggers.events import Call

MAX_PATHS = 12


def tool_called(delivery: Delivery) -> Fields:
    payload, root = delivery.payload, delivery.stores.checkout.root
    call = Call(payload.tool, payload.tool_input, str(payload.cwd), str(root))
    due: list[Due] = []
    text = refusal = to_person = ""
    is_new_call = payload.is_before_call
    if payload.agent == "gemini-cli":
        text, is_new_call = gemini.follow_subagents(delivery), gemini.is_new_call(delivery)
    if is_new_call:
        due = fired(delivery, call.steps, call.command)
        refusal, to_person = delivery.stop([each for each in due if each.route == "stop"])
        if not refusal and call.steps:
            delivery.attempt(note_work, delivery, call.steps)
        due = [each for each in due if each.route != "stop"] + _cited(delivery, call)
    if call.command and not payload.is_before_call and (output := payload.failure):
        due += fired(delivery, [("fails", ends(output), "")])
    return payload.reply(text + delivery.give(due), refusal=refusal, to_person=to_person)


def _cited(delivery: Delivery, call: Call) -> list[Due]:
    paths = call.paths(MAX_PATHS)
    found = for_citations(delivery.stores.indexes, call_keys(call.commands, paths))
    # Only Claude Code loads more rule files for a command, and only for this one.
    reads = delivery.payload.agent == "claude-code" and any(it[0] == "cat" for it in call.commands)
    return delivery.unknown("tool", found, paths if reads or not call.command else [])
