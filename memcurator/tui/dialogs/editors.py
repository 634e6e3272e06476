"""The forms for words and triggers. A model can help, once the user has agreed to one."""

from collections.abc import Callable, Sequence
from functools import partial, reduce

from memcurator.config import Provider
from memcurator.curator import Curator
from memcurator.errors import MemcuratorError
from memcurator.extraction.assisted.digest import Cleared
from memcurator.extraction.rewording import Rewording
from memcurator.inbox.excerpt import Transcripts
from memcurator.llm.clients import CLIENTS
from memcurator.matching import merged_text
from memcurator.model.memory import Memory, Summary
from memcurator.model.proposal import Proposal
from memcurator.model.triggers import Trigger
from memcurator.review import amending
from memcurator.review.review import Review
from memcurator.triggers.wording import EXAMPLE, as_line, parse_line
from memcurator.tui.dialogs.asking import with_model
from memcurator.tui.dialogs.form import Field, Form, Rewrite
from memcurator.tui.jobs import in_thread
from memcurator.tui.keyed import Outcome
from memcurator.tui.text import MUTED, Block, labelled, remark

TRIGGERS = "Triggers; empty for none"


def for_proposal(
    owner: Curator,
    review: Review,
    proposal: Proposal,
    above: Sequence[Block],
    transcripts: Transcripts,
    then: Callable[[str, bool], Outcome],
) -> Form:
    """`then` is given what was done, and whether the user accepted it rather than left."""

    def edit(approve: bool, text: str, other: str | None = None) -> Outcome:
        if summary:
            return then(review.edit_summary(proposal, other or "", text, approve=approve), approve)
        return then(review.edit(proposal, text, other, approve=approve), approve)

    accept, keep = partial(edit, True), partial(edit, False)
    if summary := amending.summary_of(proposal):
        return summary_form(summary, accept, keep)
    fields = [Field("Text", amending.editable(proposal), lines=4)]
    if add := amending.addition(proposal):
        others = (it.topic for it in map(amending.addition, review.shown()) if it)
        fields.append(topic_field(add.topic, [*review.lookup.memory.topics, *others]))
    about = amending.subjects(proposal)
    rewrite = from_evidence(owner, lambda: list(map(transcripts.passage, proposal.evidence)), about)
    return Form("Edit, and approve", fields, accept, above=above, keep=keep, rewrite=rewrite)


def new_entry(owner: Curator, memory: Memory, submit: Callable[[str, str], Outcome]) -> Form:
    fields = [Field("Text", lines=4), topic_field("", list(memory.topics))]
    return Form("Add an entry", fields, submit, rewrite=from_evidence(owner, list))


def topic_field(topic: str, topics: Sequence[str]) -> Field:
    hint = "Topic" if topic else "Topic, such as pitfalls/tests; empty lets memcurator choose"
    return Field(hint, topic, suggestions=list(dict.fromkeys(topics)))


def summary_form(
    summary: Summary,
    submit: Callable[[str, str], Outcome],
    keep: Callable[[str, str], Outcome] | None = None,
) -> Form:
    """`submit` and `keep` get the text, then the title."""
    fields = [
        Field("Summary", summary.text, lines=12, paragraphs=True),
        Field("Title", summary.title),
    ]
    return Form("Edit the summary", fields, submit, keep=keep)


def for_triggers(
    rule: str, when: Sequence[Trigger], submit: Callable[[tuple[Trigger, ...]], Outcome]
) -> Form:
    above = [
        Block((rule, "bold")),
        labelled("such as", (EXAMPLE, MUTED)),
        remark(
            "A trigger is one of runs, edits, asked or fails. Narrow it with writes, "
            "unless_writes, on_branch, after_editing, unless_edited or unless_ran."
        ),
    ]
    field = Field(TRIGGERS, as_line(when), lines=4)
    return Form("When should it arrive?", [field], lambda it: submit(parse_line(it)), above=above)


def merge_form(
    owner: Curator,
    title: str,
    texts: Sequence[str],
    submit: Callable[[str], Outcome],
    *,
    above: Sequence[Block] = (),
    keep: Callable[[str], Outcome] | None = None,
    about: Sequence[str] = (),
) -> Form:
    """Opens on the texts joined. A model that the user has agreed to drafts one sentence."""
    offer = reduce(merged_text, texts)

    def task(draft: str, cleared: Cleared) -> Rewording:
        return Rewording.as_one("" if draft == offer else draft, texts, cleared)

    provider, answer = owner.consent().in_app()
    has_model = provider != "none" and answer == "given" and not owner.is_personal(*about)
    return Form(
        title,
        [Field("The entry will say", offer, lines=4)],
        submit,
        above=above,
        keep=keep,
        rewrite=_by_model(owner, task, about),
        rewrite_at_once=has_model and offer not in texts,
    )


def from_evidence(
    owner: Curator, evidence: Callable[[], Sequence[str]], about: Sequence[str] = ()
) -> Rewrite:
    def task(draft: str, cleared: Cleared) -> Rewording:
        passages = map(owner.personal().clearing(owner.store.read()), evidence())
        return Rewording.from_evidence(draft, passages, cleared)

    return _by_model(owner, task, about)


def _by_model(
    owner: Curator, make: Callable[[str, Cleared], Rewording], about: Sequence[str]
) -> Rewrite:
    """`about` holds the places of the rules whose words would be sent."""

    def rewrite(form: Form) -> Outcome:
        if owner.is_personal(*about):
            share = f"{form.key_for('share')} in Memory or Audit shares it"
            raise MemcuratorError(f"This is personal, so no model is sent it. {share}.")
        task = make(form.text, owner.store.read().safe_text)

        async def words(provider: Provider) -> str:
            job = await in_thread(partial(owner.job, task, provider))
            [outcome] = await job.run()
            if outcome.result is None:
                raise MemcuratorError(outcome.error)
            return outcome.result

        def send(provider: Provider, _: object) -> None:
            form.wait_for_words(CLIENTS[provider](owner.settings).label, partial(words, provider))

        return with_model(form, owner, lambda: task, send)

    return rewrite
