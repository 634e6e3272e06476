"""A transcript's draft by rules, and what becomes of a model's work when it is made again."""

from msgspec.structs import replace

from memcurator.extraction.rules import propose
from memcurator.extraction.summary import assemble
from memcurator.model.draft import Candidate, Draft
from memcurator.model.memory import FORGOTTEN, Memory
from memcurator.model.transcript import Session, Transcript
from memcurator.redact import redact
from memcurator.text import one_line, shorten

TITLE_LENGTH = 120


def draft_by_rules(transcript: Transcript, memory: Memory, min_messages: int) -> Draft:
    draft = replace(
        blank_draft(transcript),
        candidates=tuple(propose(transcript)),
        summary=assemble(transcript) if is_long_enough(transcript, min_messages) else None,
        warnings=tuple(map(redact, transcript.warnings)),
    )
    return without_forgotten(draft, memory)


def blank_draft(transcript: Transcript) -> Draft:
    messages = transcript.messages
    opening, ending = (messages[0].anchor, messages[-1].anchor) if messages else ("", "")
    session = redacted(transcript.session)
    return Draft(session, turns=len(transcript.turns), opening=opening, ending=ending)


def is_long_enough(transcript: Transcript, min_messages: int) -> bool:
    return len(transcript.messages) >= max(min_messages, 1)


def without_forgotten(draft: Draft, memory: Memory) -> Draft:
    """The agent's transcript still holds what the user had us erase. It must not come back."""
    if not memory.forgotten:
        return draft
    cleared = memory.without_forgotten

    def is_clear(candidate: Candidate) -> bool:
        texts = [candidate.text, candidate.why, *(each.quote for each in candidate.evidence)]
        return not any(FORGOTTEN in cleared(text) for text in texts)

    summary = draft.summary
    return replace(
        draft,
        session=replace(draft.session, title=cleared(draft.session.title)),
        candidates=tuple(filter(is_clear, draft.candidates)),
        summary=summary
        and replace(summary, title=cleared(summary.title), text=cleared(summary.text)),
    )


def redacted(session: Session) -> Session:
    title = shorten(redact(one_line(session.title)), TITLE_LENGTH)
    return replace(session, title=title, remote=redact(session.remote))


def updated(saved: Draft | None, fresh: Draft) -> Draft:
    """A model's work with a `fresh` draft by rules, which never takes its place."""
    if saved is None or not (saved.model or saved.by_model):
        return replace(fresh, failure=saved.failure) if saved else fresh
    read_to, read_turns = saved.read_to, saved.read_turns
    if saved.model and not saved.ending:  # the first release noted only how long the session was
        is_same = fresh.turns <= saved.turns or saved.session.updated == fresh.session.updated != ""
        read_to, read_turns = fresh.ending if is_same else "", saved.turns
    if read_to == fresh.ending:
        read_turns = fresh.turns
    taken = {key for candidate in saved.by_model for key in candidate.keys}
    by_rules = [
        # Only where the model has not read yet are the rules still worth a look.
        replace(each, weak=True) if all(at.turn < read_turns for at in each.evidence) else each
        for each in fresh.candidates
        if taken.isdisjoint(each.keys)
    ]
    warnings = fresh.warnings + (saved.warnings if read_to == fresh.ending else ())
    return replace(
        fresh,
        candidates=(*saved.by_model, *by_rules),
        summary=saved.summary_by_model or fresh.summary,
        warnings=tuple(dict.fromkeys(warnings)),
        model=saved.model,
        tokens=saved.tokens,
        failure=saved.failure,
        read_to=read_to,
        read_turns=read_turns,
    )
