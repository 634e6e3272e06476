"""Cutting text down to size, and cleaning what is left."""

import re
import unicodedata
from functools import cache
from os.path import commonprefix

from memcurator import text as texts
from memcurator.redact import redact

CUT = "[... cut ...]"
KEY_MARKS = ("PRIVATE KEY", "Private-Lines:")  # PEM's and PuTTY's
SECRET_REACH_CHARS = 400  # how far a secret may run on beyond a cut
SECRET_NAME_CHARS = 80  # how far above its value a secret's name may stand
TABLE_REACH_CHARS = 50_000

_TABLE_ROW = re.compile(r".*?\S(?: *\||\t|,\S)")
_SECRET_NAME = re.compile("pass|pwd|secret|token|key|auth|cred|identified|cookie|://| -p")
_PLAIN_ASCII = bytes([9, 10, *range(32, 127)])


def clean(text: str) -> str:
    """`text.clean` in composed form, and quick for the usual text with a few arrows or accents."""
    others = text.encode("utf-8", "surrogatepass").translate(None, _PLAIN_ASCII)
    if not others or all(map(_is_harmless, set(others.decode("utf-8", "surrogatepass")))):
        return text
    # No escape sequence spans two lines, and most lines need nothing done.
    lines = text.replace("\r\n", "\n").split("\n")
    return "\n".join(map(_clean_line, lines))


def _clean_line(line: str) -> str:
    if line.isascii() and line.isprintable():
        return line
    return unicodedata.normalize("NFC", texts.clean(line))


@cache
def _is_harmless(character: str) -> bool:
    composes = unicodedata.category(character)[0] == "M" or "\u1160" <= character <= "\u11ff"
    is_composed = unicodedata.is_normalized("NFC", character)
    return is_composed and not composes and texts.clean(character) == character


def excerpt(text: str, limit: int) -> str:
    """The start and end of a long text. No cut leaves a piece of a secret that looks harmless."""
    if len(text) > limit and any(mark in text for mark in KEY_MARKS):
        text = redact(text)  # a key's lines are known only by a heading, which may be far away
    if len(text) <= limit:
        return text
    return f"{opening(text, limit * 2 // 3)}\n{CUT}\n{_ending(text, limit // 3)}"


def opening(text: str, limit: int) -> str:
    """As much as fits: whole lines if they are short, and never part of a word or a secret."""
    end = text.rfind("\n", 0, limit)
    if end >= limit * 2 // 3:
        return text[:end]
    line_start = end + 1
    end = max(text.rfind(" ", 0, limit), end, 0)
    if end < limit // 2:  # minified data, or a script that has no spaces
        while limit > end and text[limit - 1].isascii() and text[limit - 1] not in ",;":
            limit -= 1
        end = limit
    around = text[line_start : end + SECRET_REACH_CHARS]
    if not _may_hold_secret(text[line_start:end][-SECRET_REACH_CHARS:]):
        return text[:end]
    # Of the line that is cut, keep only what reads the same when the whole of it is redacted.
    return text[:line_start] + _shared_start(redact(text[line_start:end]), redact(around))


def _ending(text: str, limit: int) -> str:
    """The last whole lines that fit."""
    start = text.find("\n", -limit) + 1
    if not start:
        return ""
    # A secret's name may stand above it, or head its column, where the cut would take it away.
    if _TABLE_ROW.match(text, start) and _may_hold_secret(text[:SECRET_REACH_CHARS]):
        reach = TABLE_REACH_CHARS
    elif _may_hold_secret(text[max(start - SECRET_NAME_CHARS, 0) : start]):
        reach = SECRET_REACH_CHARS
    else:
        return text[start:]
    alone, in_place = redact(text[start:]), redact(text[max(start - reach, 0) :])
    return _shared_start(alone[::-1], in_place[::-1])[::-1]


def _shared_start(one: str, other: str) -> str:
    return commonprefix([one, other])  # noqa: RUF071 (these are not paths)


def _may_hold_secret(text: str) -> bool:
    """Redaction is slow beside reading, so it runs only where a secret could span a cut."""
    return _SECRET_NAME.search(text.lower()) is not None
