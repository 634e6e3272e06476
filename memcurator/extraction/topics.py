"""Give a lesson its category and its topic, reusing a topic of the store before coining one."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

from memcurator.extraction.language.cues import Cues, cues_in
from memcurator.extraction.language.terms import COMMANDS, Terms, content_words, stem, terms_of
from memcurator.model.draft import Candidate
from memcurator.model.memory import Entry
from memcurator.model.topics import DEFAULT_SUBJECT, FOLDERS, Category, category_of, is_global, slug

# The first of these whose cues a sentence holds is its category.
_CATEGORY_CUES: tuple[tuple[Category, set[str]], ...] = (
    ("pitfall", {"diagnosis"}),
    ("correction", {"objection"}),
    ("preference", {"preference", "manner"}),
    ("decision", {"choice"}),
    ("invariant", {"invariant"}),
    ("external", {"external"}),
    ("pitfall", {"trap", "symptom"}),
    ("module", {"structure"}),
    ("convention", {"always", "standing", "style", "prohibition", "remember"}),
    ("invariant", {"obligation"}),
    ("pitfall", {"negation", "consequence"}),
    ("decision", {"reason"}),
)

# Subjects that most projects have. Naming them alike keeps a store's topics few.
_SUBJECTS = {
    "testing": "test pytest jest vitest fixture mock flaky e2e coverage snapshot playwright",
    "git": "git commit branch rebase merge push pr worktree squash",
    "dependencies": "dependency dependencies npm pnpm yarn pip uv poetry cargo lockfile install",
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
    "caching": "cache redis ttl",
    "concurrency": "race deadlock mutex thread goroutine concurrent async",
    "style": "lint linter formatter formatting naming indent indentation comment docstring tab",
    "docs": "doc documentation readme",
    "ui": "ui css layout button component tailwind modal screen",
    "time": "timezone utc timestamp datetime date",
    "communication": "answer reply explanation concise terse emoji summary summaries",
}
_SUBJECT_OF = {stem(word): name for name, words in _SUBJECTS.items() for word in words.split()}
_PLAIN_NAMES = {"index", "main", "mod", "lib", "src", "__init__", "utils", "app"}
_MAX_SUBJECT_LENGTH = 30
_SHARED_TERMS = 3


def guess_category(text: str) -> Category:
    return category_for(cues_in(text))


def category_for(cues: Cues) -> Category:
    return next((category for category, signs in _CATEGORY_CUES if signs & cues), "convention")


def coin_topic(text: str, category: Category, files: Sequence[str] = ()) -> str:
    """A topic path named after a common subject, else the file concerned, else a leading word."""
    subject, place = _common_subject(text), _place(files)
    if category == "module":
        return f"modules/{place or _leading_word(text) or DEFAULT_SUBJECT}/{subject or 'overview'}"
    return f"{FOLDERS[category]}/{subject or place or _leading_word(text) or DEFAULT_SUBJECT}"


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
    shared = max((len(terms & terms_of(entry.text)) for entry in entries), default=0)
    same_file = any(file in entry.files for entry in entries for file in files)
    return named + min(shared / _SHARED_TERMS, 1.5) * (shared > 1) + same_file


def _common_subject(text: str) -> str:
    stems = map(stem, content_words(text))
    votes = Counter(_SUBJECT_OF[term] for term in stems if term in _SUBJECT_OF)
    return votes.most_common(1)[0][0] if votes else ""


def _place(files: Sequence[str]) -> str:
    """The first file's name, or its folder's where the name says nothing."""
    if not files:
        return ""
    path = PurePosixPath(files[0].replace("\\", "/"))
    names = (path.name.lstrip(".").partition(".")[0], *reversed(path.parent.parts))
    return next((_short_slug(name) for name in names if name not in _PLAIN_NAMES), "")


def _leading_word(text: str) -> str:
    for word in content_words(text):
        if word.isalpha() and len(word) > 2 and word not in COMMANDS and not cues_in(word):
            if word not in ("redacted", "root", "cause") and (name := _short_slug(word)):
                return name
    return ""


def _short_slug(name: str) -> str:
    return slug(name[:_MAX_SUBJECT_LENGTH])
