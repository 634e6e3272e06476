"""Cutting text down to size, and cleaning what is left."""

import re
import unicodedata
from functools import cache
from itertools import filterfalse

from memcurator import text as texts
from memcurator.redact import redact, redact_secrets

CUT = "[... cut ...]"
PEM_KEY, PUTTY_KEY = "PRIVATE KEY", "Private-Lines:"
SECRET_REACH = 150  # how far a secret's ends may lie from its middle and from what names it
NAME_ABOVE_CHARS = 30
TABLE_HEADING_CHARS = 400

# Redacting all of a long output would double the time of reading. A cut within a line is judged
# by redaction itself, and one between lines steers clear of these.
_NAMES = ("pass", "pwd", "secret", "token", "key", "credential", "authoriz", "mnemonic", "salt")
_TABLE_ROW = re.compile(r"[^|\t,\n]*+(?:\||\t|,\S)")
NO_BREAK_SPACE = "\xa0"  # what copying from a terminal or a web page leaves between words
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
    return unicodedata.normalize("NFC", texts.clean(line)).replace(NO_BREAK_SPACE, " ")


@cache
def _is_harmless(character: str) -> bool:
    composes = unicodedata.category(character)[0] == "M" or "\u1160" <= character <= "\u11ff"
    is_composed = unicodedata.is_normalized("NFC", character)
    return is_composed and not composes and texts.clean(character) == character != NO_BREAK_SPACE


def excerpt(text: str, limit: int) -> str:
    """The start and end of a long text. A secret is kept whole, for redaction, or not at all."""
    if len(text) > limit and (PEM_KEY in text or PUTTY_KEY in text):
        text = redact(text)  # a key's lines are known by a heading, which may be far away
    if len(text) <= limit:
        return text
    return f"{opening(text, limit * 2 // 3)}\n{CUT}\n{_ending(text, limit // 3)}"


def for_joining(lines: str) -> str:
    """A secret that only a line above it names must go before the lines become one."""
    return redact_secrets(lines) if "\n" in lines and _holds(lines, _NAMES) else lines


def opening(text: str, limit: int) -> str:
    """As much as fits: whole lines if they are short, and never part of a word or a secret."""
    line_end = text.rfind("\n", 0, limit)
    if line_end >= limit * 2 // 3:
        return text[:line_end]
    end = max(text.rfind(" ", 0, limit), line_end, 0)
    if end < limit // 2:  # minified data, or a script that has no spaces
        while limit > end and text[limit - 1].isascii() and text[limit - 1] not in ",;":
            limit -= 1
        end = limit
    if end > line_end:
        end = _before_secret(text, line_end + 1, end)
    return text[:end].rstrip()


def _before_secret(text: str, line_start: int, end: int) -> int:
    """Where to cut a line instead, if what is left of it would no longer be known for a secret."""
    start = max(line_start, end - SECRET_REACH)
    around = text[start : end + SECRET_REACH]
    hidden = redact(around)
    kept, dropped = text[start:end] + " ...", text[end : end + SECRET_REACH]
    if hidden == around or hidden == redact(kept).removesuffix(" ...") + redact(dropped):
        return end
    return next(at for at in range(end, start - 1, -1) if hidden.startswith(text[start:at]))


def _ending(text: str, limit: int) -> str:
    """The last whole lines that fit, less any secret whose name the cut would take away."""
    start = text.find("\n", -limit) + 1
    while start and _leads_to_secret(text[max(start - NAME_ABOVE_CHARS, 0) : start]):
        start = text.find("\n", start) + 1
    if not start:
        return ""
    if _TABLE_ROW.match(text, start):
        above = text[max(start - TABLE_HEADING_CHARS, 0) : start]
        if _holds(text[:TABLE_HEADING_CHARS] + above, _NAMES):
            return "\n".join(filterfalse(_TABLE_ROW.match, text[start:].split("\n")))
    return text[start:]


def _leads_to_secret(line_end: str) -> bool:
    goes_on = line_end.endswith("\\\n")  # a command, perhaps with a password's flag
    return goes_on or _holds(line_end.replace("passed", ""), _NAMES)


def _holds(text: str, names: tuple[str, ...]) -> bool:
    return any(map(text.lower().__contains__, names))
