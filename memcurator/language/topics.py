"""Give a lesson its category and a topic."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePosixPath

from memcurator.language.words import terms, words
from memcurator.model.topics import DEFAULT_SUBJECT, FOLDERS, Category, slug

_PHRASES: dict[Category, str] = {
    "pitfall": r"\b(?:(?<!fix the )root cause|the (?:real )?(?:cause|problem|issue|bug) (?:is|was)"
    r"|caused by|turns out|silently|gotcha|pitfall|beware|watch out|ursache|la cause|la causa)\b"
    r"|原因|根因|원인",
    "preference": r"\b(?:i(?:'d| would)? (?:prefer|rather)|(?:ask|tell) me|be (?:brief|concise)"
    r"|keep (?:your )?(?:answers|replies|responses|explanations)"
    r"|ich bevorzuge|je préfère|prefiero)\b",
    "decision": r"\b(?:decided|chose|opted|settled on|(?:go|going|went) with|let'?s use"
    r"|deliberately|intentionally|entschieden|décidé|decidimos)\b|决定|決定|採用|采用",
    "invariant": r"\b(?:invariant|immutable|idempotent|append.only|in sync|rel(?:y|ies) on"
    r"|must (?:never change|stay|remain|match))\b",
    "module": r"\b(?:owns|lives? in|is responsible for|entry point|source of truth)\b",
}

# Subjects that most projects have. Naming them alike keeps a store's topics few.
_SUBJECTS = {
    "testing": "test testing pytest jest vitest fixture mock flaky e2e coverage playwright",
    "git": "git commit committing branch branches rebase merging push pr squash worktree",
    "dependencies": "dependency dependencies npm pnpm yarn pip uv poetry cargo lockfile",
    "releases": "release releasing publish publishing changelog changeset semver",
    "deployment": "deploy deploying deployment docker kubernetes terraform staging helm",
    "ci": "ci",
    "build": "build compile compiler bundler webpack vite makefile",
    "database": "database db sql postgres mysql sqlite migration orm transaction",
    "auth": "auth authentication login oauth jwt password credential permission",
    "api": "api endpoint http graphql",
    "config": "config configuration setting env environment",
    "errors": "exception throw panic",
    "logging": "log logging logger telemetry",
    "caching": "cache cached caching ttl",
    "concurrency": "race deadlock mutex thread goroutine concurrent async",
    "style": "lint linter formatter naming indent indentation comment docstring tabs spaces",
    "docs": "doc documentation readme",
    "ui": "ui css layout button tailwind modal",
    "time": "timezone utc timestamp datetime date",
    "money": "money price cent currency currencies",
    "encoding": "encoding unicode utf ascii charset",
    "communication": "answer reply explanation concise terse emoji",
}
_SUBJECT_OF = {word: name for name, listed in _SUBJECTS.items() for word in listed.split()}

_PLAIN_NAMES = "index main mod lib src __init__ utils app page claude agents"
_MAX_SUBJECT_LENGTH = 30
_TERSE = 14  # terms, among which one is enough to give the subject


def category_for(text: str, default: Category = "convention") -> Category:
    """The first whose phrases it holds. Looser phrases guess worse than the default does."""
    said = text.lower().replace("’", "'")
    return next((name for name, phrases in _PHRASES.items() if re.search(phrases, said)), default)


def coin_topic(text: str, category: Category, files: Sequence[str] = ()) -> str:
    """A topic path named after a common subject or the file concerned, else `general`."""
    named = (_SUBJECT_OF.get(it) or _SUBJECT_OF.get(it.removesuffix("s")) for it in words(text))
    subject, votes = next(iter(Counter(filter(None, named)).most_common(1)), ("", 0))
    place = _place(files[0]) if files else ""
    if category == "module":
        return f"modules/{place or DEFAULT_SUBJECT}/{subject or 'overview'}"
    if votes < 2 and len(set(terms(text))) > _TERSE:
        subject = ""  # it only comes up in passing
    return f"{FOLDERS[category]}/{subject or place or DEFAULT_SUBJECT}"


def _place(file: str) -> str:
    """The file's name, or its folder's where the name says nothing."""
    path = PurePosixPath(file.replace("\\", "/"))
    names = (path.name.lstrip(".").partition(".")[0].lower(), *reversed(path.parent.parts))
    telling = (name for name in names if name not in _PLAIN_NAMES.split())
    return slug(next(telling, "")[:_MAX_SUBJECT_LENGTH])
