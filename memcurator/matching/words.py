"""From text to terms: the stems of the words that say what it is about."""

import re
import unicodedata
from functools import lru_cache
from itertools import chain

from memcurator.matching.vocabulary import ACRONYMS, FUNCTION_WORDS, NUMBER_WORDS, SYNONYMS

# Scripts whose words are not set apart by spaces, as ranges for a character class. Classes this
# wide take milliseconds to compile, so patterns that hold them stay strings until they are needed.
HAN = "\u3005\u3400-\u9fff"
KATAKANA = "\u30a1-\u30fa\u30fc"
HANGUL = "\uac00-\ud7a3"
UNSPACED = f"\u3041-\u3096{KATAKANA}{HAN}{HANGUL}"

_RUN = re.compile(r"\d+(?:\.\d+)+|[^\W_]+")
_SCRIPT_RUN = rf"[{HAN}]+|[{KATAKANA}]+|[{HANGUL}]+|\d+(?:\.\d+)+|[0-9A-Za-z]+"  # no hiragana
_PIECE = re.compile(r"\d+(?:\.\d+)*|[A-Z]+s?(?![a-z])|[A-Z]?[a-z]+")
_CONTRACTION = r"(?i)\b(?:can't|won't)|n't\b|'(?:s|re|ve|ll|d|m)\b"
_PUNCTUATION = ".,;:!?()[]{}\"'`*"

# For each last letter, the endings to try in turn and the shortest root that each may leave.
_ENDINGS = {
    "s": (("ies", 3), ("ions", 5), ("ings", 3), ("es", 3), ("s", 3)),
    "y": (("ally", 6), ("ely", 4), ("ly", 5), ("y", 3)),
    "d": (("ied", 3), ("ed", 3)),
    "g": (("ing", 3),),
    "n": (("ion", 5),),
    "e": (("e", 3),),
}
_NOT_ENDINGS = ("us", "ss", "eed")
_VOWELS = frozenset("aeiouy")


def _root(word: str) -> str:
    """A light stemmer. Snowball's is too slow in Python, and in C lacks wheels for new Pythons."""
    for ending, shortest in _ENDINGS.get(word[-1:], ()):
        if word.endswith(ending) and not word.endswith(_NOT_ENDINGS):
            root = word[: -len(ending)]
            if len(root) >= shortest and not _VOWELS.isdisjoint(root):
                word = root
                break
    if len(word) > 7:
        word = word.removesuffix("at")
        word = word.removesuffix("ment") if len(word) > 8 else word
    if len(word) > 3 and word[-1] == word[-2] and word.isalpha():
        return word[:-1]
    return word[:-1] + "z" if len(word) > 5 and word[-2:] == "is" else word


_CANONICAL = {_root(word): _root(group[0]) for group in SYNONYMS for word in group}


def stem(word: str) -> str:
    """The form that a lower-case word shares with its inflections and synonyms."""
    root = _root(word)
    return _CANONICAL.get(root, root)


_SPECIAL: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(FUNCTION_WORDS, ()),
    **{word: (digits,) for word, digits in NUMBER_WORDS.items()},
    **{word: tuple(map(stem, meaning.split())) for word, meaning in ACRONYMS.items()},
}


def word_terms(word: str) -> tuple[str, ...]:
    """The terms of one lower-case word."""
    return _SPECIAL[word] if word in _SPECIAL else (stem(word),)


@lru_cache(maxsize=1 << 16)
def chunk_terms(chunk: str) -> tuple[str, ...]:
    """The terms of a run of text with no space in it: a word, an identifier, a path."""
    word = chunk.strip(_PUNCTUATION)
    if word.isascii() and word.isalpha() and (word.islower() or word.istitle()):
        return word_terms(word.lower())
    word = normalised(word)
    runs = re.findall(_SCRIPT_RUN, word) if has_unspaced(word) else _RUN.findall(word)
    return tuple(chain.from_iterable(map(_run_terms, runs)))


@lru_cache(maxsize=1 << 14)
def _run_terms(run: str) -> tuple[str, ...]:
    if has_unspaced(run):
        is_katakana = "\u30a1" <= run < "\u3100"
        return (run,) if is_katakana else bigrams(run)
    whole = run.casefold()
    pieces = _PIECE.findall(run) if run != whole or not run.isalpha() else []
    if len(pieces) < 2 or whole in _SPECIAL or not run.isascii():
        return word_terms(whole)
    return tuple(chain(word_terms(whole), *(word_terms(piece.lower()) for piece in pieces)))


def terms(text: str) -> set[str]:
    return set(chain.from_iterable(map(chunk_terms, text.split())))


def normalised(text: str) -> str:
    """With full-width letters made plain and contractions spelt out."""
    text = unicodedata.normalize("NFKC", text).replace("’", "'")
    if "'" not in text:
        return text
    return re.sub(_CONTRACTION, lambda found: " not" if found[0][-1] in "tT" else "", text)


def has_unspaced(text: str) -> bool:
    return not text.isascii() and any("\u3005" <= character <= "\ud7a3" for character in text)


def bigrams(run: str) -> tuple[str, ...]:
    """Overlapping pairs of characters, which stand in for words where there are no spaces."""
    return tuple(run[start : start + 2] for start in range(max(len(run) - 1, 1)))
