"""How a statement stands to its neighbours: announced, marked, repeated, challenged or chosen."""

import re

from memcurator.extraction.language.cues import cues_in
from memcurator.extraction.rules.dialogue import Message, Statement
from memcurator.extraction.rules.echoes import Echoes

EXPLAINING = {"diagnosis", "discovery"}

_DISPUTING = {"objection", "refusal", "doubt"}
_BARE_TERMS = 6
_MUCH_THE_SAME = 0.6
_OPENING_STATEMENTS = 5
_OPTION = re.compile(r"[#*\s-]*(?:option (\w)\b|\(?([a-d1-4])[.)])", re.IGNORECASE)
_PICK = re.compile(
    r"\b[Oo]ption (\w)\b|^(?:\w+,? ){0,4}?\(?([A-Db-d1-4])(?:\)|[.,!]?$|, )|^\(?(a)(?:\)|$)"
)


def is_announced(said: Statement) -> bool:
    """Whether it follows a bare "Found it." or stands under a heading such as "Root cause"."""
    before = filter(None, (said.neighbour(-1), said.neighbour(-2)))
    if any(other.cues & EXPLAINING and len(other.terms) <= _BARE_TERMS for other in before):
        return True
    return bool(said.span.heading) and "diagnosis" in cues_in(said.span.heading)


def is_marked(said: Statement) -> bool:
    """Whether the human's next words ask for it to be remembered, or the last ones led into it."""
    before, after = said.neighbour(-1), said.neighbour(1)
    if before and before.position == 0 and before.marks_another:
        return True
    if after is None and (following := said.message.next_prompt):
        return [other.marks_another for other in following.statements] == [True]
    return after is not None and after.marks_another


def is_repeated(said: Statement, echoes: Echoes) -> bool:
    """Whether the human said much the same in at least two other messages."""
    likenesses = echoes.of(said, by_human=True).values()
    return sum(likeness > _MUCH_THE_SAME for likeness in likenesses) >= 2


def is_challenged(said: Statement) -> bool:
    """Whether the human comes back to its subject to dispute it, or makes the agent give way."""
    answer = said.message.next_prompt
    if answer is None or not (answer.conceded or answer.opening & _DISPUTING):
        return False
    opening = answer.statements[:_OPENING_STATEMENTS]
    return any(len(said.terms & other.terms) > 1 for other in opening)


def is_chosen(said: Statement) -> bool:
    """Whether it is the option that the human picked, or advice that they took."""
    answer = said.message.next_prompt
    if answer is None or not said.message.closes:
        return False
    if pick := _pick(answer):
        return _option(said) == pick
    if answer.turn.kind == "answer":
        picks = (other.terms for other in answer.statements[:_OPENING_STATEMENTS])
        return bool(said.span.marker) and any(pick and pick <= said.terms for pick in picks)
    return "recommendation" in said.cues and "assent" in answer.opening


def is_passed_over(said: Statement) -> bool:
    answer = said.message.next_prompt
    pick = _pick(answer) if answer and said.message.closes else ""
    return bool(pick) and _option(said) not in ("", pick)


def _pick(answer: Message) -> str:
    if any(said.asks or said.cues & {"negation", "complaint"} for said in answer.statements[:1]):
        return ""
    return _label(_PICK.search(answer.turn.text[:60].partition("\n")[0]))


def _option(said: Statement) -> str:
    """The number or letter under which the statement opens an option, if it does."""
    span = said.span
    return _label(_OPTION.match(span.marker + span.text) or _OPTION.match(span.heading))


def _label(found: re.Match[str] | None) -> str:
    return found[found.lastindex or 0].lower() if found else ""
