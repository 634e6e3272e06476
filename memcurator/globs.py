"""Patterns with stars. None becomes a regex, so none can take long."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import lru_cache


def covering(patterns: Sequence[str], path: str) -> str:
    """As in .gitignore, where the last pattern that matches decides and `!` takes a path out."""
    for pattern in reversed(patterns):
        if _covers(pattern.removeprefix("!"), path):
            return "" if pattern.startswith("!") else pattern
    return ""


@lru_cache(maxsize=100_000)
def _covers(pattern: str, path: str) -> bool:
    head, _, rest = pattern.partition("{")
    choices, closed, tail = rest.partition("}")
    if closed and pattern.count("{") <= 3:
        return any(_covers(head + choice + tail, path) for choice in choices.split(","))
    parts = pattern.removeprefix("./").strip("/").split("/")
    parts = parts if "/" in pattern.rstrip("/") else ["**", *parts]
    if pattern.endswith("/") or parts[-1] == "**":
        parts.append("*")
    names = path.split("/")
    reached = {0}  # how many names the parts so far can account for
    for part in parts:
        if part == "**":
            reached = set(range(min(reached), len(names) + 1))
        elif not (reached := {at + 1 for at in reached if names[at:] and _names(part, names[at])}):
            return False
    return True


def _names(part: str, name: str) -> bool:
    """Brackets also stand for themselves, since web frameworks put them in folders' names."""
    is_plain = "?" not in part and "[" not in part
    return fits(part.replace("\\", ""), name) or (not is_plain and fnmatchcase(name, part))


def fits(pattern: str, text: str) -> bool:
    first, *rest = pattern.split("*")
    if not rest or not text.startswith(first):
        return text == pattern
    at = len(first)
    for piece in rest[:-1]:
        if (at := text.find(piece, at)) < 0:
            return False
        at += len(piece)
    return text.endswith(rest[-1], at)
