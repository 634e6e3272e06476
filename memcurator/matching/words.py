"""From text to terms: the stems of the words that say what it is about."""

import re
import unicodedata
from functools import lru_cache
from itertools import chain

from memcurator.matching.vocabulary import ACRONYMS, FUNCTION_WORDS, NUMBER_WORDS, SYNONYMS

# Scripts whose words are not set apart by spaces, as ranges for a character class.
HAN = "\u3005\u3400-\u9fff"
HIRAGANA = "\u3041-\u309f"
KATAKANA = "\u30a1-\u30fa\u30fc"
HANGUL = "\uac00-\ud7a3"
_FIRST_UNSPACED = "\u3005"

_PIECE = re.compile(r"\d+(?:\.\d+)*|[A-Z]+s?(?![a-z])|[A-Z]?[a-z]+")
_CONTRACTION = re.compile(r"(?i)\b(?:can['’]t|won['’]t)|n['’]t\b|['’](?:s|re|ve|ll|d|m)\b")
_STEM = re.compile(
    r"(.{3,}?)(?:(?<=[^aeiou])(?:ies|ied|y)|(?<=...[ai]t)ions?|(?<=..[cp]t)ions?"
    r"|(?<=.....)ments?|(?<=ic)ally|(?<=....)e?ly|ings?|(?<!e)ed|es|(?<![su])s|e)"
)
_VOWELS = frozenset("aeiouy")
_PUNCTUATION = ".,;:!?()[]{}\"'`*"


def fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _strip_suffix(word: str) -> str:
    """A light stemmer. Snowball's is too slow in Python, and in C lacks wheels for new Pythons."""
    found = _STEM.fullmatch(word)
    root = found[1] if found and not _VOWELS.isdisjoint(found[1]) else word
    if len(root) > 3 and root[-1] == root[-2]:
        return root[:-1]
    return root[:-2] + "iz" if len(root) > 5 and root.endswith("is") else root


_CANONICAL = {_strip_suffix(word): _strip_suffix(group[0]) for group in SYNONYMS for word in group}


def stem(word: str) -> str:
    """The form that a lower-case word shares with its inflections and synonyms."""
    root = _strip_suffix(word)
    return _CANONICAL.get(root, root)


def is_unspaced(word: str) -> bool:
    return word >= _FIRST_UNSPACED


def bigrams(run: str) -> list[str]:
    """Overlapping pairs of characters, which stand in for words where there are no spaces."""
    return [run[start : start + 2] for start in range(max(len(run) - 1, 1))]


def expand_contractions(text: str) -> str:
    if "'" not in text and "’" not in text:
        return text
    return _CONTRACTION.sub(lambda found: " not" if found[0][-1] in "tT" else "", text)


def word_terms(word: str) -> tuple[str, ...]:
    """The terms of one lower-case word."""
    if word in ACRONYMS:
        return tuple(map(stem, ACRONYMS[word].split()))
    if word in FUNCTION_WORDS:
        return ()
    return (NUMBER_WORDS.get(word) or stem(word),)


@lru_cache(maxsize=1 << 16)
def chunk_terms(chunk: str) -> tuple[str, ...]:
    """The terms of a run of text with no space in it: a word, an identifier, a path."""
    word = chunk.strip(_PUNCTUATION)
    if word.isascii() and word.isalpha() and (word.islower() or word.istitle()):
        return word_terms(word.lower())
    word = expand_contractions(unicodedata.normalize("NFKC", word))
    pattern = _ascii_runs() if word.isascii() else _runs()
    return tuple(chain.from_iterable(map(_run_terms, pattern.findall(word))))


def _run_terms(run: str) -> list[str]:
    if is_unspaced(run):
        return [run] if "\u30a1" <= run < "\u3100" else bigrams(run)
    lower = run.casefold()
    pieces = _PIECE.findall(run) if run.isascii() and lower not in ACRONYMS else []
    words = [lower, *map(str.lower, pieces)] if len(pieces) > 1 else [lower]
    return [term for word in words for term in word_terms(word)]


@lru_cache
def _ascii_runs() -> re.Pattern[str]:
    return re.compile(r"\d+(?:\.\d+)+|[A-Za-z0-9]+")


@lru_cache
def _runs() -> re.Pattern[str]:
    # Compiled on first use: classes this wide take milliseconds. Hiragana is mostly grammar.
    other = rf"[^\W_{_FIRST_UNSPACED}-\U0010ffff]"
    return re.compile(rf"\d+(?:\.\d+)+|{other}+|[{HAN}]+|[{KATAKANA}]+|[{HANGUL}]+")


def terms(text: str) -> set[str]:
    return set(chain.from_iterable(map(chunk_terms, text.split())))
