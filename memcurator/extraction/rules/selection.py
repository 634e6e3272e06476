"""Choose the shortlist: the best statements, each lesson once, with its repeats folded in."""

from collections.abc import Mapping, Sequence
from heapq import nlargest

from memcurator.extraction.language.terms import overlap
from memcurator.extraction.rules.dialogue import Message, Statement
from memcurator.extraction.rules.echoes import Echoes
from memcurator.extraction.rules.lessons import Lesson
from memcurator.extraction.rules.phrasing import best_worded
from memcurator.extraction.rules.reversals import mark_overturned
from memcurator.model.draft import SHORTLIST

MAX_WEAK = 20

# In log odds.
BAR = -0.6
_FIRST_BAR = 0.0  # unless one lesson clears this, the session was routine
_WEAK_BAR = -2.2
_SAME_MESSAGE_COST = 1.0
_LIKENESS_COST = 6.0

_POOL = 100
_REPEAT = 0.35


def select(lessons: Sequence[Lesson], echoes: Echoes, messages: Sequence[Message]) -> list[Lesson]:
    """The shortlist and then the weak lessons, each best first."""
    # Of equals the latest comes first, as it has the last word.
    pool = nlargest(_POOL, lessons, key=lambda lesson: (lesson.score, lesson.said.order))
    pool = [lesson for lesson in pool if lesson.score >= _WEAK_BAR]
    mark_overturned(pool, messages)
    scored = {lesson.said: lesson for lesson in lessons}
    chosen = _distinct([lesson for lesson in pool if not lesson.overturned], scored, echoes)
    eventful = bool(chosen) and chosen[0].score >= _FIRST_BAR
    for rank, lesson in enumerate(chosen):
        lesson.weak = not eventful or rank >= SHORTLIST or lesson.score < BAR
    overturned = [lesson for lesson in pool if lesson.overturned and lesson.score >= BAR]
    for lesson in overturned:
        lesson.weak = True
    weak = [lesson for lesson in chosen if lesson.weak] + overturned
    return [lesson for lesson in chosen if not lesson.weak] + weak[:MAX_WEAK]


def _distinct(
    pool: Sequence[Lesson], scored: Mapping[Statement, Lesson], echoes: Echoes
) -> list[Lesson]:
    """Take the best lesson, fold in its repeats, mark down what resembles it, and go again."""
    chosen: list[Lesson] = []
    costs = dict.fromkeys(pool, 0.0)
    taken: set[Statement] = set()
    while costs and len(chosen) < SHORTLIST + MAX_WEAK:
        best = max(costs, key=lambda lesson: lesson.score - costs[lesson])
        best.score -= costs.pop(best)
        if best.score < _WEAK_BAR:
            break
        lead = best_worded(best, scored, echoes).said
        if lead in taken:
            continue
        chosen.append(best)
        best.quotes = list(dict.fromkeys([lead, best.said]))
        for other in list(costs):
            likeness = max(echoes.likeness(said, other.said) for said in (lead, best.said))
            if other.said is lead or _repeats(best, other, likeness):
                best.quotes.append(other.said)
                del costs[other]
            elif not (other.plainly and other.said.message.human):
                cost = max(_cost(said, other.said, likeness) for said in (lead, best.said))
                costs[other] = max(costs[other], cost)
        taken.update(best.quotes)
        best.quotes += [echo for echo, like in echoes.of(lead).items() if like >= _REPEAT]
    return chosen


def _repeats(best: Lesson, other: Lesson, likeness: float) -> bool:
    first, second = best.said, other.said
    if first.message.human and second.message.human and other.plainly:
        # Two rules of the human's may differ in a single word.
        return overlap(first.terms, second.terms) == 1
    answers = second.message is first.message.reply or first.message is second.message.reply
    return likeness >= _REPEAT or (answers and overlap(first.terms, second.terms) >= 0.5)


def _cost(best: Statement, other: Statement, likeness: float) -> float:
    same_message = best.message is other.message
    return _SAME_MESSAGE_COST * same_message + _LIKENESS_COST * likeness
