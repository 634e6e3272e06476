"""Choose the shortlist: the best statements, each lesson once, with its repeats folded in."""

from collections.abc import Sequence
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
_BAR = -0.7
_FIRST_BAR = 0.0  # unless one lesson clears this, the session was routine
_WEAK_BAR = -2.2
_SAME_MESSAGE_COST = 1.0
_LIKENESS_COST = 6.0

_POOL = 100
_REPEAT = 0.35  # the likeness at which two statements are one lesson


def select(lessons: Sequence[Lesson], echoes: Echoes, messages: Sequence[Message]) -> list[Lesson]:
    """The shortlist and then the weak lessons, each best first."""
    # Of equals the later message comes first, as it has the last word.
    pool = nlargest(_POOL, lessons, key=lambda lesson: (lesson.odds, lesson.said.order[0]))
    pool = [lesson for lesson in pool if lesson.odds >= _WEAK_BAR]
    mark_overturned(pool, messages)
    overturned = [lesson for lesson in pool if lesson.overturned and lesson.odds >= _BAR]
    standing = [lesson for lesson in pool if not lesson.overturned]
    scored = {lesson.said: lesson for lesson in lessons}
    for lesson in standing:
        lesson.quotes = [best_worded(lesson, scored, echoes).said, lesson.said]
    chosen = _distinct(standing, echoes)
    eventful = any(lesson.score >= _FIRST_BAR for lesson in chosen)
    shortlist = [lesson for lesson in chosen if eventful and lesson.score >= _BAR][:SHORTLIST]
    for lesson in shortlist:
        lesson.weak = False
    return shortlist + (chosen[len(shortlist) :] + overturned)[:MAX_WEAK]


def _distinct(pool: Sequence[Lesson], echoes: Echoes) -> list[Lesson]:
    """Take the best lesson, fold in its repeats, mark down what resembles it, and go again."""
    chosen: list[Lesson] = []
    costs = dict.fromkeys(pool, 0.0)
    while costs and len(chosen) < SHORTLIST + MAX_WEAK:
        best = max(costs, key=lambda lesson: lesson.score - costs[lesson])
        best.score -= costs.pop(best)
        if best.score < _WEAK_BAR:
            break
        chosen.append(best)
        for other in list(costs):
            pairs = {
                (ours, theirs)
                for ours in (best.lead, best.said)
                for theirs in (other.lead, other.said)
            }
            likeness = max(echoes.likeness(*pair) for pair in pairs)
            if _repeats(best, other, likeness):
                best.quotes.append(other.said)
                del costs[other]
            elif not other.is_a_rule:
                together = any(ours.message is theirs.message for ours, theirs in pairs)
                cost = _LIKENESS_COST * likeness + _SAME_MESSAGE_COST * together
                costs[other] = max(costs[other], cost)
        best.quotes += [echo for echo, like in echoes.of(best.lead).items() if like >= _REPEAT]
    return chosen


def _repeats(best: Lesson, other: Lesson, likeness: float) -> bool:
    first, second = best.said, other.said
    shared = overlap(first.terms, second.terms)
    if first.message.human and other.is_a_rule:
        # Two rules of the human's may differ in a single word.
        return shared == 1 and likeness >= _REPEAT
    return likeness >= _REPEAT or (shared >= 0.5 and _in_one_exchange(first, second))


def _in_one_exchange(first: Statement, second: Statement) -> bool:
    """Whether one is the human's, and the other the agent's answer to it."""
    return second.message is first.message.reply or first.message is second.message.reply
