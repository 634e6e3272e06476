"""Finding a quote in its transcript again, with what was said around it."""

from typing import NamedTuple

from memcurator.model.draft import Evidence
from memcurator.model.transcript import Transcript, Turn
from memcurator.redact import redact
from memcurator.text import one_line, shorten

LEAD_IN, FOLLOW_ON, NEIGHBOUR = 50, 200, 400


class Excerpt(NamedTuple):
    turn: Turn
    lead_in: str
    follow_on: str
    before: tuple[Turn, str] | None
    after: tuple[Turn, str] | None


def turn_of(transcript: Transcript, evidence: Evidence) -> Turn | None:
    """By its anchor, since turn numbers shift as a session is rewound or a reader improves."""
    numbered = transcript.turns[evidence.turn : evidence.turn + 1]
    if not evidence.anchor:
        return next(iter(numbered), None)
    turns = (turn for turns in (numbered, transcript.turns) for turn in turns)
    return next((turn for turn in turns if turn.anchor == evidence.anchor), None)


def excerpt(transcript: Transcript, evidence: Evidence) -> Excerpt | None:
    if (turn := turn_of(transcript, evidence)) is None:
        return None
    lead_in, found, follow_on = _safe(turn).partition(one_line(evidence.quote) or "\0")
    if len(lead_in) > LEAD_IN:
        lead_in = "..." + lead_in[-LEAD_IN:].split(" ", 1)[-1]
    return Excerpt(
        turn,
        lead_in if found else "",
        follow_on if len(follow_on) <= FOLLOW_ON else shorten(follow_on, FOLLOW_ON),
        _message(transcript, range(turn.index - 1, -1, -1)),
        _message(transcript, range(turn.index + 1, len(transcript.turns))),
    )


def _message(transcript: Transcript, indexes: range) -> tuple[Turn, str] | None:
    turns = (transcript.turns[index] for index in indexes)
    turn = next((turn for turn in turns if turn.role in ("human", "agent")), None)
    return (turn, shorten(_safe(turn), NEIGHBOUR)) if turn else None


def _safe(turn: Turn) -> str:
    return one_line(redact(turn.text))
