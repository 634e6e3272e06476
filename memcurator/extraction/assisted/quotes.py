"""Hold a model's quote against what it was shown. Evidence is always the transcript's own text."""

import re
from collections.abc import Sequence

from memcurator.extraction.assisted.answer import Claim, Quote
from memcurator.extraction.assisted.digest import Chunk, Passage, size
from memcurator.model.draft import Evidence
from memcurator.text import one_line, shorten

QUOTE_LENGTH = 300

_WORD = re.compile(r"[^\W_]+")
_ELLIPSIS = re.compile(r"\.{3}|…")
_MAX_QUOTES, _MAX_QUOTE_READ = 5, 4000
# Bytes of letters and digits. A few words turn up anywhere, so they prove less far from home.
_ENOUGH_IN_NAMED_TURN = 6
_ENOUGH_ELSEWHERE = 12


def verified(claim: Claim, chunk: Chunk) -> tuple[Evidence, ...]:
    """Those of its quotes that were really said."""
    found = (_found(quote, chunk) for quote in claim.quotes[:_MAX_QUOTES])
    return tuple(dict.fromkeys(filter(None, found)))


def _found(quote: Quote, chunk: Chunk) -> Evidence | None:
    """Case, spacing, punctuation and a wrong turn number are forgiven. A changed word is not."""
    text = quote.quote[:_MAX_QUOTE_READ]
    fragments = [words for each in _ELLIPSIS.split(text) if (words := _WORD.findall(each))]
    substance = max((size("".join(words)) for words in fragments), default=0)
    if substance < _ENOUGH_IN_NAMED_TURN:
        return None
    patterns = list(map(_pattern, fragments))
    for passage in sorted(chunk.passages, key=lambda passage: _remoteness(passage, quote)):
        turn = passage.turn
        if turn.index != quote.turn and substance < _ENOUGH_ELSEWHERE:
            break
        if turn.kind != "interruption" and (found := _span(patterns, passage.text)):
            real = text if text in one_line(passage.text) and found in text else found
            said = shorten(real, QUOTE_LENGTH)
            return Evidence(turn.index, said, turn.role, turn.anchor, chunk.session.key)
    return None


def _pattern(words: list[str]) -> re.Pattern[str]:
    # The edges keep "safe to run" from being found in "unsafe to run".
    body = r"[\W_]*+".join(map(re.escape, words))
    start = "(?<![a-z0-9])" if words[0][0].isascii() else ""
    end = "(?![a-z0-9]|['’]t)" if words[-1][-1].isascii() else ""
    return re.compile(start + body + end, re.I)


def _remoteness(passage: Passage, quote: Quote) -> tuple[bool, bool, int]:
    """The turn that was named, then prose, the nearest first."""
    turn = passage.turn
    distance = abs(turn.index - (quote.turn or 0))
    return turn.index != quote.turn, turn.role not in ("human", "agent"), distance


def _span(patterns: Sequence[re.Pattern[str]], text: str) -> str:
    """From the first fragment to the last, with whatever the model left out between them."""
    start, end = len(text), 0
    for pattern in patterns:
        if not (found := pattern.search(text, end)):
            return ""
        start, end = min(start, found.start()), found.end()
    return one_line(text[start:end])
