"""Propose lessons with no model: the rules that the human stated, then passages worth a look.

turns → `dialogue` → `grammar` for rules, `ranker` for leads → `overruled` → `candidates`
"""

from msgspec.structs import replace

from memcurator.extraction.rules.candidates import Drafter
from memcurator.extraction.rules.dialogue import read_dialogue
from memcurator.extraction.rules.grammar import stated_rules
from memcurator.extraction.rules.overruled import Objections
from memcurator.extraction.rules.ranker import Weights, fitted_weights, leads, scored
from memcurator.model.draft import SHORTLIST, Candidate
from memcurator.model.transcript import Transcript

__all__ = ["from_line", "propose"]

MAX_WEAK = 20
_MAX_RULES = 500  # far more than are shown, and each is held against all that follow it


def propose(transcript: Transcript, weights: Weights | None = None) -> list[Candidate]:
    """The shortlist and then the weak candidates, each best first and all redacted."""
    messages = read_dialogue(transcript)
    rules = list(stated_rules(messages))[-_MAX_RULES:]
    objections = Objections(messages, rules)
    scores = scored(messages, fitted_weights() if weights is None else weights)
    standing = {each: score for each, score in scores.items() if not objections.overrule(each)}
    drafter = Drafter(transcript)
    found = [
        *drafter.from_rules([each for each in rules if not objections.overrule(each.sentences[0])]),
        *drafter.from_leads(leads(standing, rules)),
    ]
    return [
        replace(candidate, weak=candidate.weak or place >= SHORTLIST)
        for place, candidate in enumerate(found[: SHORTLIST + MAX_WEAK])
    ]


def from_line(transcript: Transcript, turn_index: int, line: str) -> Candidate:
    """A candidate made of a line that the user picked in the transcript."""
    return Drafter(transcript).from_line(transcript.turns[turn_index], line)
