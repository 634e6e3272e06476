"""Propose lessons with no model, from the shape of the conversation and its classes of phrase.

turns → `dialogue` → `signs` and `explicit` → `scorer` → `reversals` → `selection` → `candidates`
"""

from memcurator.extraction.rules.candidates import Drafter
from memcurator.extraction.rules.dialogue import read_dialogue
from memcurator.extraction.rules.lessons import possible_lessons
from memcurator.extraction.rules.scorer import Weights, fitted_weights
from memcurator.extraction.rules.selection import select
from memcurator.model.draft import Candidate
from memcurator.model.transcript import Transcript

__all__ = ["from_line", "propose"]


def propose(transcript: Transcript, weights: Weights | None = None) -> list[Candidate]:
    """The shortlist and then the weak candidates, each best first and all redacted."""
    messages = read_dialogue(transcript)
    lessons, echoes = possible_lessons(messages)
    for lesson in lessons:
        lesson.weigh(weights or fitted_weights())
    drafted = map(
        Drafter(transcript, echoes.mentions).from_lesson, select(lessons, echoes, messages)
    )
    return [candidate for candidate in drafted if candidate]


def from_line(transcript: Transcript, turn_index: int, line: str) -> Candidate:
    """A candidate made of a line that the user picked in the transcript."""
    return Drafter(transcript).from_line(transcript.turns[turn_index], line)
