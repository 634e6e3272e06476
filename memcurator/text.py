"""Small text helpers shared by every layer."""

import re
import unicodedata
from hashlib import blake2b

_ESCAPE_SEQUENCE = re.compile(
    r"\x1b\[[0-?]*[ -/]*[@-~]"  # colours and cursor movement
    r"|\x1b[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)"  # titles, links, clipboard
    r"|\x1b[ -/]*[0-~]"
)
_INVISIBLE = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u061c\u115f\u1160\u200b\u200e\u200f\u202a-\u202e"
    r"\u2060-\u206f\u3164\ufeff\uffa0\ufff9-\ufffb]"
)
# These shape some scripts, emoji and flags. Anywhere else they can only hide text.
_SHAPING = re.compile(
    r"(?P<flag>\U0001f3f4[\U000e0061-\U000e007a]{4,6}\U000e007f)"
    r"|[\u200c\u200d\ufe00-\ufe0f\U000e0000-\U000e01ef]+"
)
_LINE_BREAK = re.compile(r"\r\n?|[\x85\u2028\u2029]")
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_PLAIN_ASCII = bytes([9, 10, *range(32, 127)])
_FIRST_JOINING_SCRIPT = "\u0600"


def clean(text: str) -> str:
    """Remove whatever would make the text differ from what a terminal shows of it."""
    if text.isascii() and not text.encode().translate(None, _PLAIN_ASCII):
        return text
    text = _LINE_BREAK.sub("\n", _ESCAPE_SEQUENCE.sub("", text))
    text = _SURROGATE.sub("\ufffd", _INVISIBLE.sub("", text))
    return _SHAPING.sub(_needed_shaping, text)


def _needed_shaping(found: re.Match[str]) -> str:
    if found["flag"]:
        return found[0]
    before = found.string[found.start() - 1 : found.start()]
    after = found.string[found.end() : found.end() + 1]
    shapes = before >= _FIRST_JOINING_SCRIPT or before in ("©", "®") or after == "\u20e3"
    if not shapes:
        return ""
    marks = [mark for mark in found[0] if not "\U000e0000" <= mark < "\U000e0100"]
    return "".join(marks[:2] if marks[:2] == ["\ufe0f", "\u200d"] else marks[:1])


def one_line(text: str) -> str:
    return " ".join(clean(text).split())


def shorten(text: str, limit: int) -> str:
    """At most `limit` characters, ending in a mark if any were cut. Redact first."""
    if len(text) <= limit:
        return text
    head = text[: max(limit - 3, 0)]
    whole_words = head.rpartition(" ")[0]
    return (whole_words if len(whole_words) > limit * 0.7 else head).rstrip() + "..."


def wording(text: str) -> str:
    """The form in which two texts are an exact repeat: spacing, case and a full stop aside."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".。")


def fingerprint(*parts: str) -> str:
    """A short, stable name for some content."""
    return blake2b("\0".join(parts).encode(errors="replace"), digest_size=8).hexdigest()


def count(number: int, noun: str, plural: str = "") -> str:
    """`1 entry`, `2 entries`."""
    if number == 1:
        return f"1 {noun}"
    regular = noun[:-1] + "ies" if noun.endswith("ry") else noun + "s"
    return f"{number:,} {plural or regular}"
