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
    r"[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u061c\u115f\u1160\u17b4\u17b5\u200b\u200e\u200f"
    r"\u202a-\u202e\u2060-\u206f\u3164\ufeff\uffa0\ufff0-\ufffb"
    r"\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e01f0-\U000e0fff]"
)
# These shape some scripts, emoji and flags. Anywhere else they can only hide text.
_SHAPING = re.compile(
    r"(?P<flag>\U0001f3f4\U000e0067\U000e0062[\U000e0061-\U000e007a]{3}\U000e007f)"
    r"|[\u034f\u180b-\u180f\u200c\u200d\ufe00-\ufe0f\U000e0000-\U000e01ef]+"
)
_LINE_BREAK = re.compile(r"\r\n?|[\v\f\x85\u2028\u2029]")
_JOINING = re.compile(r"\(\d+\) |[`()—。]|[.,;:](?!\w)|(?<=\w)!(?!\S)")
_SHORT_OPTION = r"(?<=[ `])(-[A-Za-z]{1,4})\b"
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_PLAIN_ASCII = bytes([9, 10, *range(32, 127)])
# Hebrew and Arabic, the scripts of South and South-East Asia, and Mongolian.
_JOINING_SCRIPTS = (
    ("\u0590", "\u1cff"),
    ("\ua800", "\uabff"),
    ("\ufb1d", "\ufdff"),
    ("\ufe70", "\ufefc"),
    ("\U00010a00", "\U00011fff"),
    ("\U0001e900", "\U0001e95f"),
)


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
    marks = [mark for mark in found[0] if not "\U000e0000" <= mark < "\U000e0100"]
    # Persian joins a suffix to a Latin word in the same way, so either neighbour will do.
    if any(low <= side <= high for side in (before, after) for low, high in _JOINING_SCRIPTS):
        return "".join(marks[:1])
    has_variants = before >= "\u203c" or before in ("©", "®") or after == "\u20e3"
    selectors = [mark for mark in marks if mark >= "\ufe00" and has_variants]
    joins_emoji = "\u200d" in marks and _is_pictograph(before) and _is_pictograph(after)
    return "".join(selectors[:1]) + ("\u200d" if joins_emoji else "")


def _is_pictograph(character: str) -> bool:
    return "\u2190" <= character <= "\u2bff" or "\U0001f000" <= character <= "\U0001faff"


def one_line(text: str) -> str:
    return " ".join(clean(text).split())


def shorten(text: str, limit: int) -> str:
    """At most `limit` characters, ending in a mark if any were cut. Redact first."""
    if len(text) <= limit:
        return text
    head = text[: max(limit - 3, 0)]
    whole_words = head.rpartition(" ")[0]
    return (whole_words if len(whole_words) > limit * 0.7 else head).rstrip() + "..."[:limit]


def wording(text: str) -> str:
    """The form in which two texts are an exact repeat: spacing, case and a full stop aside.

    A command's short options keep their case, since `-d` is not `-D`.
    """
    text = " ".join(unicodedata.normalize("NFKC", text).split()).rstrip(".。")
    if " -" not in text and "`-" not in text:
        return text.casefold()
    parts = re.split(_SHORT_OPTION, text)
    return "".join(part if at % 2 else part.casefold() for at, part in enumerate(parts))


def caseless(text: str) -> str:
    """Its `wording` with no case at all, for the hashes that earlier releases stored."""
    return wording(text).casefold()


def short_options(text: str) -> set[str]:
    return set(re.findall(_SHORT_OPTION, text))


def letters(text: str) -> str:
    """As `wording`, and also without the marks by which words are quoted or joined."""
    return "".join(_JOINING.sub("", wording(text)).split())


def fingerprint(*parts: str) -> str:
    """A short, stable name for some content."""
    return blake2b("\0".join(parts).encode(errors="replace"), digest_size=8).hexdigest()


def key_like(text: str) -> list[str]:
    """The long jumbles of letters and digits in a text, other than commit hashes."""
    return [
        run
        for run in re.findall(r"[A-Za-z0-9]{12,}", text)
        if len(re.findall(r"\d+", run)) >= 3 and not re.fullmatch(r"[0-9a-f]{12}|[0-9a-f]{40}", run)
    ]


def estimated_tokens(text: str) -> int:
    """Four ASCII characters make a token; one Chinese character does so alone."""
    extra_bytes = len(text.encode(errors="replace")) - len(text)
    return (2 * len(text) + 3 * extra_bytes + 7) // 8


def count(number: int, noun: str, plural: str = "") -> str:
    """`1 entry`, `2 entries`."""
    if number == 1:
        return f"1 {noun}"
    regular = noun[:-1] + "ies" if noun.endswith("ry") else noun + "s"
    return f"{number:,} {plural or regular}"
