"""The words that say what a sentence is about."""

import re
from functools import lru_cache

from memcurator.extraction.language import english, others

Terms = frozenset[str]

STOP_WORDS = frozenset((english.STOP_WORDS + others.STOP_WORDS).split())
COMMANDS = frozenset(english.COMMANDS.split())

_WORD = re.compile(r"[^\W_\u3000-\U0010ffff]+")
_ENDINGS = ("ing", "ed", "es", "s", "e")


def content_words(text: str) -> list[str]:
    """Its words of substance, in order and in lower case."""
    words = _WORD.findall(text.lower().replace("'", "").replace("’", ""))
    return [word for word in words if len(word) > 1 and word not in STOP_WORDS]


def terms_of(text: str) -> Terms:
    """Stems of its content words; for Japanese and Chinese, pairs of characters."""
    found = set(map(stem, content_words(text)))
    if is_unspaced(text):
        found.update(a + b for a, b in zip(text, text[1:]) if _is_ideogram(a) and _is_ideogram(b))
    return frozenset(found)


@lru_cache(maxsize=8192)
def stem(word: str) -> str:
    for ending in _ENDINGS:
        if word.endswith(ending) and len(word) - len(ending) >= 3 and not word.endswith("ss"):
            return word.removesuffix(ending)
    return word


def overlap(first: Terms, second: Terms) -> float:
    """The share of the smaller set that the other holds too."""
    return len(first & second) / (min(len(first), len(second)) or 1)


def is_unspaced(text: str) -> bool:
    """Whether it holds Japanese or Chinese."""
    return not text.isascii() and any(map(_is_ideogram, text))


def _is_ideogram(character: str) -> bool:
    """Katakana counts and hiragana does not, since hiragana mostly spells grammar."""
    return "\u30a1" <= character <= "\u9fff"
