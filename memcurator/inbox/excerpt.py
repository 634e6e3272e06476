"""Finding a quote in its transcript again, with what was said around it."""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from memcurator.errors import MemcuratorError
from memcurator.inbox.inbox import Inbox
from memcurator.inbox.locate import transcript_of
from memcurator.model.draft import Evidence
from memcurator.model.memory import Memory
from memcurator.model.progress import Progress
from memcurator.model.transcript import Session, Transcript, Turn
from memcurator.text import one_line, shorten

LEAD_IN, FOLLOW_ON, NEIGHBOUR = 50, 200, 400


class Excerpt(NamedTuple):
    turn: Turn
    lead_in: str
    follow_on: str
    before: tuple[Turn, str] | None
    after: tuple[Turn, str] | None


class Transcripts:
    """Those behind a review's quotes. Each is read on first use, so do that in a worker."""

    def __init__(self, inbox: Inbox, piped: Transcript | None = None) -> None:
        self._inbox = inbox
        self._at_hand = {piped.session.key: piped} if piped else {}  # by session key

    def session(self, key: str) -> Session | None:
        return draft.session if (draft := self._inbox.kept.load(key)) else None

    def read(self, key: str, progress: Progress) -> Transcript:
        if key not in self._at_hand:
            if (session := self.session(key)) is None:
                raise MemcuratorError("There is no transcript behind this.")
            self._at_hand[key] = transcript_of(session, progress)
        return self._at_hand[key]

    def read_ahead(self, keys: Iterable[str], progress: Progress) -> None:
        """Where one cannot be read, its quotes are shown alone."""
        for key in keys:
            progress(0, 1)
            with suppress(MemcuratorError):
                self.read(key, progress)

    def excerpt(self, evidence: Evidence) -> Excerpt | None:
        transcript = self._at_hand.get(evidence.session)
        return excerpt(transcript, evidence, self._inbox.store.read()) if transcript else None

    def passage(self, evidence: Evidence) -> str:
        """The quote with what was said around it, as a model is given it."""
        if (around := self.excerpt(evidence)) is None:
            return evidence.quote
        quote = (around.turn, f"{around.lead_in}{evidence.quote}{around.follow_on}")
        said = filter(None, (around.before, quote, around.after))
        return "\n".join(f"{turn.role}: {text}" for turn, text in said)


def turn_of(transcript: Transcript, evidence: Evidence) -> Turn | None:
    """By its anchor, since turn numbers shift as a session is rewound or a reader improves."""
    numbered = transcript.turns[evidence.turn : evidence.turn + 1]
    if not evidence.anchor:
        return next(iter(numbered), None)
    turns = (turn for turns in (numbered, transcript.turns) for turn in turns)
    return next((turn for turn in turns if turn.anchor == evidence.anchor), None)


def excerpt(transcript: Transcript, evidence: Evidence, memory: Memory) -> Excerpt | None:
    if (turn := turn_of(transcript, evidence)) is None:
        return None
    lead_in, found, follow_on = _safe(turn, memory).partition(one_line(evidence.quote) or "\0")
    if len(lead_in) > LEAD_IN:
        lead_in = "..." + lead_in[-LEAD_IN:].split(" ", 1)[-1]
    return Excerpt(
        turn,
        lead_in if found else "",
        follow_on if len(follow_on) <= FOLLOW_ON else shorten(follow_on, FOLLOW_ON),
        _message(transcript, range(turn.index - 1, -1, -1), memory),
        _message(transcript, range(turn.index + 1, len(transcript.turns)), memory),
    )


def _message(transcript: Transcript, indexes: range, memory: Memory) -> tuple[Turn, str] | None:
    turns = (transcript.turns[index] for index in indexes)
    turn = next((turn for turn in turns if turn.role in ("human", "agent")), None)
    return (turn, shorten(_safe(turn, memory), NEIGHBOUR)) if turn else None


def _safe(turn: Turn, memory: Memory) -> str:
    """Cleared whole, since neither a secret nor a forgotten text is recognised once it is cut."""
    return one_line(memory.safe_text(turn.text))
