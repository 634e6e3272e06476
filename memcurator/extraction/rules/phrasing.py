"""Of the statements that say one lesson, choose the one that says it best.

People put rules as hurried questions, and the agent's reply often words them better.
"""

from collections.abc import Mapping

from memcurator.extraction.rules.dialogue import Statement
from memcurator.extraction.rules.echoes import Echoes
from memcurator.extraction.rules.lessons import Lesson
from memcurator.extraction.rules.wording import finished, needs_rewording

# What makes a statement read badly outside its conversation, in log odds.
_FLAWS = {
    "one_instance": 0.8,
    "past": 0.5,
    "leads_in": 1.0,
    "rambles": 0.6,
    "short": 0.4,
    "narrates": 1.5,
    "reports_progress": 0.7,
    "tentative": 0.5,
    "fragment": 0.6,
    "human": 0.5,
}
_REPLY_OPENING = 8  # statements
_SAME_POINT = 0.45  # likeness beyond which more is no better


def best_worded(lesson: Lesson, scored: Mapping[Statement, Lesson], echoes: Echoes) -> Lesson:
    if lesson.plainly and not _reads_badly(lesson.said):
        return lesson
    said = lesson.said
    closeness = {said: _SAME_POINT, **echoes.of(said), **_restatements(said, echoes)}
    rivals = [
        scored[other] for other in closeness if other in scored and not scored[other].overturned
    ]

    def merit(rival: Lesson) -> float:
        relevance = 4 * min(closeness[rival.said], _SAME_POINT) + min(rival.odds, lesson.odds) / 2
        return relevance - _roughness(rival)

    return max(rivals, key=merit)


def _restatements(said: Statement, echoes: Echoes) -> dict[Statement, float]:
    """The opening of the agent's reply. After "You're right" it need not share many words."""
    reply = said.message.reply
    if reply is None:
        return {}
    concedes = "concession" in reply.opening
    found = {}
    for other in reply.statements[:_REPLY_OPENING]:
        if other.terms:
            likeness = echoes.likeness(said, other) + (
                0.25 if concedes and other.position < 3 else 0
            )
            if likeness > 0.2:
                found[other] = likeness
    return found


def _roughness(lesson: Lesson) -> float:
    said = lesson.said
    flaws = sum(cost for sign, cost in _FLAWS.items() if sign in lesson.votes)
    hurried = said.message.human and (said.asks or said.text[0].islower())
    return flaws + _reads_badly(said) + 0.5 * hurried


def _reads_badly(said: Statement) -> bool:
    return needs_rewording(finished(said.gist))
