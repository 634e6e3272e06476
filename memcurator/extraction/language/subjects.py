"""Find the words of a sentence that could name its topic."""

import re
from collections import Counter
from functools import lru_cache

from memcurator.extraction.language.cues import cues_in, tokens
from memcurator.extraction.language.terms import COMMANDS, GENERIC, STOP_WORDS, stem

# Subjects that most projects have. Naming them alike keeps a store's topics few.
_SUBJECTS = {
    "testing": "test testing pytest jest vitest fixture mock flaky e2e coverage playwright",
    "git": "git commit committing branch branches rebase merging push pr squash",
    "dependencies": "dependency dependencies npm pnpm yarn pip uv poetry cargo lockfile",
    "releases": "release releasing publish publishing changelog changeset semver",
    "deployment": "deploy deploying deployment docker kubernetes terraform staging helm",
    "ci": "ci pipeline workflow",
    "build": "build compile compiler bundler webpack vite makefile",
    "database": "database db sql postgres mysql sqlite migration schema query orm transaction",
    "auth": "auth authentication login oauth jwt password credential permission",
    "api": "api endpoint http graphql",
    "config": "config configuration setting env environment",
    "errors": "exception throw panic",
    "logging": "log logging logger telemetry",
    "caching": "cache cached caching ttl",
    "concurrency": "race deadlock mutex thread goroutine concurrent async",
    "style": "lint linter formatter naming indent indentation comment docstring tabs spaces",
    "docs": "doc documentation readme",
    "ui": "ui css layout button component tailwind modal screen",
    "time": "timezone utc timestamp datetime date",
    "money": "money price cent currency currencies",
    "encoding": "encoding unicode utf ascii charset",
    "communication": "answer reply explanation concise terse emoji summary summaries",
}
_SUBJECT_OF = {word: name for name, words in _SUBJECTS.items() for word in words.split()}

_ORDINARY = set(map(stem, COMMANDS | GENERIC))
_BEFORE_A_NOUN = COMMANDS | {
    "the",
    "a",
    "an",
    "every",
    "each",
    "all",
    "our",
    "for",
    "of",
    "in",
    "on",
}
_NOUN_REACH = 2  # words, which leaves room for an adjective
_NOT_WORDS = re.compile(r'"[^"]*"|(?<!\S)\S*(?:[_/=]|\w\.\w|--)\S*')  # quotations and bare code


def common_subject(text: str) -> tuple[str, int]:
    """The common subject that most of its words belong to, and how many do."""
    words = re.findall(r"[a-z\d]+", text.lower())
    subjects = (_SUBJECT_OF.get(word) or _SUBJECT_OF.get(word.removesuffix("s")) for word in words)
    return next(iter(Counter(filter(None, subjects)).most_common(1)), ("", 0))


def product_in(text: str) -> str:
    return next((word for word in tokens(text) if "product" in cues_in(word)), "")


def telling_words(text: str) -> list[str]:
    """Those that stand where a noun would, in order; failing that, any."""
    words = ["the", *tokens(_NOT_WORDS.sub("` `", text))]
    telling = [(place, word) for place, word in enumerate(words) if _is_telling(word)]
    nouns = [
        word
        for place, word in telling
        if not _BEFORE_A_NOUN.isdisjoint(words[max(place - _NOUN_REACH, 0) : place])
    ]
    return nouns or [word for _, word in telling]


@lru_cache(maxsize=4096)
def _is_telling(word: str) -> bool:
    if len(word) < 3 or not word.isalpha() or word in STOP_WORDS or stem(word) in _ORDINARY:
        return False
    return not word.endswith(
        ("ed", "ly", "ing", "ful", "ous", "ible", "able", "al")
    ) and not cues_in(word)
