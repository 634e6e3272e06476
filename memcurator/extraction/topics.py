"""Give a lesson its category and its topic, reusing a topic of the store before coining one."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import PurePosixPath

from memcurator.extraction.language.cues import Cues, cues_in, tokens
from memcurator.extraction.language.subjects import common_subject, product_in, telling_words
from memcurator.extraction.language.terms import Terms, stem, terms_of
from memcurator.model.draft import Candidate
from memcurator.model.memory import Entry
from memcurator.model.topics import DEFAULT_SUBJECT, FOLDERS, Category, category_of, is_global, slug

# A sentence takes the first category for which it holds a cue of every listed set.
_CATEGORY_CUES: tuple[tuple[Category, list[set[str]]], ...] = (
    ("pitfall", [{"diagnosis"}]),
    ("correction", [{"objection"}]),
    ("preference", [{"preference", "manner"}]),
    ("decision", [{"choice"}]),
    ("invariant", [{"invariant"}]),
    ("convention", [{"always", "standing", "prohibition"}]),
    ("external", [{"external", "product"}, {"trap", "negation", "cap", "behaviour"}]),
    ("pitfall", [{"trap"}]),
    ("module", [{"structure"}]),
    ("convention", [{"style"}]),
    ("invariant", [{"must"}]),
    ("convention", [{"obligation", "advice", "remember"}]),
    ("pitfall", [{"symptom", "negation", "consequence"}]),
    ("decision", [{"reason"}]),
    ("module", [{"behaviour"}]),
)

_PLAIN_NAMES = {"index", "main", "mod", "lib", "src", "__init__", "utils", "app", "page"}
_MAX_SUBJECT_LENGTH = 30
_SUBJECT_WORDS = 3
_SHARED_TERMS = 3
_TERSE = 10  # words of substance, among which one is enough to give the subject
_RECURRING = 4  # mentions in a session

# Every candidate of a review is held against the same entries.
_stored_terms = lru_cache(maxsize=20_000)(terms_of)


def guess_category(text: str) -> Category:
    return category_for(cues_in(text))


def category_for(cues: Cues) -> Category:
    for category, needed in _CATEGORY_CUES:
        if all(cues & choices for choices in needed):
            return category
    return "convention"


def is_about_outside(text: str) -> bool:
    """Whether its subject is somebody else's product, as in "Safari drops the cookie"."""
    subject = tokens(text)[:_SUBJECT_WORDS]
    return "our" not in subject and bool(cues_in(" ".join(subject)) & {"external", "product"})


def coin_topic(
    text: str,
    category: Category,
    files: Sequence[str] = (),
    mentions: Mapping[str, int] | None = None,
) -> str:
    """A topic path named after a product, a common subject, a noun or the file concerned.

    `mentions` counts the terms of the session, whose recurring words make the best names.
    """
    if category == "external" and (product := product_in(text)):
        return f"{FOLDERS[category]}/{product}"
    subject, votes = common_subject(text)
    place, (keyword, recurs) = _place(files), _keyword(text, mentions or {})
    if category == "module":
        return f"modules/{place or keyword or DEFAULT_SUBJECT}/{subject or 'overview'}"
    if votes < 2 and len(terms_of(text)) > _TERSE and (place or recurs):
        subject = ""
    name = subject or (keyword if recurs else place) or keyword or DEFAULT_SUBJECT
    return f"{FOLDERS[category]}/{name}"


def reuse_topic(candidate: Candidate, topics: Mapping[str, Sequence[Entry]]) -> str:
    """The topic of this category that fits the candidate best, or its own if none does.

    Global topics are never chosen: only the user makes a lesson apply to other projects.
    """
    if candidate.topic in topics:
        return candidate.topic
    terms = terms_of(f"{candidate.text} {candidate.topic.partition('/')[2]}")
    fits = {
        topic: _fit(terms, candidate.files, topic, entries)
        for topic, entries in topics.items()
        if category_of(topic) == candidate.category and not is_global(topic)
    }
    best = max(fits, key=fits.__getitem__, default="")
    if best and fits[best] >= 1:
        return best
    return _namesake(candidate, topics) or candidate.topic


def _namesake(candidate: Candidate, topics: Iterable[str]) -> str:
    """A name that the user gave the same subject in another category beats one coined by rule."""
    if candidate.origin != "rules" or candidate.category == "module":
        return ""
    names = [topic.partition("/")[2] for topic in topics if topic.count("/") == 1]
    for said in (candidate.topic.partition("/")[2], candidate.text):
        terms = terms_of(said)
        for name in names:
            if name != DEFAULT_SUBJECT and frozenset() < terms_of(name) <= terms:
                return f"{FOLDERS[candidate.category]}/{name}"
    return ""


def _fit(terms: Terms, files: Sequence[str], topic: str, entries: Sequence[Entry]) -> float:
    """At least 1 when the lesson names the topic, or shares a file or several terms with it."""
    name = terms_of(topic.partition("/")[2])
    named = len(name & terms) / (len(name) or 1)
    shared = max((len(terms & _stored_terms(entry.text)) for entry in entries), default=0)
    same_file = any(file in entry.files for entry in entries for file in files)
    return named + min(shared / _SHARED_TERMS, 1.5) * (shared > 1) + same_file


def _place(files: Sequence[str]) -> str:
    """The first file's name, or its folder's where the name says nothing."""
    if not files:
        return ""
    path = PurePosixPath(files[0].replace("\\", "/"))
    names = (path.name.lstrip(".").partition(".")[0], *reversed(path.parent.parts))
    return next((_short_slug(name) for name in names if name not in _PLAIN_NAMES), "")


def _keyword(text: str, mentions: Mapping[str, int]) -> tuple[str, bool]:
    """The noun that the session uses most, else the first, and whether it recurs."""
    nouns = [noun for noun in telling_words(text) if slug(noun)]
    if not nouns:
        return "", False
    best = max(nouns, key=lambda noun: mentions.get(stem(noun), 0))
    recurs = mentions.get(stem(best), 0) >= _RECURRING
    return _short_slug(best if recurs else nouns[0]), recurs


def _short_slug(name: str) -> str:
    return slug(name[:_MAX_SUBJECT_LENGTH])
