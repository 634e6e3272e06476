"""What the user has dealt with already, so that the same evidence is never offered twice."""

from collections.abc import Sequence

from memcurator.model.draft import Candidate, Draft, evidence_key
from memcurator.model.memory import Memory, Summary


class Settled:
    """Keys of evidence, which a grown session and a fork share with what was reviewed."""

    def __init__(self, memory: Memory) -> None:
        # The id of the entry or rejection that each piece of evidence became a source of.
        self._decided = {
            evidence_key(source.anchor, source.quote): id
            for decisions in (memory.rejections, memory.entries)
            for id, decision in decisions.items()
            for source in decision.sources
            if source.quote
        }
        seen = (key for record in memory.sessions.values() for key in record.seen)
        self._covered = {*self._decided, *seen}

    def decided(self, keys: tuple[str, ...]) -> bool:
        """Approved or rejected, as against merely dismissed."""
        return not self._decided.keys().isdisjoint(keys)

    def became(self, keys: Sequence[str]) -> str:
        """The id of the entry or the rejection that one of these was stored with, if any."""
        return next((self._decided[key] for key in keys if key in self._decided), "")

    def covers(self, keys: tuple[str, ...]) -> bool:
        return not self._covered.isdisjoint(keys)

    def remaining(self, draft: Draft) -> list[Candidate]:
        return [candidate for candidate in draft.candidates if not self.covers(candidate.keys)]


def summary_due(draft: Draft, memory: Memory) -> Summary | None:
    """The draft's summary, unless a person has approved one and the session has not grown."""
    record = memory.sessions.get(draft.session.key)
    if record and record.summary and not record.summary.automatic:
        return draft.summary if 0 < record.turns < draft.turns else None
    return draft.summary
