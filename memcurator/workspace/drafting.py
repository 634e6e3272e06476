"""A transcript's draft, made by rules alone."""

from msgspec.structs import replace

from memcurator.config import Settings
from memcurator.extraction.rules import propose
from memcurator.extraction.summary import assemble
from memcurator.model.draft import Draft
from memcurator.model.transcript import Session, Transcript
from memcurator.redact import redact
from memcurator.text import one_line, shorten

TITLE_LENGTH = 120


def draft_by_rules(transcript: Transcript, settings: Settings) -> Draft:
    long_enough = len(transcript.messages) >= max(settings.min_messages, 1)
    return Draft(
        session=redacted(transcript.session),
        candidates=tuple(propose(transcript)),
        summary=assemble(transcript) if long_enough else None,
        warnings=tuple(map(redact, transcript.warnings)),
        turns=len(transcript.turns),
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
