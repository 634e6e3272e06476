"""What the user has dealt with already, so that the same evidence is never offered twice."""

from memcurator.model.draft import Candidate, Draft, evidence_key
from memcurator.model.memory import Memory, Source, Summary


class Settled:
    """Keys of evidence, which a grown session and a fork share with what was reviewed."""

    def __init__(self, memory: Memory) -> None:
        sources: list[Source] = []
        for entry in memory.entries.values():
            sources += entry.sources
        for rejection in memory.rejections.values():
            sources += rejection.sources
        self._decided = {
            evidence_key(source.anchor, source.quote) for source in sources if source.quote
        }
        self._seen = {key for record in memory.sessions.values() for key in record.seen}

    def decided(self, keys: tuple[str, ...]) -> bool:
        """Approved or rejected, as against merely dismissed."""
        return not self._decided.isdisjoint(keys)

    def covers(self, keys: tuple[str, ...]) -> bool:
        return self.decided(keys) or not self._seen.isdisjoint(keys)

    def remaining(self, draft: Draft) -> list[Candidate]:
        return [candidate for candidate in draft.candidates if not self.covers(candidate.keys)]


def summary_due(draft: Draft, memory: Memory) -> Summary | None:
    """The draft's summary, unless a person has approved one and the session has not grown."""
    record = memory.sessions.get(draft.session.key)
    if record and record.summary and not record.summary.automatic:
        return draft.summary if 0 < record.turns < draft.turns else None
    return draft.summary
