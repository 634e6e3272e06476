"""A prompt: give the entries that it triggers, and those that its words call for."""

from memcurator.agents.context.relevance import for_prompt
from memcurator.agents.hooks import gemini
from memcurator.agents.hooks.delivery import Delivery, Due
from memcurator.agents.hooks.time_limit import Fields
from memcurator.agents.hooks.triggering import ends, fired


def prompt_submitted(delivery: Delivery) -> Fields:
    text = gemini.context_if_lost(delivery) if delivery.payload.agent == "gemini-cli" else ""
    return delivery.payload.reply(text + delivery.give(due_for_prompt(delivery)))


def due_for_prompt(delivery: Delivery) -> list[Due]:
    def due_for(text: str) -> list[Due]:
        by_words = delivery.unknown("prompt", for_prompt(delivery.stores.indexes, text))
        return fired(delivery, [("asked", ends(text), "")]) + by_words

    prompt = delivery.payload.prompt
    if not (due := due_for(prompt)) or "</" not in prompt:
        return due
    # Programs wrap text of their own around what was typed. Telling them apart is slow to load.
    from memcurator.transcripts.authorship import split_prompt

    return due_for("\n".join(part.text for part in split_prompt(prompt) if part.role == "human"))
