"""The signs that a statement is a lesson, and the signs that it is not.

Each sign is a vote, for or against. Fitting decides only how much a vote weighs.
"""

import re
from math import log

from memcurator.extraction.language.terms import COMMANDS
from memcurator.extraction.rules import moves
from memcurator.extraction.rules.dialogue import NORM, Statement
from memcurator.extraction.rules.echoes import Echoes
from memcurator.extraction.rules.wording import POINTERS, QUESTION_WORDS

Votes = dict[str, float]
_Signs = dict[str, object]  # present when true; a float gives the strength

_OBJECTING = {"objection", "disapproval"}
_STANCE = {"always", "standing", "choice", "preference", "contrast", "reason", "negation"}
_SMALL_TALK = {"narration", "report", "offer"}
_USUAL_STATEMENTS = 90

_ONE_INSTANCE = re.compile(r"https?://|/Users/|/home/|\b[0-9a-f]{7,40}\b|#\d|\bPR\b")


def votes_on(said: Statement, echoes: Echoes, session_size: int) -> Votes:
    message = said.message
    ayes: _Signs = {"document": message.document}
    noes = _against_any(said, session_size)
    if message.human:
        ayes |= _for_human(said, echoes)
        noes |= _against_human(said)
    else:
        ayes |= _for_explanation(said)
    if message.agent:
        ayes |= _for_agent(said)
        noes |= _against_agent(said)
    return _counted(ayes, 1) | _counted(noes, -1)


def _counted(signs: _Signs, side: int) -> Votes:
    return {
        name: side * (sign if isinstance(sign, float) else 1.0)
        for name, sign in signs.items()
        if sign
    }


def _against_any(said: Statement, session_size: int) -> _Signs:
    return {
        "one_instance": _ONE_INSTANCE.search(said.text),
        "about_looks": "looks" in said.cues,
        "past": "past" in said.cues,
        "one_off": said.cues & {"one_off", "slip", "errand", "complaint"},
        "leads_in": said.text.rstrip("* ").endswith(":"),
        "points_back": said.first_word in POINTERS,
        "far_down": not said.message.human and log(1 + said.position) / 2,
        "short": len(said.terms) < 5,
        "rambles": len(said.text) > 260,
        # A session ten times as long does not hold ten times the lessons.
        "long_session": min(log(max(session_size / _USUAL_STATEMENTS, 1)), 2.0),
    }


def _for_human(said: Statement, echoes: Echoes) -> _Signs:
    cues, message = said.cues, said.message
    return {
        "human": True,
        "demands": cues & NORM,
        "chooses": cues & {"choice", "preference"},
        "objects": cues & _OBJECTING,
        "in_objection": message.interrupts or message.opening & _OBJECTING,
        "conceded": message.conceded,
        "argues": cues & {"contrast", "reason"},
        "generalises": cues & {"universal", "habit", "always", "standing", "scope", "style"},
        "for_the_team": "we" in cues,
        "repeated": moves.is_repeated(said, echoes),
        "to_be_recorded": moves.is_marked(said),
    }


def _against_human(said: Statement) -> _Signs:
    return {
        "inquires": said.asks and said.first_word in QUESTION_WORDS and not said.cues & NORM,
        "requests": said.cues & {"request", "record"},
        "takes_no_side": not (said.instructs or said.cues & _STANCE),
        "sets_the_task": said.message.exchange == 1,
    }


def _for_explanation(said: Statement) -> _Signs:
    cues = said.cues
    return {
        "substance": min(len(said.terms) / 14, 1.0),
        "limit": cues & {"negation", "habit", "prohibition"},
        "trap": "trap" in cues,
        "contrast": "contrast" in cues or " but " in said.text,
        "reason": cues & {"reason", "consequence"},
        "requirement": cues & {"obligation", "advice", "invariant", "choice", "cap"},
        "external": cues & {"external", "product"},
        "general": cues & {"universal", "condition"},
        "failure": "symptom" in cues,
    }


def _for_agent(said: Statement) -> _Signs:
    cues, message = said.cues, said.message
    telling = not (said.asks or cues & _SMALL_TALK)
    unsure = cues & {"moment", "personal", "hedge", "supposition"}
    return {
        "diagnosis": "diagnosis" in cues,
        "announced": telling and moves.is_announced(said),
        "in_explanation": message.cues & moves.EXPLAINING,
        "concedes": "concession" in message.opening and said.position < 3 and not said.asks,
        "answers_symptom": message.prompt and "symptom" in message.prompt.cues,
        "fact": telling and not unsure and cues & {"behaviour", "trap", "negation"},
        "remedy": "remedy" in cues,
        "chosen": moves.is_chosen(said),
    }


def _against_agent(said: Statement) -> _Signs:
    cues = said.cues
    return {
        "narrates": "narration" in cues,
        "reports_progress": cues & {"report", "moment"},
        "tentative": said.asks or cues & {"offer", "hedge", "supposition"},
        "passed_over": moves.is_passed_over(said),
        "personal": "personal" in cues,
        "challenged": moves.is_challenged(said),
        "aside": len(said.message.statements) == 1 and said.sentences == 1,
        "step": said.first_word in COMMANDS,
        "fragment": not said.text.rstrip("*)").endswith((".", ",", "!", "?", "。")),
    }
