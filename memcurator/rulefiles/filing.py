"""A statement's category and topic, as far as its file and its headings tell them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from memcurator.errors import MemcuratorError
from memcurator.model.topics import Category, category_of, slug, topic_path

MAX_SUBJECT_WORDS = 3

_HEADING_CUES: tuple[tuple[Category, str], ...] = (
    ("pitfall", "pitfall|gotcha|troubleshoot|issues|problems|caveat|mistakes|traps|quirk|陷阱"),
    ("decision", "decision|rationale|trade-?off|决策"),
    ("invariant", "invariant|constraint|security|约束"),
    ("external", "external|third.party|upstream|vendor"),
    ("preference", "preference|communication|\\btone|persona"),
    ("convention", "convention|style|naming|workflow|commands|guideline|standard|規約|规范"),
    ("module", "architecture|structure|layout|stack|entry points|layer|purpose|架构|概要|構成"),
)
_MEMORY_TYPES: dict[str, Category] = {
    "user": "preference",
    "feedback": "correction",
    "reference": "external",
}
_EMPTY_WORDS = (
    "a about agents an and best claude common conventions copilot cursorrules feedback for gemini "
    "general guide guidelines how important in index instructions it key local md memory new notes "
    "of on or override practices project reference rules the this to user what when with"
)


def category_from(headings: Iterable[str], memory_type: str) -> Category | None:
    """`headings` has the nearest last. `memory_type` is the one that Claude Code gave a note."""
    if memory_type in _MEMORY_TYPES:
        return _MEMORY_TYPES[memory_type]
    for heading in reversed(list(headings)):
        for category, cues in _HEADING_CUES:
            if re.search(cues, heading, re.IGNORECASE):
                return category
    return None


def subject_from(names: Iterable[str]) -> str:
    """The first of these names that says something, as part of a topic."""
    empty = _EMPTY_WORDS.split()
    for name in names:
        words = slug(re.sub(r"\(.*|\s[-—–:].*", "", name)).replace("_", "-").split("-")
        telling = [word for word in words if word not in empty and not word.isdigit()]
        if subject := slug("-".join(telling[:MAX_SUBJECT_WORDS])[:40]):
            return subject
    return ""


def own_topic(path: Path) -> str:
    """The topic of a file that is already named like one, such as `pitfalls/tests.md`."""
    parts = path.with_suffix("").parts[-4:]
    for start in reversed(range(len(parts) - 1)):
        if category_of(parts[start]):
            with suppress(MemcuratorError):
                return topic_path("/".join(parts[start:]), "convention")
    return ""
