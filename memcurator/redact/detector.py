"""One way of finding a secret."""

import re
from collections.abc import Callable, Iterator
from functools import cache

Found = re.Match[str]
Span = tuple[int, int]

# In JSON or a URL, a word can follow a letter or digit: the end of \n or of %3D.
AFTER_ESCAPE = r"(?<=\\[nrt])|(?<=%[23][0-9A-F])"
WORD_START = rf"(?:(?<![A-Za-z0-9])|{AFTER_ESCAPE})"

_DIGITS_AS_ZERO = bytes.maketrans(b"123456789", b"000000000")
_TYPESET = {
    " ": "\u00a0\u1680\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B))),
    '"': "“”„‟«»「」『』\uff02",
    "'": "\u2018\u2019\u201a\u201b\u2039\u203a\uff07",
    "-": "\u2010\u2011",
    ":": "\uff1a",
    "=": "\uff1d",
    "|": "│┃║\uff5c",
}
_TYPED = {sign: typed for typed, signs in _TYPESET.items() for sign in signs}
_ANY_TYPESET = f"[{''.join(_TYPED)}]"


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """ASCII classes, so that a secret ends where Japanese or Chinese text resumes."""
    return re.compile(pattern, re.ASCII)


def typewritten(text: str) -> str:
    """What detectors read: ASCII quotes, spaces and signs, each in its original's place."""
    if text.isascii():
        return text
    return compiled(_ANY_TYPESET).sub(lambda found: _TYPED[found[0]], text)


def outline(text: str) -> str:
    """The form in which hints are looked for: lower case, with every digit a 0."""
    return text.lower().encode().translate(_DIGITS_AS_ZERO).decode()


def preceding(found: Found) -> str:
    """The few words before a match."""
    return found.string[max(found.start() - 80, 0) : found.start()]


class Detector:
    """Hides the pattern's `secret` group, or all that it matched, where `accepts` agrees.

    `hints` are words, apart by spaces, of which every match holds at least one.
    """

    def __init__(
        self,
        kind: str,
        hints: str,
        pattern: str,
        accepts: Callable[[Found], bool] = bool,
        mark: str = "",
    ) -> None:
        self.kind = kind
        self.hints = outline(hints).split()
        self.mark = mark or f"[redacted {kind}]"
        self._pattern = pattern
        self._accepts = accepts

    def find(self, text: str) -> Iterator[Span]:
        """What to hide, in order and without overlap."""
        for found in compiled(self._pattern).finditer(text):
            if self._accepts(found):
                yield found.span(found.re.groupindex.get("secret", 0))
