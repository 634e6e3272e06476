"""Tell whether a text can be stored as it is, or still leans on its conversation."""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile

from memcurator.extraction.language.cues import CODE, PAUSE, cues_in, tokens
from memcurator.extraction.language.terms import COMMANDS, STOP_WORDS

POINTERS = {"this", "that", "these", "those", "it", "its", "they", "thats", "theyre", "which"}
ORDERS = COMMANDS | {"always", "never"}

_LONGEST_REMARK = 160  # characters; a person who runs on for longer is thinking aloud
_SUBJECT_AND_VERB = 6  # words

_OPENERS = POINTERS | {"here", "like"}
_PLACES = {"repo", "repository", "monorepo", "project", "codebase", "team"}
_PREPOSITIONS = {"in", "on", "at", "to", "of", "for", "with", "from", "into", "about", "like", "by"}
_TAKE_A_CLAUSE = {
    "assume",
    "check",
    "mention",
    "say",
    "show",
    "test",
    "trust",
    "validate",
    "verify",
}
_NAME_A_THING = {"the", "a", "an", "every", "each", "any", "your", "our", CODE}
_FIRST_PERSON = {"i", "im", "ill", "ive", "above", "below"}
_SECOND_PERSON = {"you", "youre", "your", "me", "my"}
_FORMS_OF_BE = {"is", "are", "isnt", "arent"}
_STATES = {"missing", "string", "nothing", "something", "anything", "everything"}
_OF_THE_MOMENT = {"unnamed", "errand", "one_off"}
_UNFINISHED = re.compile(r"[?？؟](?:[\s)]|$)|\.\.\.(?:\s|$)")


def needs_rewording(text: str, *, typed: bool = False) -> bool:
    """Whether it asks, points back, says "I" or tells of one moment. A person may have typed it."""
    words = tokens(text)
    if not words or _UNFINISHED.search(text):
        return True
    opening = text.partition(". ")[0]
    personal = _FIRST_PERSON if words[0] in ORDERS else _FIRST_PERSON | _SECOND_PERSON
    return (
        not personal.isdisjoint(words)
        or _points_back(tokens(opening))
        or _is_under_way(words)
        or not _OF_THE_MOMENT.isdisjoint(cues_in(opening))
        or (typed and _is_hurried(text, words))
    )


def _first_clause(words: Sequence[str]) -> list[str]:
    return list(takewhile(lambda word: word != PAUSE, words))


def _points_back(words: Sequence[str]) -> bool:
    """Whether it speaks of "it" or "that file" before naming what is meant."""
    clause = _first_clause(words)
    if not _OPENERS.isdisjoint(clause[:1]):
        return True
    verbs = set(takewhile(lambda word: word in ORDERS, clause)) - _TAKE_A_CLAUSE
    for word, following in pairwise([*clause, PAUSE]):
        if word in ("this", "those") and following not in _PLACES:
            return True
        if (word, following) == ("there", PAUSE):
            return True
        if following == "that" and (word in _PREPOSITIONS or word in verbs):
            return True
    return any(word in ("it", "them") for word in takewhile(_names_nothing, clause))


def _names_nothing(word: str) -> bool:
    plural = word.endswith("s") and word not in STOP_WORDS
    return not (plural or word in _NAME_A_THING)


def _is_under_way(words: Sequence[str]) -> bool:
    """As in "it is failing" or "it now retries", which tell how things stood at the time."""
    subject = _first_clause(words)[:_SUBJECT_AND_VERB]
    without_adverbs = (word for word in subject if word != "not" and not word.endswith("ly"))
    ongoing = any(
        word in _FORMS_OF_BE and following.endswith("ing") and following not in _STATES
        for word, following in pairwise(without_adverbs)
    )
    return (ongoing and "because" not in words) or not {"now", "currently"}.isdisjoint(subject)


def _is_hurried(text: str, words: Sequence[str]) -> bool:
    """Whether it runs on, hedges, or finds fault without saying what to do."""
    cues = cues_in(text)
    instructs = words[0] in ORDERS or cues & {"obligation", "advice", "prohibition", "always"}
    if "disapproval" in cues and not instructs:
        return True
    lays_down = words[0] in ("always", "never") or cues & {"must", "reason"}
    return not lays_down and (len(text) > _LONGEST_REMARK or bool(cues & {"hedge", "idiom"}))
