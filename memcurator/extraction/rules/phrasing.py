"""Of the statements that say one lesson, choose the one that says it best.

People put rules as hurried questions, and the agent's reply often words them better.
"""

from collections.abc import Mapping
from heapq import nlargest

from memcurator.extraction.rules.dialogue import Statement
from memcurator.extraction.rules.echoes import Echoes
from memcurator.extraction.rules.lessons import Lesson

# What makes a statement read badly outside its conversation, in log odds.
_FLAWS = {
    "narrates": 1.5,
    "leads_in": 1.0,
    "one_instance": 0.8,
    "reports_progress": 0.7,
    "rambles": 0.6,
    "fragment": 0.6,
    "tentative": 0.5,
    "past": 0.5,
    "human": 0.5,
    "short": 0.4,
}
_HURRY = 0.5

# In likeness, from 0 to 1.
_RELATED = 0.2
_SAME_POINT = 0.45  # more than this is no better
_AFTER_CONCESSION = 0.25  # what follows "You're right" need share only a word
_LIKENESS_WORTH = 4.0
_ODDS_WORTH = 0.5

_REPLY_OPENING = 8  # statements
_RIVALS = 5


def best_worded(lesson: Lesson, scored: Mapping[Statement, Lesson], echoes: Echoes) -> Lesson:
    said = lesson.said
    if lesson.plainly and not said.leans_on_context:
        return lesson
    rivals = _restatements(said, echoes) if said.message.turn.role == "human" else echoes.of(said)
    if not rivals:
        return lesson
    closeness = {said: _SAME_POINT, **rivals}

    def merit(rival: Lesson) -> float:
        likeness = min(closeness[rival.said], _SAME_POINT)
        return (
            _LIKENESS_WORTH * likeness
            + min(rival.odds, lesson.odds) * _ODDS_WORTH
            - _roughness(rival)
        )

    closest = nlargest(_RIVALS, closeness, key=closeness.__getitem__)
    known = (scored[other] for other in closest if other in scored)
    return max([lesson, *(rival for rival in known if not rival.overturned)], key=merit)


def _roughness(lesson: Lesson) -> float:
    said = lesson.said
    flaws = sum(cost for sign, cost in _FLAWS.items() if sign in lesson.votes)
    hurried = said.message.human and (said.asks or said.text[0].islower())
    return flaws + said.leans_on_context + _HURRY * hurried


def _restatements(said: Statement, echoes: Echoes) -> dict[Statement, float]:
    """How the agent put it in reply. What it said before may be the very thing objected to."""
    message = said.message
    found = {
        echo: likeness
        for echo, likeness in echoes.of(said).items()
        if echo.message.prompt is message
    }
    for other in message.reply.statements[:_REPLY_OPENING] if message.reply else ():
        likeness = echoes.likeness(said, other)
        if likeness and message.conceded and other.position < 3:
            likeness += _AFTER_CONCESSION
        if likeness > _RELATED:
            found[other] = likeness
    return found
