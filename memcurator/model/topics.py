"""Categories, topic paths and the `mem:` references between them."""

import re
import unicodedata
from functools import lru_cache
from typing import Literal, get_args

from memcurator.errors import MemcuratorError

Category = Literal[
    "invariant",
    "convention",
    "correction",
    "preference",
    "pitfall",
    "decision",
    "module",
    "external",
]
CATEGORIES: tuple[Category, ...] = get_args(Category)
FOLDERS: dict[Category, str] = {
    category: category if category == "external" else f"{category}s" for category in CATEGORIES
}
GLOBAL = "global/"
OVERVIEW = "project_overview"
DEFAULT_SUBJECT = "general"
MAX_TOPIC_LENGTH = 120

REFERENCE = re.compile(r"(?<![A-Za-z0-9_:/-])mem:([A-Za-z0-9_-]+(?:/[A-Za-z0-9_-]+)*)")

_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|(?:com|lpt)\d")
_CATEGORY_OF_FOLDER = {folder: category for category, folder in FOLDERS.items()}


@lru_cache(maxsize=4096)
def slug(name: str) -> str:
    """Any words as one valid part of a topic path; empty if they have no Latin letter or digit."""
    letters = unicodedata.normalize("NFKD", name.casefold()).encode("ascii", "ignore").decode()
    part = re.sub(r"[^a-z0-9_]+", "-", letters).strip("-")
    return f"{part}-notes" if _WINDOWS_DEVICE.fullmatch(part) else part


@lru_cache(maxsize=4096)
def topic_path(name: str, category: Category) -> str:
    """The full path for a topic as the user typed it: `Tests` becomes `pitfalls/tests`.

    Topics become file names on every system and `mem:` references, so they are lower-case ASCII.
    """
    name = name.strip().removeprefix("mem:").removesuffix(".md") or DEFAULT_SUBJECT
    parts = [slug(part) for part in name.split("/")]
    if not all(parts) or "\\" in name or ":" in name:
        raise MemcuratorError(
            f"{name!r} cannot be a topic: use Latin letters, digits, - and _, in parts joined by /"
        )
    if parts[0] != "global" and parts[0] not in _CATEGORY_OF_FOLDER:
        parts.insert(0, FOLDERS[category])
    if len(parts) == 1:
        parts.append(DEFAULT_SUBJECT)
    path = "/".join(parts)
    if len(path) > MAX_TOPIC_LENGTH:
        raise MemcuratorError(f"a topic can be at most {MAX_TOPIC_LENGTH} characters long")
    return path


def is_global(topic: str) -> bool:
    return topic.startswith(GLOBAL)


def category_of(topic: str) -> Category | None:
    """The category whose folder holds this topic, if any does."""
    return _CATEGORY_OF_FOLDER.get(topic.removeprefix(GLOBAL).partition("/")[0])


def recategorised(topic: str, category: Category) -> str:
    """The same subject in another category's folder."""
    if category_of(topic) is None:
        return topic
    subject = topic.removeprefix(GLOBAL).partition("/")[2]
    return f"{GLOBAL if is_global(topic) else ''}{FOLDERS[category]}/{subject}"


def rescoped(topic: str, category: Category, *, everywhere: bool) -> str:
    """The same topic for all of the user's projects, or for this one alone."""
    local = topic.removeprefix(GLOBAL)
    return GLOBAL + local if everywhere else topic_path(local, category)


def references(text: str) -> list[str]:
    return REFERENCE.findall(text) if "mem:" in text else []
