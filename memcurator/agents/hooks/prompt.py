"""A prompt: give the few entries that it calls for. Its text is never kept."""

from memcurator.agents.context.relevance import for_prompt
from memcurator.agents.hooks.delivery import Delivery, reply


def prompt_submitted(delivery: Delivery) -> dict[str, object]:
    payload = delivery.payload
    if not delivery.stores:
        return {}
    # With -p, Gemini CLI puts a start hook's text before what was asked.
    prompt = payload.prompt.rpartition("</hook_context>")[2]
    found = for_prompt(delivery.stores.indexes(), prompt)
    by_gemini = payload.agent == "gemini-cli"
    text = _start_context_if_lost(delivery) if by_gemini else ""
    text += delivery.called_for("prompt", found, delivery.loaded)
    return reply("BeforeAgent" if by_gemini else "UserPromptSubmit", text)


def _start_context_if_lost(delivery: Delivery) -> str:
    from memcurator.agents.hooks.gemini import needs_start_context

    is_lost = needs_start_context(delivery.given, delivery.payload.transcript)
    return delivery.start_context() if is_lost else ""
