"""The part of one store that could reach an agent, and the derived file that holds it for hooks.

Hooks import this module, so it keeps to the lightest parts of the standard library.
"""

import os
from pathlib import Path

from memcurator import state

FORMAT = 1
STORE_FILE = "store.json"
BRIEF_FILE = "context.json"
STALE_FILE = "stale.json"

# The lower comes first. It starts with whether the entry is not pinned.
Rank = list[int]
Item = tuple[Rank, str, str, str]  # an entry's rank, id, topic and text
Recap = tuple[str, list[str]]  # a summary's heading and lines
Version = list[int]


class Brief:
    """Bounded in size, however large the store is."""

    def __init__(
        self,
        items: list[Item],
        topics: dict[str, int],
        entry_count: int,
        recaps: list[Recap],
    ) -> None:
        self.items = items  # best first
        self.topics = topics  # the largest ones, with how many entries each has
        self.entry_count = entry_count
        self.recaps = recaps  # latest first


def version_of(folder: Path) -> Version:
    """What changes whenever the store in a folder does. Empty when there is no store."""
    try:
        status = os.stat(folder / STORE_FILE)
    except FileNotFoundError:
        return []
    return [FORMAT, status.st_ino, status.st_size, status.st_mtime_ns]


def load_brief(folder: Path, version: Version) -> Brief | None:
    """None if the file is missing, damaged or made from another version of the store."""
    try:
        saved = state.load_plain(folder / BRIEF_FILE)
        return Brief(**saved["brief"]) if saved["version"] == version else None
    except (LookupError, TypeError):
        return None


def save_brief(folder: Path, version: Version, brief: Brief) -> None:
    _save(folder / BRIEF_FILE, {"version": version, "brief": vars(brief)} if version else None)


def load_stale(folder: Path) -> set[str]:
    """Kept apart from the briefs, because a global entry can be stale in one project alone."""
    try:
        return set(state.load_plain(folder / STALE_FILE))
    except TypeError:
        return set()


def save_stale(folder: Path, ids: set[str]) -> None:
    if ids != load_stale(folder):
        _save(folder / STALE_FILE, sorted(ids))


def _save(path: Path, contents: object) -> None:
    if contents:
        state.save_plain(path, contents)
    else:
        path.unlink(missing_ok=True)
