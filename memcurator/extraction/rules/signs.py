"""The signs that a statement is a lesson, and the signs that it is not.

Each sign is a vote, for or against. Fitting decides only how much a vote weighs.
"""

import re
from collections.abc import Mapping
from math import log

from memcurator.extraction.language.cues import cues_in
from memcurator.extraction.language.terms import COMMANDS
from memcurator.extraction.rules.dialogue import NORM, Statement
from memcurator.extraction.rules.wording import POINTERS

Votes = dict[str, float]
_Signs = dict[str, object]  # present when true; a float gives the strength
_Echoes = Mapping[Statement, float]

_EXPLAINING = {"diagnosis", "discovery"}
_OBJECTING = {"objection", "disapproval"}
_SMALL_TALK = {"narration", "report", "offer"}
_QUESTION_WORDS = {
    "what",
    "whats",
    "why",
    "how",
    "where",
    "which",
    "who",
    "is",
    "are",
    "does",
    "did",
}
_USUAL_STATEMENTS = 90

_ONE_INSTANCE = re.compile(r"https?://|/Users/|/home/|\b[0-9a-f]{7,40}\b|#\d|\bPR\b")
_STRESS = re.compile(r"\b(?:NOT|ALL|ONLY|NEVER|BEFORE|AFTER)\b|\w \*{1,2}\w[^*]{0,30}\*")
_NAME = re.compile(r"[a-z,] [A-Z][a-z]|^[A-Z][a-z]+[A-Z]")


def votes_on(said: Statement, echoes: _Echoes, session_size: int) -> Votes:
    message = said.message
    ayes, noes = _in_any_voice(said, echoes, session_size)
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


def _in_any_voice(said: Statement, echoes: _Echoes, session_size: int) -> tuple[_Signs, _Signs]:
    message = said.message
    ayes: _Signs = {
        "pasted": message.document and message.turn.role == "human",
        "echoed_as_trap": any(echo.cues & {"diagnosis", "trap"} for echo in echoes),
        "in_both_voices": any(echo.message.turn.role != message.turn.role for echo in echoes),
    }
    noes: _Signs = {
        "one_instance": _ONE_INSTANCE.search(said.text),
        "past": "past" in said.cues,
        "one_off": "one_off" in said.cues,
        "leads_in": said.text.rstrip("* ").endswith(":"),
        "points_back": said.first_word in POINTERS,
        "short": len(said.terms) < 5,
        "rambles": len(said.text) > 260,
        # A session ten times as long does not hold ten times the lessons.
        "long_session": min(log(max(session_size / _USUAL_STATEMENTS, 1)), 2.0),
    }
    return ayes, noes


def _for_human(said: Statement, echoes: _Echoes) -> _Signs:
    cues, message = said.cues, said.message
    repeats = sum(echo.message.human and likeness > 0.6 for echo, likeness in echoes.items())
    return {
        "human": True,
        "demands": cues & NORM,
        "chooses": cues & {"choice", "preference"},
        "objects": cues & _OBJECTING,
        "in_objection": message.interrupts or message.opening & _OBJECTING,
        "conceded": message.reply and "concession" in message.reply.opening,
        "argues": cues & {"contrast", "reason"},
        "generalises": cues & {"universal", "habit", "always", "standing", "style"},
        "for_the_team": "we" in cues,
        "repeated": repeats >= 2,
        "to_be_recorded": "record" in message.cues and "record" not in cues,
    }


def _against_human(said: Statement) -> _Signs:
    return {
        "inquires": said.asks and said.first_word in _QUESTION_WORDS and not said.cues & NORM,
        "requests": said.cues & {"request", "record"},
        "sets_the_task": said.message.exchange == 1,
        "reports_symptom": said.cues & {"symptom", "complaint"},
    }


def _for_explanation(said: Statement) -> _Signs:
    cues = said.cues
    return {
        "substance": min(len(said.terms) / 14, 1.0),
        "limit": cues & {"negation", "habit", "prohibition"},
        "trap": "trap" in cues,
        "contrast": "contrast" in cues or " but " in said.text,
        "reason": cues & {"reason", "consequence"},
        "requirement": cues & {"obligation", "advice", "invariant", "choice"},
        "general": cues & {"universal", "condition"},
        "stressed": _STRESS.search(said.text),
        "names_a_product": "external" in cues or _NAME.search(said.text),
        "failure": "symptom" in cues,
    }


def _for_agent(said: Statement) -> _Signs:
    cues, message = said.cues, said.message
    telling = not (said.asks or cues & _SMALL_TALK)
    unsure = cues & {"moment", "personal", "hedge", "supposition"}
    return {
        "diagnosis": "diagnosis" in cues,
        "announced": telling and is_announced(said),
        "in_explanation": message.cues & _EXPLAINING,
        "concedes": "concession" in message.opening and said.position < 3 and not said.asks,
        "answers_symptom": message.prompt and "symptom" in message.prompt.cues,
        "fact": telling and not unsure and cues & {"behaviour", "trap", "negation"},
        "remedy": "remedy" in cues,
    }


def _against_agent(said: Statement) -> _Signs:
    cues = said.cues
    return {
        "narrates": "narration" in cues,
        "reports_progress": cues & {"report", "moment"},
        "tentative": said.asks or cues & {"offer", "hedge", "supposition"},
        "personal": "personal" in cues,
        "far_down": log(1 + said.position) / 2,
        "aside": len(said.message.statements) == 1 and said.sentences == 1,
        "step": said.first_word in COMMANDS,
        "fragment": not said.text.rstrip("*)").endswith((".", "!", "?", "。")),
    }


def is_announced(said: Statement) -> bool:
    """Whether it follows a bare "Found it." or stands under a heading such as "Root cause"."""
    before = filter(None, (said.neighbour(-1), said.neighbour(-2)))
    if any(other.cues & _EXPLAINING and len(other.terms) < 7 for other in before):
        return True
    return bool(said.span.heading) and "diagnosis" in cues_in(said.span.heading)
