"""The words that say what a sentence is about."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, groupby

from memcurator.extraction.language import english, others

Terms = frozenset[str]

STOP_WORDS = frozenset((english.STOP_WORDS + others.STOP_WORDS).split())
COMMANDS = frozenset(english.COMMANDS.split())
GENERIC = frozenset(english.GENERIC.split())

_WORD = re.compile(r"[^\W_]+")
_ENDINGS = ("ing", "ed", "es", "s", "e")
_CYRILLIC_STEM = 4  # letters; what follows is mostly inflection
_ARABIC_ARTICLE = "ال"

# Where spaces do not set a word apart from its neighbours or its grammar, every run of a few
# characters is a term. Ranges in a regular expression would take longer to compile than to use.
_RUN_LENGTHS = (
    ("\u0e00", "\u0eff", 3),  # Thai and Lao
    ("\u3041", "\u30a0", 0),  # hiragana, which mostly spells grammar
    ("\u30a1", "\u9fff", 2),  # katakana and Chinese characters
    ("\uac00", "\ud7a3", 2),  # Hangul
)
_HANGUL = "\uac00"


def spelled_plainly(text: str) -> str:
    """In lower case and without apostrophes, which people often leave out. "I'd" is not "id"."""
    return text.lower().replace("’", "'").replace("i'd ", "i would ").replace("'", "")


def terms_of(text: str) -> Terms:
    """Stems of its content words, or runs of characters in scripts where those serve better."""
    plainly = spelled_plainly(text)
    if not plainly.isascii():
        plainly = unicodedata.normalize("NFC", plainly).translate(_marks_in(plainly))
    return frozenset(chain.from_iterable(map(_terms_in, _WORD.findall(plainly))))


def stem(word: str) -> str:
    if "а" <= word[:1] <= "ӿ":
        return word[:_CYRILLIC_STEM]
    for ending in _ENDINGS:
        if word.endswith(ending) and len(word) - len(ending) >= 3 and not word.endswith("ss"):
            return word.removesuffix(ending)
    return word.removeprefix(_ARABIC_ARTICLE) if len(word) > 4 else word


def overlap(first: Terms, second: Terms) -> float:
    """The share of the smaller set that the other holds too."""
    return len(first & second) / (min(len(first), len(second)) or 1)


def is_unspaced(text: str) -> bool:
    """Whether it holds a script that puts no spaces between words."""
    return not text.isascii() and any(
        _run_length(letter) is not None for letter in set(text) if "\u0e00" <= letter < _HANGUL
    )


def _marks_in(text: str) -> dict[int, None]:
    """Vowel signs and the like, which would cut a word in two."""
    beyond_ascii = (letter for letter in set(text) if letter > "~")
    return {ord(each): None for each in beyond_ascii if unicodedata.category(each)[0] == "M"}


@lru_cache(maxsize=8192)
def _terms_in(word: str) -> tuple[str, ...]:
    return _stemmed(word) if word.isascii() else tuple(_by_script(word))


def _stemmed(word: str) -> tuple[str, ...]:
    telling = (len(word) > 1 or word.isdigit()) and word not in STOP_WORDS
    return (stem(word),) if telling else ()


def _by_script(word: str) -> Iterator[str]:
    for length, letters in groupby(word, _run_length):
        part = "".join(letters)
        if length is None:
            yield from _stemmed(part)
        elif length:
            yield from (part[at : at + length] for at in range(max(len(part) - length, 0) + 1))


def _run_length(letter: str) -> int | None:
    return next((length for low, high, length in _RUN_LENGTHS if low <= letter <= high), None)
