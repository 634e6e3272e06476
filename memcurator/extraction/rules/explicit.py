"""Lessons stated so plainly that they are proposed whatever the fitted weights say."""

from collections.abc import Callable

from memcurator.extraction.language.terms import terms_of
from memcurator.extraction.rules.dialogue import Statement
from memcurator.extraction.rules.signs import is_announced
from memcurator.extraction.rules.wording import POINTERS

_PASSING = {"one_off", "complaint", "offer", "slip"}
_UNSETTLED = {"hedge", "narration", "report", "supposition", "personal"}
_BRIEF_MESSAGE = 3  # statements
_BRIEF_SESSION = 30

_Test = Callable[[Statement], object]


def stated_plainly(said: Statement, session_size: int) -> str:
    """Why the statement is plainly a lesson; empty if it is not.

    In a short session there is little for the weights to go by, so more wordings count as plain.
    """
    message = said.message
    if message.document or said.cues & _PASSING:
        return ""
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
    """It says "remember", or stands beside a bare "Remember this."."""
    beside = filter(None, (said.neighbour(-1), said.neighbour(1)))
    marked = any(other.cues & {"remember", "record"} and len(other.terms) < 3 for other in beside)
    return ("remember" in said.cues or marked) and not said.asks and _substance(said) > 1


def _standing_rule(said: Statement) -> bool:
    if "always" in said.cues:
        return not said.asks or said.first_word in ("always", "never")
    return "standing" in said.cues and not said.asks and _substance(said) > 1


def _correction(said: Statement) -> bool:
    message = said.message
    if not _stands_out(said) or said.cues & {"hedge", "errand"}:
        return False
    if message.turn.kind == "rejection":
        return said.instructs or _substance(said) > 2
    objects = "objection" in message.opening and message.exchange > 1
    return objects and (said.instructs or _substance(said) > 2)


def _preference(said: Statement) -> bool:
    stated = "preference" in said.cues or ("manner" in said.cues and said.instructs)
    return stated and _stands_out(said)


def _decision(said: Statement) -> bool:
    argued = bool(said.cues & {"reason", "contrast"})
    return "choice" in said.cues and argued and not said.asks and _substance(said) > 1


def _rule(said: Statement) -> bool:
    if not _stands_out(said) or said.cues & {"errand", "request"}:
        return False
    if "prohibition" in said.cues:
        return True
    if said.first_word == "use":
        return bool(said.cues & {"contrast", "reason", "universal"})
    scoped = said.cues & {"reason", "consequence", "universal", "condition", "invariant"}
    return bool(scoped) and "obligation" in said.cues and "personal" not in said.cues


def _cause(said: Statement) -> bool:
    explains = "diagnosis" in said.cues or is_announced(said)
    explains |= {"symptom", "reason"} <= said.cues
    return explains and not said.cues & _UNSETTLED and _substance(said) > 2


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
    "you stated a rule": _rule,
    "you named the cause": _cause,
    "you stated a lasting fact": _fact,
}
_AGENT_IN_BRIEF: dict[str, _Test] = {
    "the agent named the cause": _cause,
    "the agent stated a lasting fact": _fact,
    "the agent made a choice and argued it": _decision,
}
