"""One way of finding a secret."""

import re
from collections.abc import Callable
from functools import cache

Found = re.Match[str]

# In JSON or a URL, a word can follow a letter or digit: the end of \n or of %3D.
AFTER_ESCAPE = r"(?<=\\[nrt])|(?<=%[23][0-9A-F])"
WORD_START = rf"(?:(?<![A-Za-z0-9])|{AFTER_ESCAPE})"

_DIGITS_AS_ZERO = bytes.maketrans(b"123456789", b"000000000")


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """ASCII classes, so that a secret ends where Japanese or Chinese text resumes."""
    return re.compile(pattern, re.ASCII)


def outline(text: str) -> str:
    """The form in which hints are looked for: lower case, with every digit a 0."""
    return text.lower().encode().translate(_DIGITS_AS_ZERO).decode()


def preceding(found: Found) -> str:
    """The few words before a match."""
    return found.string[max(found.start() - 80, 0) : found.start()]


class Rule:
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
        self._pattern = pattern
        self._accepts = accepts
        self._mark = mark or f"[redacted {kind}]"

    def apply(self, text: str) -> str:
        return compiled(self._pattern).sub(self._hide, text)

    def _hide(self, found: Found) -> str:
        if not self._accepts(found):
            return found[0]
        start, end = found.span(found.re.groupindex.get("secret", 0))
        return found.string[found.start() : start] + self._mark + found.string[end : found.end()]
