"""A later word beats an earlier one."""

from collections.abc import Sequence

from memcurator.extraction.language.terms import overlap
from memcurator.extraction.rules.dialogue import Message, Statement
from memcurator.extraction.rules.lessons import Lesson

_CHANGE_OF_MIND = {"reversal", "retraction"}
_SAME_SUBJECT = 0.5
_LATEST = 40  # changes of mind that are heard, which keeps a huge session linear


def mark_overturned(lessons: Sequence[Lesson], messages: Sequence[Message]) -> None:
    changes = [said for message in messages for said in message.statements if _changes_mind(said)]
    rules = [lesson.said for lesson in lessons if lesson.plainly and lesson.said.message.human]
    for lesson in lessons:
        said = lesson.said
        lesson.overturned = any(
            later.order > said.order and _takes_back(later, said) for later in changes[-_LATEST:]
        ) or any(later.order > said.order and _contradicts(later, said) for later in rules)


def _changes_mind(said: Statement) -> bool:
    if said.message.document or said.asks:
        return False
    before = said.neighbour(-1)
    cues = said.cues | before.cues if before and len(before.terms) < 2 else said.cues
    return bool(cues & _CHANGE_OF_MIND or (said.message.human and "refusal" in cues))


def _takes_back(later: Statement, said: Statement) -> bool:
    distance = later.message.exchange - said.message.exchange
    same_subject = overlap(later.terms, said.terms) >= _SAME_SUBJECT
    if said.message.human:
        if not later.message.human or not later.message.cues & _CHANGE_OF_MIND:
            return False
        return same_subject or (distance <= 1 and _replaces(later, said))
    if "diagnosis" not in said.cues or distance > 1:
        return False
    return bool(later.cues & {"retraction", "refusal"}) or (
        later.message.agent and "diagnosis" in later.cues
    )


def _replaces(later: Statement, said: Statement) -> bool:
    """Whether it withdraws the last thing that the human said, or gives the same order anew."""
    if "retraction" in later.cues:
        return said.neighbour(1) in (None, later)
    verb = said.gist.lower().removeprefix("always ").partition(" ")[0]
    return later.instructs and verb in later.gist.lower().split()[:2]


def _contradicts(later: Statement, said: Statement) -> bool:
    if later.message is said.message or overlap(later.terms, said.terms) < _SAME_SUBJECT:
        return False
    from memcurator.matching import compare  # slow to load, and seldom needed

    return compare(said.gist, later.gist) == "conflict"
