"""Choose the shortlist: the best statements, each lesson once, with its repeats folded in."""

from collections.abc import Sequence
from heapq import nlargest
from itertools import product, starmap

from memcurator.extraction.language.terms import overlap
from memcurator.extraction.rules.dialogue import Message
from memcurator.extraction.rules.echoes import Echoes
from memcurator.extraction.rules.lessons import Lesson
from memcurator.extraction.rules.phrasing import best_worded
from memcurator.extraction.rules.reversals import mark_overturned
from memcurator.model.draft import SHORTLIST

MAX_WEAK = 20

# In log odds.
_BAR = -0.6
_FIRST_BAR = 0.0  # unless one lesson clears this, the session was routine
_FIRST_BAR_IF_BRIEF = 1.0  # what is solved in a few sentences is seldom hard-won
_WEAK_BAR = -2.2
_SAME_MESSAGE_COST = 1.0
_LIKENESS_COST = 5.0
_REWORDING_COST = 1.5  # moves a lesson down the shortlist, but not off it

_BRIEF = 20  # possible lessons in the session
_POOL = 45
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
        if lesson.odds >= _BAR:
            lesson.quotes = [best_worded(lesson, scored, echoes).said, lesson.said]
    chosen = _distinct(standing, echoes)
    first_bar = _FIRST_BAR_IF_BRIEF if len(lessons) <= _BRIEF else _FIRST_BAR
    eventful = any(lesson.plainly or lesson.score >= first_bar for lesson in chosen)
    shortlist = [lesson for lesson in chosen if eventful and lesson.score >= _BAR][:SHORTLIST]
    for lesson in shortlist:
        lesson.weak = False
        lesson.score -= _REWORDING_COST * lesson.lead.leans_on_context
        lesson.quotes += [echo for echo, like in echoes.of(lesson.lead).items() if like >= _REPEAT]
    shortlist.sort(key=lambda lesson: -lesson.score)
    return shortlist + (chosen[len(shortlist) :] + overturned)[:MAX_WEAK]


def _distinct(pool: Sequence[Lesson], echoes: Echoes) -> list[Lesson]:
    """Take the best lesson, fold in its repeats, mark down what resembles it, and go again."""
    chosen: list[Lesson] = []
    costs = dict.fromkeys(pool, 0.0)
    while costs and len(chosen) < SHORTLIST + MAX_WEAK:
        best = max(costs, key=lambda lesson: lesson.odds - costs[lesson])
        best.score = best.odds - costs.pop(best)
        if best.score < _WEAK_BAR:
            break
        chosen.append(best)
        for other in list(costs):
            pairs = list(product(best.voices, other.voices))
            likeness = max(starmap(echoes.likeness, pairs))
            if _repeats(best, other, likeness):
                best.fold_in(other)
                del costs[other]
            elif not other.is_a_rule:
                together = any(ours.message is theirs.message for ours, theirs in pairs)
                cost = _LIKENESS_COST * likeness + _SAME_MESSAGE_COST * together
                costs[other] = max(costs[other], cost)
    return chosen


def _repeats(best: Lesson, other: Lesson, likeness: float) -> bool:
    first, second = best.said, other.said
    if first.message.human and other.is_a_rule:
        # Two rules of the human's may differ in a single word.
        return likeness >= _REPEAT and overlap(first.terms, second.terms) == 1
    answers = second.message is first.message.reply or first.message is second.message.reply
    agrees = any("concession" in said.cues and said.acknowledges for said in (first, second))
    restates = answers and (agrees or overlap(first.terms, second.terms) >= 0.5)
    return likeness >= _REPEAT or restates
