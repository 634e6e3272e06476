"""What a provider's complaint means. Few give a code for it, and each has its own words."""

import re

_OVERFLOW = re.compile(
    r"context[ _-]?(length|window|size|limit|overflow)|(exceed|overflow)\w*[^.]{0,40}\bcontext\b"
    r"|\bn_ctx\b|max(imum)?[ _](model|seq|sequence|prompt|input)[ _]len"
    r"|(prompt|input|request|message|conversation)s?\b[^.]{0,40}\btoo (long|large|big)"
    r"|too many (input )?tokens|tokens?\b[^.]{0,60}(\bexceed|must be (<|less))"
    r"|exceed\w*[^.]{0,40}\btoken|must have less than \d+ tokens|reduce the length"
)
_OVER_LIMIT = re.compile(
    r"\b429\b|(rate|usage).?limit|(?<!context )limit reached|hit your .*limit|quota"
    r"|resource.{1,10}exhausted|exhausted your|credit balance|out of credits"
)
_LOGGED_OUT = re.compile(
    r"\b40[13]\b|\b(log|logged|sign|signed) ?in\b|authenticat|authoriz|api.?key"
    r"|missing environment variable"
)
_UNKNOWN_MODEL = re.compile(
    r"\b404\b|model.*not (found|exist|supported|available)|entity was not found"
)


def is_overflow(complaint: str) -> bool:
    """The request does not fit the model's context."""
    return bool(_OVERFLOW.search(complaint.lower()))


def is_over_limit(complaint: str) -> bool:
    """A rate limit, or a quota or credit that is used up."""
    return bool(_OVER_LIMIT.search(complaint.lower()))


def is_logged_out(complaint: str) -> bool:
    return bool(_LOGGED_OUT.search(complaint.lower()))


def is_unknown_model(complaint: str) -> bool:
    return bool(_UNKNOWN_MODEL.search(complaint.lower()))
