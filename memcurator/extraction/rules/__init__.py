"""Propose lessons with no model: from cue phrases and the shape of the conversation."""

from memcurator.extraction.language.cues import cues_in
from memcurator.extraction.rules.sentences import sentences
from memcurator.extraction.topics import coin_topic, guess_category
from memcurator.model.draft import SHORTLIST, Candidate, Evidence
from memcurator.model.transcript import Transcript
from memcurator.redact import redact
from memcurator.text import one_line

from msgspec.structs import replace

__all__ = ["from_line", "propose"]


def propose(transcript: Transcript) -> list[Candidate]:
    found = []
    for turn in transcript.messages:
        wanted = {"diagnosis"} if turn.role == "agent" else {"always", "remember", "objection"}
        for span in sentences(turn.text):
            if cues_in(span.text) & wanted and len(span.text) > 20:
                found.append(replace(from_line(transcript, turn.index, span.text), origin="rules"))
    return found[:SHORTLIST]


def from_line(transcript: Transcript, turn_index: int, line: str) -> Candidate:
    turn = transcript.turns[turn_index]
    quote = redact(line.strip())
    category = guess_category(quote)
    evidence = Evidence(turn.index, quote, turn.role, turn.anchor, transcript.session.key)
    topic = coin_topic(quote, category)
    return Candidate(one_line(quote), category, topic, (evidence,), origin="user")
