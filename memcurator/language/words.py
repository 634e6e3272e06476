"""From text to the words that are searched and compared.

Hooks import this on every prompt, so it does without `re` and loads the stemmer when first used.
"""

import unicodedata
from _thread import get_ident
from collections.abc import Callable
from functools import lru_cache
from itertools import groupby

_GRAMMAR_WORDS = """
    a about after again all also always am an and any are as at be because been before being both
    but by can could did do does doing each for from had has have having he her here his how i if in
    into is it its just me more most must my never no nor not now of off on once only or other our
    out over please same shall she should so some such than that the their them then there these
    they this those through to too under until up us very was we were what when where which while
    who whom why will with would you your
    aren cannot couldn d didn doesn don dont hasn haven isn ll m re s shouldn t ve wasn won wouldn
    aber auch auf bei das dem den der die ein eine einen fur ich im ist mit nicht oder sind und von
    wir zu
    al como con de del el en es la las los para por que se un una y
    au avec ce dans des du est et je le les ne nous pas pour qui sur une vous
    da em nao uma che di il per
    в во для и из к как на не но от по с то что это
"""
STOP_WORDS = frozenset(_GRAMMAR_WORDS.split())

# Marks that people type or leave out as they please. Those of kana, Thai and the Indic scripts
# make another letter, and stay.
_OPTIONAL_MARKS = (
    ("\u0300", "\u036f"),  # Latin, Greek and Cyrillic accents
    ("\u0591", "\u05c7"),  # Hebrew points
    ("\u0610", "\u06ed"),  # Arabic vowels
    ("\ufe00", "\ufe0f"),  # variation selectors
)
# Where Unicode's decomposition does not give what people would type. U+0640 only stretches a word.
_TYPED_AS = {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "œ": "oe", "æ": "ae", "й": "й", "\u0640": ""}

# Scripts in which spaces do not set a word apart from its neighbours or from its grammar.
_UNSPACED_SCRIPTS = (
    ("\u0e00", "\u0eff", "thai"),
    ("\u3005", "\u3007", "han"),
    ("\u3041", "\u309f", "hiragana"),
    ("\u30a1", "\u30ff", "katakana"),
    ("\u3400", "\u9fff", "han"),
    ("\uac00", "\ud7a3", "hangul"),
    ("\U00020000", "\U000323af", "han"),
)
_STEMMERS = (
    ("\u0370", "\u03ff", "greek"),
    ("\u0400", "\u04ff", "russian"),
    ("\u0600", "\u06ff", "arabic"),
    ("\u0900", "\u097f", "hindi"),
)


class _Translation(dict[int, str]):
    """A table for `str.translate` that works each character out when it is first met."""

    def __init__(self, translate: Callable[[str], str]) -> None:
        self._translate = translate

    def __missing__(self, code: int) -> str:
        return self.setdefault(code, self._translate(chr(code)))


def fold(text: str) -> str:
    """The text without case, accents, optional vowel marks or full-width forms."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFKC", text).casefold().translate(_WITHOUT_MARKS)


def split_words(text: str) -> list[str]:
    """Runs of letters and digits in their own case, cut where an unspaced script starts or ends."""
    if text.isascii():
        return text.translate(_ONLY_LETTERS).split()
    runs = unicodedata.normalize("NFKC", text).translate(_ONLY_LETTERS).split()
    return [word for run in runs for word in (_by_script(run) if has_unspaced(run) else [run])]


def words(text: str) -> list[str]:
    """Every word in order, folded, with Chinese and Japanese as pairs: what to index for search."""
    if text.isascii():
        return split_words(text.lower())
    found: list[str] = []
    for word in split_words(fold(text)):
        found += pairs(word) if has_unspaced(word) else [word]
    return found


def terms(text: str) -> list[str]:
    """The stems of the words that say what a text is about, in order.

    A name such as `afterEach` gives itself and its parts. Chinese and Japanese give pairs of
    characters, less the hiragana, which mostly spells grammar.
    """
    return [term for word in split_words(text) for term in _word_terms(word)]


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    """The form that a folded word shares with its inflections. Latin letters count as English."""
    first = word[:1]
    scripts = () if first.isascii() else _STEMMERS
    language = next((name for low, high, name in scripts if low <= first <= high), "english")
    return _stemmer(language, get_ident())(word) or word


@lru_cache(maxsize=32)
def _stemmer(language: str, thread: int) -> Callable[[str], str]:
    """A stemmer holds state while it works, so each thread has its own."""
    import snowballstemmer  # which hands over to PyStemmer's C code, where that is installed

    stem_word: Callable[[str], str] = snowballstemmer.stemmer(language).stemWord
    return stem_word


def name_parts(name: str) -> list[str]:
    """`parseHTTPHeaders2` is `parse`, `HTTP`, `Headers` and `2`."""
    if name.isalpha() and name[1:].islower():  # as most words are
        return [name]
    starts = [0, *(at for at in range(1, len(name)) if _starts_part(name, at))]
    return [name[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)]


def pairs(run: str) -> list[str]:
    """Overlapping pairs of characters, which stand in for words where there are no spaces."""
    return [run[start : start + 2] for start in range(max(len(run) - 1, 1))]


def has_unspaced(text: str) -> bool:
    """Whether it holds Chinese, Japanese, Korean or Thai."""
    return not text.isascii() and any(map(unspaced_script, text))


@lru_cache(maxsize=1 << 14)
def unspaced_script(character: str) -> str:
    """`han`, `hiragana`, `katakana`, `hangul` or `thai`; empty for any other character."""
    return next((name for low, high, name in _UNSPACED_SCRIPTS if low <= character <= high), "")


@lru_cache(maxsize=1 << 16)
def _word_terms(word: str) -> tuple[str, ...]:
    if script := unspaced_script(word[0]):
        return () if script == "hiragana" else tuple(pairs(word))
    spellings = dict.fromkeys(map(fold, [word, *name_parts(word)]))
    return tuple(stem(each) for each in spellings if each and each not in STOP_WORDS)


def _starts_part(name: str, at: int) -> bool:
    before, here, after = name[at - 1], name[at], name[at + 1 : at + 3]
    if before.isdigit() != here.isdigit():
        return True
    ends_acronym = after[:1].islower() and after != "s"  # "URLs" is one part
    return here.isupper() and (before.islower() or ends_acronym)


def _by_script(run: str) -> list[str]:
    return ["".join(letters) for _, letters in groupby(run, unspaced_script)]


def _without_marks(character: str) -> str:
    if character in _TYPED_AS:
        return _TYPED_AS[character]
    kept = (part for part in unicodedata.normalize("NFD", character) if not _is_optional(part))
    return unicodedata.normalize("NFC", "".join(kept))


def _is_optional(mark: str) -> bool:
    in_range = any(low <= mark <= high for low, high in _OPTIONAL_MARKS)
    return in_range and unicodedata.category(mark) == "Mn"


def _letter_or_space(character: str) -> str:
    return character if unicodedata.category(character)[0] in "LNM" else " "


_WITHOUT_MARKS = _Translation(_without_marks)
_ONLY_LETTERS = _Translation(_letter_or_space)
