"""Make an entry inert in Markdown, in such a way that the same text can be read back.

Agents follow a bare `@path` as an import, `<!--` could open or imitate a marker, a renderer hides
the `<String>` of `Vec<String>`, and one stray backtick would turn the code spans inside out.
"""

import re
from collections.abc import Collection
from urllib.parse import quote

CODE_SPAN = r"(?<![`\\])(?P<ticks>`+)(?!`).+?(?<!`)(?P=ticks)(?!`)"
_MENTION = r"(?<![^\s(\[{\"'*,;:])@[^\s`]*[\w/](?![^\s`]*`)"
_TAG = r"(?<![`\\\w>])(?:[\w:.]{0,60}<[A-Za-z/][^`>]{0,120}>+)+(?![`<>])"
_TOKEN = re.compile(
    rf"(?P<span>{CODE_SPAN})|(?P<bare>{_MENTION}|{_TAG})|`|(?<![^\W_])@(?=\S)|<(?=[A-Za-z/!?])"
)
_SPAN = re.compile(CODE_SPAN)
_MARKUP = re.compile(r"&(?=#\d\d+;)|<(?=!--)|\[(?=source:)|~(?=~~)", re.IGNORECASE)
_ENTITY = re.compile("&#({});".format("|".join(str(ord(mark)) for mark in "&<[~`@")))
_UNSAFE_IN_VALUE = re.compile(r"[;\[\]<`]|%(?=[0-9A-Fa-f]{2})|(?<![^\W_])@")


def escape(text: str) -> tuple[str, list[int]]:
    """The safe text, and which of its code spans were bare `@words` or tags before."""
    spans: list[bool] = []

    def defuse(found: re.Match[str]) -> str:
        if not (found["span"] or found["bare"]):
            return _entity(found)
        spans.append(bool(found["bare"]))
        return found["span"] or f"`{found[0]}`"

    safe = _TOKEN.sub(defuse, _MARKUP.sub(_entity, text))
    return safe, [position for position, added in enumerate(spans) if added]


def unescape(safe: str, bare: Collection[int] = ()) -> str:
    if bare:
        for position, span in reversed(list(enumerate(_SPAN.finditer(safe)))):
            if position in bare and (span[0].startswith("`@") or "<" in span[0]):
                safe = safe[: span.start()] + span[0][1:-1] + safe[span.end() :]
    return _ENTITY.sub(lambda found: chr(int(found[1])), safe)


def escape_value(value: str) -> str:
    """A value for the `[source: ...; added: ...]` bracket."""
    return _UNSAFE_IN_VALUE.sub(lambda found: quote(found[0]), value)


def _entity(found: re.Match[str]) -> str:
    return f"&#{ord(found[0])};"
