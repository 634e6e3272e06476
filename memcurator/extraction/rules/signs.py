"""The signs that a statement is a lesson, and the signs that it is not.

Each sign is a vote, for or against. Fitting decides only how much a vote weighs.
"""

import re
from math import log

from memcurator.extraction.rules import moves
from memcurator.extraction.rules.dialogue import NORM, Statement
from memcurator.extraction.rules.echoes import Echoes
from memcurator.extraction.rules.standalone import POINTERS
from memcurator.extraction.rules.wording import QUESTION_WORDS

Votes = dict[str, float]
_Signs = dict[str, object]  # present when true; a float gives the strength

_OBJECTING = {"objection", "disapproval"}
_STANCE = {"always", "standing", "choice", "preference", "contrast", "reason", "negation"}
_SMALL_TALK = {"narration", "report", "offer"}
_USUAL_STATEMENTS = 90

_STRESS = re.compile(r"[\w`] (?:\*\*[a-zA-Z]|NOT\b)")  # within the sentence, and so not a label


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
        "one_instance": "one_instance" in said.cues,
        "about_looks": "looks" in said.cues,
        "past": "past" in said.cues,
        "one_off": said.cues & {"one_off", "slip", "errand", "complaint", "idiom"},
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
        "stresses": telling and _STRESS.search(said.text),
        "chosen": moves.is_chosen(said),
    }


def _against_agent(said: Statement) -> _Signs:
    cues, prompt = said.cues, said.message.prompt
    return {
        "narrates": "narration" in cues,
        "reports_progress": cues & {"report", "moment"},
        "tentative": said.asks or cues & {"offer", "hedge", "supposition"},
        "passed_over": moves.is_passed_over(said),
        "personal": "personal" in cues and "concession" not in cues,
        "challenged": moves.is_challenged(said),
        "on_an_errand": prompt and "request" in prompt.opening and "symptom" not in prompt.cues,
        "listed": said.span.marker,
        "fragment": not said.text.rstrip("*)").endswith((".", ",", ":", "!", "?", "。")),
    }
