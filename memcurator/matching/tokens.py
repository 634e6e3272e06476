"""One token of a rule as the words that are compared: plain words, numbers, names and paths."""

import re
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from memcurator.matching.vocabulary import GENERIC_WORDS
from memcurator.matching.words import chunk_terms, has_unspaced, stem, word_terms

_GENERIC = frozenset(map(stem, GENERIC_WORDS))
_GENERIC_WEIGHT = 0.25
_QUANTITY = re.compile(r"v?(\d[\d.,]*)([a-z]{0,4})")
_PATH = re.compile(r".*[/\\].*[/\\.].*|[.~]*/.+|.+/|.*\.(?:json|ya?ml|toml|md|txt|ini|cfg|lock)")
_UNPRONOUNCEABLE = re.compile(r"^[b-df-hj-np-tv-xz]{2,}$|^[bdfgjlmnqrtvxz][bcdfgkmnpqtvx]|[jqv]$")
_CODE = re.compile(r"[._/\\@#+:\d]|[a-z][A-Z]")


class Word(Struct, frozen=True):
    text: str  # as written
    key: str  # the same for every spelling of it
    weight: float = 1
    parts: frozenset[str] = frozenset()  # the words within a name such as afterEach
    coined: bool = False  # no ordinary word looks like this
    compound: str = ""  # the hyphenated word that it is a piece of
    number: bool = False
    path: bool = False

    @property
    def generic(self) -> bool:
        return self.weight == _GENERIC_WEIGHT


@lru_cache(maxsize=1 << 15)
def words_of(token: str, quoted: bool = False, capital: bool = False) -> tuple[Word, ...]:
    """Nothing for punctuation and grammar words; several for a hyphenated word."""
    lower = token.casefold()
    if token.isalpha() and not has_unspaced(token) and not _CODE.search(token):
        keys = word_terms(lower) or ((lower,) if quoted else ())
        coined = keys == (lower,) and bool(_UNPRONOUNCEABLE.search(lower))
        weight = _GENERIC_WEIGHT if _GENERIC.issuperset(keys) and not (quoted or capital) else 1
        return tuple(Word(token, key, weight, coined=coined, number=key.isdigit()) for key in keys)
    if has_unspaced(token):
        keys = chunk_terms(token)
        return tuple(Word(token, key, 1 if len(keys) == 1 else 0.6) for key in keys)
    if quantity := _QUANTITY.fullmatch(lower):
        number = Word(quantity[1], quantity[1].replace(",", ""), number=True)
        return (number, *words_of("second" if quantity[2] == "s" else quantity[2], quoted))
    if _PATH.fullmatch(lower):
        key = lower.replace("\\", "/").removeprefix("./").rstrip("/")
        return (Word(token, key, 1.5, frozenset(chunk_terms(token)), coined=True, path=True),)
    if lower.startswith("non-"):
        return words_of("non" + lower[4:], quoted)
    if "-" in token or "/" in token:
        first, *rest = re.split("[-/]", token)  # a grammar word tells here too: "in-memory"
        words = [
            *(words_of(first, quoted) or words_of(first, True)),
            *(w for piece in rest for w in words_of(piece, quoted)),
        ]
        return tuple(replace(word, compound=token) for word in words)
    return _name(token) if len(token) > 1 else ()


def _name(token: str) -> tuple[Word, ...]:
    keys = word_terms(token.casefold().lstrip("."))
    parts = frozenset(chunk_terms(token)).difference(keys)
    return tuple(Word(token, key, parts=parts, coined=True) for key in keys)
