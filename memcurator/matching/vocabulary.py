"""What ordinary words mean to the matcher, and the terms of a text. No tool is named here."""

import re
import unicodedata
from functools import lru_cache
from itertools import chain

from memcurator.language import words
from memcurator.language.words import fold, name_parts, pairs, split_words, unspaced_script

_VERSION = re.compile(r"(\d+(?:\.\d+)+)")
_CONTRACTION = re.compile(r"(?i)\b(?:can't|won't)|n't\b|'(?:s|re|ve|ll|d|m)\b")
_BRITISH_ISE = re.compile(r"(?<=[a-z]{4})is(?=(?:e[drs]?|ing|ations?)$)")
_PUNCTUATION = ".,;:!?()[]{}\"'`*"


def listed(text: str) -> frozenset[str]:
    return frozenset(fold(text).split())


def _groups(groups: str) -> list[list[str]]:
    return [group.split() for group in groups.split(",")]


# A search can do without these, but they tell one rule from another.
_TELLING_STOP_WORDS = listed("again more most off out same d m re s t di em")
# Words that say nothing of what a rule is about. The grammar reads some of them for structure.
FUNCTION_WORDS = (words.STOP_WORDS - _TELLING_STOP_WORDS) | listed("""
    against already another anything during either else etc even ever every everything except inside
    instead itself like may might neither none nothing ones onto otherwise out outside own rather
    really simply since something still though unless use used uses using via whatever whenever
    wherever whether within without yourself prefer prefers preferred
    actually currently important strictly
    als aus einem einer immer kein keine keinen muss müssen nach nie niemals nur soll sollen sondern
    vor wenn werden wird zum zur über verwende verwenden verwendet nutze nutzen benutze benutzen
    aux avant après doit jamais ou par sans si sont toujours utilise utiliser utilisez
    antes cuando debe deben después nunca pero siempre sin sino son usa usar utiliza utilizar
""")

# Words that fit almost any rule, so sharing or lacking one is weak evidence.
GENERIC_WORDS = listed("""
    add allow anymore apply approach better call choose code codebase consider directly enable
    ensure entire fine first follow get give go good keep let live make mandatory necessary need
    new ok okay place possible project put remember repo repository require run set stay sure take
    thing time try want way whole work write
""")

# The first word of each group stands for the rest: short forms, spellings and plain synonyms.
SYNONYMS = _groups("""
    application app, argument arg, authentication auth authed authenticate,
    configuration config configure, database db, dependency dep, development dev,
    directory dir folder, documentation doc, environment env, function fn func,
    implementation impl, information info, initialize init, library lib, maximum max, minimum min,
    message msg, number num, package pkg, parameter param, production prod, public pub,
    repository repo, specification spec, temporary temp tmp, utility util, variable var,
    second sec, millisecond ms, hour hr, character char, identifier id ids,
    behavior behaviour, color colour, license licence, synchronous sync, asynchronous async,
    delete remove erase, change edit modify alter, start begin launch, run execute ran,
    complete finish done, check verify, fix repair, create generate, large big huge,
    small tiny, short brief concise, fast quick, show display, store save persist, choose pick,
    comment remark, error mistake, whole full entire, write written wrote, keep kept, make made,
    build built, send sent, tell told, throw thrown raise, catch caught, hide hidden, go goes,
    include contain, provide supply, wrong incorrect,
    additional extra
""")

ACRONYMS = {
    "pr": "pull request",
    "prs": "pull request",
    "e2e": "end end",
    "ts": "typescript",
    "js": "javascript",
}

# Within a group, to say one is to deny the others.
OPPOSITES = _groups("""
    manual automatic, public private, single double, true false,
    synchronous asynchronous, absolute relative, tab space, upper lower, uppercase lowercase,
    explicit implicit, static dynamic, singular plural, ascending descending, eager lazy,
    short long, short verbose, short detailed, small large, fast slow,
    top bottom, first last, above below, more less,
    more fewer, light dark, local remote, local global, internal external, strict loose,
    formal casual, sequential parallel, serial parallel, sequential concurrent, together separate,
    squash rebase, inclusive exclusive, hourly daily nightly weekly monthly yearly,
    monday tuesday wednesday thursday friday saturday sunday, past present imperative,
    millisecond second minute hour day week month year, oldest newest, left right,
    kb mb gb tb, minimum maximum
""")
OPPOSITE_VERBS = _groups("""
    include exclude, allow deny, show hide, keep delete, accept reject, increase decrease
""")
ADJECTIVE_ENDINGS = ("ed", "ing", "ble", "ive", "ent", "ant", "ful", "ous", "al", "ic", "y")
NEGATIVE_PREFIXES = ("un", "non", "in", "im", "dis")

NUMBER_WORDS = {
    word: str(number)
    for number, word in enumerate(
        "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
    )
} | {"twice": "2", "twenty": "20", "thirty": "30", "fifty": "50", "hundred": "100"}


def _root(word: str) -> str:
    return words.stem(_BRITISH_ISE.sub("iz", word) if "is" in word else word)


_FIRST_SYNONYM = {_root(word): _root(group[0]) for group in SYNONYMS for word in group}


def stem(word: str) -> str:
    """The form that a folded word shares with its inflections and synonyms."""
    root = _root(word)
    return _FIRST_SYNONYM.get(root, root)


def stems(text: str) -> frozenset[str]:
    return frozenset(map(stem, listed(text)))


_FIXED_TERMS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(FUNCTION_WORDS, ()),
    **{word: (digits,) for word, digits in NUMBER_WORDS.items()},
    **{word: tuple(map(stem, meaning.split())) for word, meaning in ACRONYMS.items()},
}


def terms(text: str) -> set[str]:
    """Unlike the terms of a plain search, these join synonyms and keep versions whole."""
    return set(chain.from_iterable(map(chunk_terms, text.split())))


@lru_cache(maxsize=1 << 16)
def chunk_terms(chunk: str) -> tuple[str, ...]:
    """The terms of a run of text with no space in it: a word, an identifier, a path."""
    word = chunk.strip(_PUNCTUATION)
    if word.isascii() and word.isalpha() and (word.islower() or word.istitle()):
        return word_terms(word.lower())
    pieces = _VERSION.split(normalised(word))
    runs = split_words(" ".join(pieces[::2]))
    return (*chain.from_iterable(map(_run_terms, runs)), *pieces[1::2])


def word_terms(word: str) -> tuple[str, ...]:
    """The terms of one folded word."""
    return _FIXED_TERMS[word] if word in _FIXED_TERMS else (stem(word),)


def normalised(text: str) -> str:
    """With full-width letters made plain and contractions spelt out."""
    text = unicodedata.normalize("NFKC", text).replace("’", "'")
    if "'" not in text:
        return text
    return _CONTRACTION.sub(lambda found: " not" if found[0][-1] in "tT" else "", text)


@lru_cache(maxsize=1 << 14)
def _run_terms(run: str) -> tuple[str, ...]:
    match unspaced_script(run[0]):
        case "hiragana":
            return ()
        case "katakana":  # a run of it is one borrowed word
            return (run,)
        case "":
            whole = fold(run)
            parts = [] if whole in _FIXED_TERMS else map(fold, name_parts(run))
            spellings = filter(None, dict.fromkeys([whole, *parts]))
            return tuple(chain.from_iterable(map(word_terms, spellings)))
        case _:
            return tuple(pairs(run))
