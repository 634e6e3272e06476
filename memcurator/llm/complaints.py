"""What a provider's complaint means. Few give a code for it, and each has its own words."""

import re

from memcurator.llm.protocol import ModelError, NotSetUp, RateLimited, quoted

MAKE_ROOM = "lower llm_chunk_bytes, or use a model with a larger context"

OVERFLOW = re.compile(
    r"context[ _-]?(length|window|size|limit|overflow)|(exceed|overflow)\w*[^.]{0,40}\bcontext\b"
    r"|\bn_ctx\b|max(imum)?[ _](model|seq|sequence|prompt|input)[ _]len"
    r"|(prompt|input|request|message|conversation)s?\b[^.]{0,40}\btoo (long|large|big)"
    r"|too many (input )?tokens|tokens?\b[^.]{0,60}(\bexceed|must be (<|less))"
    r"|exceed\w*[^.]{0,40}\btoken|must have less than \d+ tokens|reduce the length",
    re.I,
)
# Waiting does not help with these, though some come with the status of a rate limit.
NO_CREDIT = re.compile(
    r"\b(out of|no|no more|not have any|not enough|insufficient|used all)[ _](\w+ ){0,2}"
    r"(credits?|funds|balance|usage|quota)\b|spend(ing)?[ _](cap|limit)|credit balance"
    r"|\b(credits?|balance|budget)\b[^.]{0,30}\b(depleted|exhausted|exceeded|too low|used up)"
    r"|billing[ _](hard[ _])?(limit|error)|payment[ _]required|(http|status|code)\W{1,3}402\b",
    re.I,
)
_OVER_LIMIT = re.compile(
    r"\b429\b|(rate|usage).?limit|(?<!context )limit reached|hit your .*limit|quota"
    r"|resource.{1,10}exhausted|exhausted your",
    re.I,
)
_LOGGED_OUT = re.compile(
    r"\b40[13]\b|\b(log|logged|sign|signed) ?in\b|authenticat|authoriz|api.?key"
    r"|missing environment variable",
    re.I,
)
_UNKNOWN_MODEL = re.compile(
    r"\b404\b|model.*not (found|exist|supported|available)|entity was not found", re.I
)


def no_credit(name: str, said: str) -> RateLimited:
    return RateLimited(f"the credit for {name} is used up{said}; add to it, or use another model")


def too_long(name: str, said: str) -> ModelError:
    return ModelError(f"the request is too long for {name}{said}; {MAKE_ROOM}")


def cut_off(name: str) -> ModelError:
    return ModelError(f"the reply of {name} was cut off at its token limit; {MAKE_ROOM}")


def declined(name: str, said: str) -> ModelError:
    return ModelError(f"{name} declined to answer{said}; try again, or use another model")


def over_limit(name: str, complaint: str) -> RateLimited | None:
    if NO_CREDIT.search(complaint):
        return no_credit(name, quoted(complaint))
    if _OVER_LIMIT.search(complaint):
        return RateLimited(
            f"{name} has reached its rate or usage limit{quoted(complaint)}; try again when that "
            "resets, or use another model"
        )
    return None


def explained(name: str, complaint: str, log_in: str, pick_model: str) -> ModelError | None:
    """For a program, whose words are all that there is to go by. The last two are advice."""
    said = quoted(complaint)
    if limit := over_limit(name, complaint):
        return limit
    if OVERFLOW.search(complaint):
        return too_long(name, said)
    if _LOGGED_OUT.search(complaint):
        return NotSetUp(f"{name} is not logged in, or its key was refused{said}; {log_in}")
    if pick_model and _UNKNOWN_MODEL.search(complaint):
        return NotSetUp(f"{name} cannot use that model{said}; {pick_model}")
    return None
