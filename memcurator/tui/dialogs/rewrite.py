"""Forms in which a model helps with the words. Nothing is sent before the user has agreed."""

from collections.abc import Callable, Sequence
from functools import partial

from memcurator.config import Provider
from memcurator.curator import Curator
from memcurator.extraction.rewording import merge_request, reword_request, wording_by
from memcurator.llm.clients import CLIENTS
from memcurator.llm.protocol import Request
from memcurator.model.memory import Memory
from memcurator.tui.dialogs.form import Field, Form, Rewrite
from memcurator.tui.dialogs.model_choice import with_model
from memcurator.tui.keyed import Outcome
from memcurator.tui.text import Block


def from_evidence(
    curator: Curator, evidence: Sequence[str] | Callable[[], Sequence[str]]
) -> Rewrite:
    """For an entry's form. `evidence` is its quotes, or gives them when the key is pressed."""

    def request(draft: str, memory: Memory) -> Request:
        return reword_request(draft, evidence() if callable(evidence) else evidence, memory)

    return _by_model(curator, request)


def merge_form(
    curator: Curator,
    title: str,
    texts: Sequence[str],
    offer: str,
    submit: Callable[[str], Outcome],
    *,
    above: Sequence[Block] = (),
    keep: Callable[[str], Outcome] | None = None,
) -> Form:
    """Opens on `offer`. A model that the user has agreed to drafts one sentence in its place."""

    def request(draft: str, memory: Memory) -> Request:
        return merge_request(texts, "" if draft == offer else draft, memory)

    provider, answer = curator.consent().in_app()
    return Form(
        title,
        [Field("The entry will say", offer, lines=4)],
        submit,
        above=above,
        keep=keep,
        rewrite=_by_model(curator, request),
        rewrite_at_once=provider != "none" and answer == "given" and offer not in texts,
    )


def _by_model(curator: Curator, request: Callable[[str, Memory], Request]) -> Rewrite:
    def rewrite(form: Form) -> Outcome:
        def send(provider: Provider) -> None:
            client, memory = CLIENTS[provider](curator.settings), curator.store.read()
            asked, seconds = request(form.text, memory), curator.settings.llm_timeout
            form.wait_for_words(client.label, partial(wording_by, client, asked, memory, seconds))

        def sent(_: Provider) -> str:
            asked = request(form.text, curator.store.read())
            return f"{asked.instructions}\n\n{asked.content}"

        return with_model(form, curator, send, sent)

    return rewrite
