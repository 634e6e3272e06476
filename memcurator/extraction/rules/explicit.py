"""Lessons stated so plainly that they are proposed whatever the fitted weights say."""

from collections.abc import Callable

from memcurator.extraction.language.cues import tokens
from memcurator.extraction.language.terms import terms_of
from memcurator.extraction.rules.dialogue import Statement
from memcurator.extraction.rules.moves import is_announced, is_chosen, is_marked
from memcurator.extraction.rules.standalone import POINTERS

_Tests = dict[str, Callable[[Statement], bool]]

_FEW_STATEMENTS = 3
_BRIEF_SESSION = 30  # statements
_PITHY = 200  # characters

_PASSING = {"one_off", "complaint", "slip"}
_UNSETTLED = {"hedge", "narration", "report", "supposition", "offer"}
_ARGUED = {"reason", "contrast"}
_EXPLAINED = {"reason", "consequence", "trap"}
_SCOPED = {"reason", "consequence", "universal", "condition", "invariant"}


def stated_plainly(said: Statement, session_size: int) -> str:
    """Why the statement is plainly a lesson; empty if it is not."""
    if not said.cues and not said.message.human:
        return ""
    tests = _tests_for(said, brief=session_size <= _BRIEF_SESSION)
    return next((why for why, holds in tests.items() if holds(said)), "")


def _tests_for(said: Statement, brief: bool) -> _Tests:
    """In a brief session the weights have little to go by, so more wordings count as plain."""
    message = said.message
    if message.document:
        if message.turn.kind == "plan":
            return _PLAN if brief else {}
        # People add a word of their own before or after what they paste.
        typed = message.turn.kind != "pasted" and None in (said.neighbour(-1), said.neighbour(1))
        return _AROUND_A_PASTE if typed else {}
    if not brief or said.asks or said.cues & _PASSING:
        return _HUMAN if message.human else {}
    return _HUMAN | _HUMAN_IN_BRIEF if message.human else _AGENT_IN_BRIEF


def _substance(said: Statement) -> int:
    """How many words carry its meaning. In "use tabs" both do."""
    return len(terms_of(said.gist)) + ("use" in tokens(said.gist))


def _stands_out(said: Statement) -> bool:
    """Whether its message is short, and it is meant for longer than the next step."""
    message = said.message
    brief = len(message.statements) <= _FEW_STATEMENTS or len(message.turn.text) <= 2 * _PITHY
    passing = said.asks or said.cues & {*_PASSING, "errand", "idiom"}
    return brief and not passing and _substance(said) > 1 + (said.first_word in POINTERS)


def _to_remember(said: Statement) -> bool:
    asked = "remember" in said.cues or ("record" in said.cues and ": " in said.text)
    return (asked or is_marked(said)) and not said.asks and _substance(said) > 1


def _standing_rule(said: Statement) -> bool:
    cues = said.cues
    if "always" in cues and said.first_word in ("always", "never"):
        return not cues & {"complaint", "idiom"} and not (said.asks and "looks" in cues)
    if said.asks or cues & {*_PASSING, "hedge", "supposition"} or len(said.text) > _PITHY:
        return False
    if "symptom" in cues and said.first_word in ("the", "it", "my") and not said.instructs:
        return False  # "It fails here but never in CI"
    local = "scope" in cues and "request" not in cues and (said.instructs or cues & {"we", "habit"})
    return "always" in cues or (bool("standing" in cues or local) and _substance(said) > 1)


def _objection(said: Statement) -> bool:
    """It is what the human wants in place of what the agent did, or of their own last word."""
    message = said.message
    if message.turn.kind != "rejection" and "objection" not in message.opening:
        changes_mind = message.opening & {"reversal", "retraction"} and message.exchange > 1
        if not changes_mind or message.turn.kind or said.cues & {"request", "moment"}:
            return False
    reproach = said.first_word == "you" and said.neighbour(1) is not None
    precise = _substance(said) > 2 or any(map(str.isdigit, said.terms))
    pointed = precise or said.instructs or "standing" in said.cues
    return pointed and not reproach and _stands_out(said)


def _correction(said: Statement) -> bool:
    pointed = said.instructs or bool(said.cues & {*_ARGUED, "standing"})
    return pointed and "hedge" not in said.cues and _objection(said)


def _ban_or_swap(said: Statement) -> bool:
    bans = "prohibition" in said.cues and said.first_word in ("dont", "do", "stop", "avoid")
    swaps = said.first_word == "use" and bool(said.cues & _ARGUED)
    return (bans or swaps) and _stands_out(said)


def _preference(said: Statement) -> bool:
    stated = "preference" in said.cues or ("manner" in said.cues and said.instructs)
    return stated and _stands_out(said)


def _decision(said: Statement) -> bool:
    argued = "choice" in said.cues and bool(said.cues & _ARGUED)
    return argued and not said.asks and "one_off" not in said.cues and _substance(said) > 1


def _requirement(said: Statement) -> bool:
    cues = said.cues
    if "request" in cues and said.first_word != "make":
        lasting = bool(cues & {"must", "routine"}) or (
            {"obligation", "condition"} <= cues and "we" not in cues
        )
    else:
        scoped = bool(cues & _SCOPED) and ("obligation" in cues or said.first_word == "use")
        lasting = scoped or bool(cues & {"must", "routine", "prohibition", "choice"})
        lasting |= {"we", "negation", "reason"} <= cues
    return lasting and "looks" not in cues and _stands_out(said)


def _cause(said: Statement) -> bool:
    cues = said.cues
    diagnoses = "diagnosis" in cues or {"symptom", "reason"} <= cues or is_announced(said)
    prompt = said.message.prompt
    if said.message.agent and prompt and "symptom" in prompt.cues:
        diagnoses |= "behaviour" in cues and bool(cues & {"reason", "consequence"})
    explains = "verdict" in cues or (diagnoses and bool(cues & _EXPLAINED))
    return explains and not cues & _UNSETTLED and _substance(said) > 3


def _lasting_fact(said: Statement) -> bool:
    """It tells how something outside the project, or out of sight within it, behaves."""
    cues = said.cues
    limits = cues & {"trap", "negation", "must", "cap", "contrast"}
    lasting = cues & {"external", "product", "invariant", "structure"}
    flagged = "notice" in cues and said.message.human
    settled = not cues & {*_UNSETTLED, "moment", "request", "personal"}
    telling = flagged or bool(lasting and limits)
    return (
        telling
        and settled
        and said.first_word not in POINTERS
        and _substance(said) > 2 - said.message.human
    )


def _choice_taken(said: Statement) -> bool:
    return _decision(said) or ("reason" in said.cues and is_chosen(said))


_AROUND_A_PASTE: _Tests = {
    "you asked to remember it": _to_remember,
    "you stated a standing rule": _standing_rule,
}
_HUMAN: _Tests = {
    "you corrected the agent": _correction,
    **_AROUND_A_PASTE,
    "you stated a preference": _preference,
    "you made a choice and argued it": _decision,
    "you stated a rule": _ban_or_swap,
}
_HUMAN_IN_BRIEF: _Tests = {
    "you objected": _objection,
    "you stated a requirement": _requirement,
    "you named the cause": _cause,
    "you stated a lasting fact": _lasting_fact,
}
_AGENT_IN_BRIEF: _Tests = {
    "the agent named the cause": _cause,
    "the agent stated a lasting fact": _lasting_fact,
    "a choice, with its reason": _choice_taken,
}
_PLAN: _Tests = {"a plan's choice, with its reason": _decision}
