"""Cutting text down to size, and cleaning what is left."""

import unicodedata
from functools import cache

from memcurator import text as texts

CUT = "[... cut ...]"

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
    """The start and end of a long text. A secret is kept whole, for redaction, or not at all."""
    if len(text) <= limit:
        return text
    head = opening(text, limit * 2 // 3)
    tail = text[-limit // 3 :].partition("\n")[2]
    if "PRIVATE KEY" in head or "PRIVATE KEY" in tail:
        tail = ""
    return f"{head}\n{CUT}\n{tail}"


def opening(text: str, limit: int) -> str:
    """As much as fits, without ending inside a word that could be a secret."""
    end = max(text.rfind(" ", 0, limit), text.rfind("\n", 0, limit), 0)
    if end < limit // 2:  # minified data, or a script that has no spaces
        while limit > end and text[limit - 1].isascii() and text[limit - 1] not in ",;":
            limit -= 1
        end = limit
    return text[:end]


def title(text: str, limit: int) -> str:
    line = " ".join(text[: limit * 10].split())
    return line if len(line) <= limit else opening(line, limit - 3) + "..."
