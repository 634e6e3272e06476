"""Give a lesson its category and its topic, reusing a topic of the store before coining one."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import PurePosixPath

from memcurator.extraction.language.cues import Cues, cues_in
from memcurator.extraction.language.terms import (
    COMMANDS,
    GENERIC,
    Terms,
    content_words,
    stem,
    terms_of,
)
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

# Subjects that most projects have. Naming them alike keeps a store's topics few.
_SUBJECTS = {
    "testing": "test pytest jest vitest fixture mock flaky e2e coverage snapshot playwright",
    "git": "git commit branch rebase merge push pr squash",
    "dependencies": "dependency dependencies npm pnpm yarn pip uv poetry cargo lockfile",
    "releases": "release publish changelog changeset semver",
    "deployment": "deploy deployment docker kubernetes terraform staging production helm",
    "ci": "ci pipeline workflow",
    "build": "build compile compiler bundler webpack vite makefile",
    "database": "database db sql postgres mysql sqlite migration schema query orm transaction",
    "auth": "auth authentication login oauth jwt password credential permission",
    "api": "api endpoint http graphql webhook",
    "config": "config configuration setting env environment",
    "errors": "exception throw panic retry",
    "logging": "log logging logger telemetry",
    "caching": "cache ttl",
    "concurrency": "race deadlock mutex thread goroutine concurrent async",
    "style": "lint linter formatter naming indent indentation comment docstring tabs spaces",
    "docs": "doc documentation readme",
    "ui": "ui css layout button component tailwind modal screen",
    "time": "timezone utc timestamp datetime date",
    "communication": "answer reply explanation concise terse emoji summary summaries",
}
_SUBJECT_OF = {stem(word): name for name, words in _SUBJECTS.items() for word in words.split()}
_ORDINARY = set(map(stem, COMMANDS | GENERIC))
_PLAIN_NAMES = {"index", "main", "mod", "lib", "src", "__init__", "utils", "app", "page"}
_MAX_SUBJECT_LENGTH = 30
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


def coin_topic(
    text: str,
    category: Category,
    files: Sequence[str] = (),
    mentions: Mapping[str, int] | None = None,
) -> str:
    """A topic path named after a common subject, a key word or the file concerned.

    `mentions` counts the terms of the session, whose recurring words make the best names.
    """
    words = content_words(text)
    subjects = Counter(_SUBJECT_OF[term] for term in map(stem, words) if term in _SUBJECT_OF)
    subject, votes = next(iter(subjects.most_common(1)), ("", 0))
    place, (keyword, recurs) = _place(files), _keyword(words, mentions or {})
    if category == "module":
        return f"modules/{place or keyword or DEFAULT_SUBJECT}/{subject or 'overview'}"
    if votes < 2 and len(words) > _TERSE and (place or recurs):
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
    return best if best and fits[best] >= 1 else candidate.topic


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


def _keyword(words: Sequence[str], mentions: Mapping[str, int]) -> tuple[str, bool]:
    """The telling word that the session uses most, else the first, and whether it recurs."""
    telling = [word for word in words if _can_name_a_topic(word)]
    if not telling:
        return "", False
    best = max(telling, key=lambda word: mentions.get(stem(word), 0))
    recurs = mentions.get(stem(best), 0) >= _RECURRING
    return _short_slug(best if recurs else telling[0]), recurs


@lru_cache(maxsize=4096)
def _can_name_a_topic(word: str) -> bool:
    ordinary = stem(word) in _ORDINARY or word.endswith(("ed", "ly", "ing")) or cues_in(word)
    return word.isalpha() and len(word) > 2 and not ordinary and bool(slug(word))


def _short_slug(name: str) -> str:
    return slug(name[:_MAX_SUBJECT_LENGTH])
