"""A later word beats an earlier one, and only the human can take back the human's."""

from collections.abc import Sequence

from memcurator.extraction.language.cues import Cues, tokens
from memcurator.extraction.language.terms import COMMANDS, overlap, terms_of
from memcurator.extraction.rules.dialogue import Message, Statement
from memcurator.extraction.rules.lessons import Lesson

_CHANGE_OF_MIND = {"reversal", "retraction"}
_SAME_SUBJECT = 0.5
_HEARD = 12  # later rules that each lesson is held against, which bounds the slow comparisons


def mark_overturned(lessons: Sequence[Lesson], messages: Sequence[Message]) -> None:
    turning = [message for message in messages if message.cues & {*_CHANGE_OF_MIND, "refusal"}]
    changes = [said for message in turning for said in message.statements if _turn_cues(said)]
    rules = [lesson.said for lesson in lessons if lesson.is_a_rule]
    for lesson in lessons:
        said = lesson.said
        taken_back = any(later.order > said.order and _takes_back(later, said) for later in changes)
        firm = said.message.human or bool(lesson.plainly)
        lesson.overturned = taken_back or (firm and _is_contradicted(said, rules))
    withdrawn = [lesson.said for lesson in lessons if lesson.overturned]
    for lesson in lessons:
        lesson.overturned |= any(_answers(lesson.said, said) for said in withdrawn)


def _turn_cues(said: Statement) -> Cues:
    """How the statement turns on what went before. A bare "Scratch that." speaks for the next."""
    if said.message.document or said.asks:
        return frozenset()
    before = said.neighbour(-1)
    cues = said.cues | before.cues if before and len(before.terms) < 2 else said.cues
    return cues & {*_CHANGE_OF_MIND, "refusal"}


def _takes_back(later: Statement, said: Statement) -> bool:
    recent = later.message.exchange - said.message.exchange <= 1
    if not said.message.human:
        explains = said.cues & {"diagnosis", "reason"} and said.message is not later.message
        return recent and bool(explains) and _refutes(later)
    if not later.message.human or not _turn_cues(later) & _CHANGE_OF_MIND:
        return False
    if later.cues & {"request", "moment", "one_off"} and not later.cues & {"always", "standing"}:
        return False  # "Actually, run the tests now" is an errand
    return _same_subject(later, said) or (recent and _replaces(later, said))


def _refutes(later: Statement) -> bool:
    """Whether it says that the last explanation was not the right one."""
    if later.message.human:
        return "refusal" in later.cues
    return "retraction" in later.cues or "diagnosis" in later.cues


def _replaces(later: Statement, said: Statement) -> bool:
    """Whether it withdraws the last thing that the human said, or gives the same order anew."""
    if said.neighbour(1) not in (None, later):
        return False
    if "retraction" in later.cues or "choice" in later.cues & said.cues:
        return True
    verbs = [COMMANDS.intersection(tokens(each.gist)[:3]) for each in (said, later)]
    return bool(verbs[0] & verbs[1]) and len(terms_of(later.gist)) <= len(said.terms) + 1


def _same_subject(first: Statement, second: Statement) -> bool:
    return overlap(first.terms, second.terms) >= _SAME_SUBJECT


def _is_contradicted(said: Statement, rules: Sequence[Statement]) -> bool:
    later = (rule for rule in rules if rule.message.turn.index > said.message.turn.index)
    rivals = [rule for rule in later if _same_subject(rule, said)][:_HEARD]
    if not rivals:
        return False
    from memcurator.matching import compare  # slow to load, and seldom needed

    return any(compare(said.gist, rule.gist) == "conflict" for rule in rivals)


def _answers(said: Statement, withdrawn: Statement) -> bool:
    """Whether the agent was only repeating what the human went on to withdraw."""
    reply = said.message.agent and said.message.prompt is withdrawn.message
    return reply and _same_subject(said, withdrawn)
