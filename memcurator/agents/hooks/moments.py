"""A prompt or a tool call: give the entries that it triggers, and those that its words call for."""

from memcurator.agents.context.citations import call_keys
from memcurator.agents.context.relevance import for_citations, for_prompt
from memcurator.agents.hooks import gemini
from memcurator.agents.hooks.delivery import Delivery, Due
from memcurator.agents.hooks.time_limit import Fields
from memcurator.agents.hooks.triggering import fired, note_work
from memcurator.triggers.events import Call

MAX_PATHS = 12
TEXT_ENDS = 10_000  # of a longer prompt or output, this much of each end is searched


def prompt_submitted(delivery: Delivery) -> Fields:
    text = gemini.context_if_lost(delivery) if delivery.payload.agent == "gemini-cli" else ""
    return delivery.payload.reply(text + delivery.give(due_for_prompt(delivery)))


def due_for_prompt(delivery: Delivery) -> list[Due]:
    def due_for(text: str) -> list[Due]:
        by_words = delivery.unknown("prompt", for_prompt(delivery.stores.indexes, text))
        return fired(delivery, [("asked", _ends(text), "")]) + by_words

    prompt = delivery.payload.prompt
    if not (due := due_for(prompt)) or "</" not in prompt:
        return due
    # Programs wrap text of their own around what was typed. Telling them apart is slow to load.
    from memcurator.transcripts.authorship import split_prompt

    return due_for("\n".join(part.text for part in split_prompt(prompt) if part.role == "human"))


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
        due += fired(delivery, [("fails", _ends(output), "")])
    return payload.reply(text + delivery.give(due), refusal=refusal, to_person=to_person)


def _cited(delivery: Delivery, call: Call) -> list[Due]:
    paths = call.paths(MAX_PATHS)
    found = for_citations(delivery.stores.indexes, call_keys(call.commands, paths))
    # Only Claude Code loads more rule files for a command, and only for this one.
    reads = delivery.payload.agent == "claude-code" and any(it[0] == "cat" for it in call.commands)
    return delivery.unknown("tool", found, paths if reads or not call.command else [])


def _ends(text: str) -> str:
    return f"{text[:TEXT_ENDS]}\n{text[-TEXT_ENDS:]}" if len(text) > 2 * TEXT_ENDS else text
