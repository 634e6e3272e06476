"""Lessons stated so plainly that they are proposed whatever the fitted weights say."""

from collections.abc import Callable

from memcurator.extraction.language.terms import COMMANDS, terms_of
from memcurator.extraction.rules.dialogue import Statement
from memcurator.extraction.rules.moves import is_announced, is_marked
from memcurator.extraction.rules.wording import POINTERS

_PASSING = {"one_off", "complaint", "offer", "slip"}
_UNSETTLED = {"hedge", "narration", "report", "supposition", "personal"}
_BRIEF_MESSAGE = 3  # statements
_BRIEF_SESSION = 30
_PITHY = 200  # characters

_Test = Callable[[Statement], object]


def stated_plainly(said: Statement, session_size: int) -> str:
    """Why the statement is plainly a lesson; empty if it is not.

    In a short session there is little for the weights to go by, so more wordings count as plain.
    """
    message = said.message
    if said.cues & _PASSING:
        return ""
    if message.document:
        return "from a plan" if message.turn.kind == "plan" and _decision(said) else ""
    tests = _HUMAN if message.human else {}
    if session_size <= _BRIEF_SESSION and not said.asks:
        tests = tests | (_HUMAN_IN_BRIEF if message.human else _AGENT_IN_BRIEF)
    return next((why for why, holds in tests.items() if holds(said)), "")


def _substance(said: Statement) -> int:
    return len(terms_of(said.gist))


def _stands_out(said: Statement) -> bool:
    """Whether it is most of its message, and about something that it names."""
    brief = len(said.message.statements) <= _BRIEF_MESSAGE
    return brief and not said.asks and said.first_word not in POINTERS and _substance(said) > 1


def _to_remember(said: Statement) -> bool:
    return ("remember" in said.cues or is_marked(said)) and not said.asks and _substance(said) > 1


def _standing_rule(said: Statement) -> bool:
    if said.first_word in ("always", "never"):
        return "always" in said.cues or said.asks
    musing = said.asks or said.cues & {"hedge", "supposition", "looks"} or len(said.text) > _PITHY
    if "standing" in said.cues and not musing:
        return _substance(said) > 1
    return "always" in said.cues and not musing and _substance(said) > 1


def _objection(said: Statement) -> bool:
    message = said.message
    objects = "objection" in message.opening and message.exchange > 1
    if not (objects or message.turn.kind == "rejection") or said.cues & {
        "hedge",
        "errand",
        "idiom",
    }:
        return False
    return _stands_out(said) and (said.instructs or _substance(said) > 2)


def _correction(said: Statement) -> bool:
    return _objection(said) and (said.instructs or bool(said.cues & {"contrast", "reason"}))


def _preference(said: Statement) -> bool:
    stated = "preference" in said.cues or ("manner" in said.cues and said.instructs)
    return stated and _stands_out(said)


def _decision(said: Statement) -> bool:
    argued = bool(said.cues & {"reason", "contrast"})
    return "choice" in said.cues and argued and not said.asks and _substance(said) > 1


def _rule(said: Statement) -> bool:
    if not _stands_out(said) or "errand" in said.cues:
        return False
    if "prohibition" in said.cues:
        return (
            said.first_word in ("dont", "do", "stop", "avoid", "no")
            or not said.first_word in COMMANDS
        )
    if said.first_word == "use":
        return bool(said.cues & {"contrast", "reason", "universal"})
    scoped = said.cues & {"reason", "consequence", "universal", "condition", "invariant"}
    return (
        bool(scoped)
        and "obligation" in said.cues
        and "personal" not in said.cues
        and ("request" not in said.cues or said.first_word == "make")
    )


def _cause(said: Statement) -> bool:
    diagnoses = (
        "diagnosis" in said.cues
        or is_announced(said)
        or "symptom" in said.cues
        and "reason" in said.cues
    )
    explains = "verdict" in said.cues or (
        diagnoses and said.cues & {"reason", "consequence", "trap"}
    )
    return bool(explains) and not said.cues & _UNSETTLED and _substance(said) > 3


def _fact(said: Statement) -> bool:
    """It tells how something outside the project, or out of sight within it, behaves."""
    lasting = said.cues & {"external", "invariant", "structure", "notice"}
    bounded = said.cues & {"trap", "negation", "obligation", "universal", "notice", "behaviour"}
    return (
        bool(lasting and bounded)
        and not said.cues & {*_UNSETTLED, "moment", "request"}
        and _substance(said) > 3
    )


_HUMAN: dict[str, _Test] = {
    "you asked to remember it": _to_remember,
    "you corrected the agent": _correction,
    "you stated a standing rule": _standing_rule,
    "you stated a preference": _preference,
    "you made a choice and argued it": _decision,
}
_HUMAN_IN_BRIEF: dict[str, _Test] = {
    "you objected": _objection,
    "you stated a rule": _rule,
    "you named the cause": _cause,
    "you stated a lasting fact": _fact,
}
_AGENT_IN_BRIEF: dict[str, _Test] = {
    "the agent named the cause": _cause,
    "the agent stated a lasting fact": _fact,
    "the agent made a choice and argued it": _decision,
}
