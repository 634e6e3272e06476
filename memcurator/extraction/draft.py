"""A transcript's draft, made by rules alone."""

from msgspec.structs import replace

from memcurator.extraction.rules import propose
from memcurator.extraction.summary import assemble
from memcurator.model.draft import Candidate, Draft
from memcurator.model.memory import Memory
from memcurator.model.transcript import Session, Transcript
from memcurator.redact import redact
from memcurator.text import one_line, shorten

TITLE_LENGTH = 120


def draft_by_rules(transcript: Transcript, memory: Memory, min_messages: int) -> Draft:
    long_enough = len(transcript.messages) >= max(min_messages, 1)
    draft = Draft(
        session=redacted(transcript.session),
        candidates=tuple(propose(transcript)),
        summary=assemble(transcript) if long_enough else None,
        warnings=tuple(map(redact, transcript.warnings)),
        turns=len(transcript.turns),
    )
    return without_forgotten(draft, memory)


def without_forgotten(draft: Draft, memory: Memory) -> Draft:
    """The agent's transcript still holds what the user had us erase. It must not come back."""
    if not memory.forgotten:
        return draft
    cleared = memory.without_forgotten

    def is_clear(candidate: Candidate) -> bool:
        texts = [candidate.text, *(evidence.quote for evidence in candidate.evidence)]
        return all(cleared(text) == text for text in texts)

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
    """The draft to keep when a session is read again: a model's work is not thrown away."""
    if saved is None or not saved.model:
        return fresh
    if saved.turns == fresh.turns:
        return replace(saved, session=fresh.session)
    by_model = [candidate for candidate in saved.candidates if candidate.origin == "model"]
    taken = {key for candidate in by_model for key in candidate.keys}
    by_rules = [candidate for candidate in fresh.candidates if taken.isdisjoint(candidate.keys)]
    return replace(fresh, candidates=(*by_model, *by_rules))
