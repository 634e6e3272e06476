"""The words that say what a sentence is about."""

import re
from functools import lru_cache

from memcurator.extraction.language import english, others

Terms = frozenset[str]

STOP_WORDS = frozenset((english.STOP_WORDS + others.STOP_WORDS).split())
COMMANDS = frozenset(english.COMMANDS.split())
GENERIC = frozenset(english.GENERIC.split())

_WORD = re.compile(r"[^\W_]+")
# These take long to compile, and few sessions need them.
_UNSPACED = r"[\u3041-\u9fff]+"
_IDEOGRAMS = r"[\u30a1-\u9fff]+"  # without hiragana, which mostly spells grammar
_ENDINGS = ("ing", "ed", "es", "s", "e")


def spelled_plainly(text: str) -> str:
    """In lower case and without apostrophes, which people often leave out. "I'd" is not "id"."""
    return text.lower().replace("’", "'").replace("i'd ", "i would ").replace("'", "")


def content_words(text: str) -> list[str]:
    """Its words of substance, in order and in lower case."""
    spaced = re.sub(_UNSPACED, " ", text) if is_unspaced(text) else text
    words = _WORD.findall(spelled_plainly(spaced))
    return [word for word in words if (len(word) > 1 or word.isdigit()) and word not in STOP_WORDS]


def terms_of(text: str) -> Terms:
    """Stems of its content words; for Japanese and Chinese, pairs of characters."""
    found = set(map(stem, content_words(text)))
    if is_unspaced(text):
        for run in re.findall(_IDEOGRAMS, text):
            found.update(run[at : at + 2] for at in range(max(len(run) - 1, 1)))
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
    return not text.isascii() and max(text) >= "\u3041" and bool(re.search(_UNSPACED, text))
