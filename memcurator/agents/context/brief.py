"""The part of one store that could reach an agent, and the derived file that holds it for hooks.

Hooks import this module, so it keeps to the lightest parts of the standard library.
"""

import os
from pathlib import Path

from memcurator import state

FORMAT = 2  # of every file that is derived for hooks
STORE_FILE = "store.json"
BRIEF_FILE = "context.json"
STALE_FILE = "stale.json"
MAX_TRIMMED = 8  # briefs kept for agents that load some of the entries from files

# The lower comes first. It starts with whether the entry is not pinned.
Rank = list[int]
# An entry's rank, id, topic and text; and if it was imported, the part that is its file's words.
Item = tuple[Rank, str, str, str, str]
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
        in_files: list[str],
    ) -> None:
        self.items = items  # best first
        self.topics = topics  # the largest ones, with how many entries each has
        self.entry_count = entry_count
        self.recaps = recaps  # latest first
        self.in_files = in_files  # the ids of entries left out because the agent loads them

    @property
    def is_complete(self) -> bool:
        return len(self.items) == self.entry_count

    def without(self, ids: set[str]) -> "Brief":
        """A complete brief, less the entries that an agent loads from files."""
        items = [item for item in self.items if item[1] not in ids]
        topics = dict.fromkeys(self.topics, 0)
        for _, _, topic, *_ in items:
            topics[topic] = topics.get(topic, 0) + 1
        return Brief(items, topics, len(items), self.recaps, sorted(ids))


def version_of(folder: Path) -> Version:
    """What changes whenever the store in a folder does. Empty when there is no store."""
    try:
        status = os.stat(folder / STORE_FILE)
    except FileNotFoundError:
        return []
    return [FORMAT, status.st_ino, status.st_size, status.st_mtime_ns]


def load_brief(folder: Path, version: Version | None, trimmed_for: str = "") -> Brief | None:
    """None if the file is missing, damaged or made from another version of the store.

    A version of None takes any. `trimmed_for` is the checksum of the text that an agent loads.
    """
    try:
        saved = state.load_plain(_path(folder, trimmed_for))
        return Brief(**saved["brief"]) if version in (None, saved["version"]) else None
    except (LookupError, TypeError):
        return None


def save_brief(folder: Path, version: Version, brief: Brief, trimmed_for: str = "") -> None:
    trimmed = list(folder.glob(_path(folder, "*").name))
    if not trimmed_for or len(trimmed) >= MAX_TRIMMED:
        for path in trimmed:
            path.unlink(missing_ok=True)
    contents = {"version": version, "brief": vars(brief)} if version else None
    _save(_path(folder, trimmed_for), contents)


def load_stale(folder: Path) -> set[str]:
    """Kept apart from the briefs, because a global entry can be stale in one project alone."""
    try:
        return set(state.load_plain(folder / STALE_FILE))
    except TypeError:
        return set()


def save_stale(folder: Path, ids: set[str]) -> None:
    if ids != load_stale(folder):
        _save(folder / STALE_FILE, sorted(ids))


def _path(folder: Path, trimmed_for: str) -> Path:
    return folder / (f"context-{trimmed_for}.json" if trimmed_for else BRIEF_FILE)


def _save(path: Path, contents: object) -> None:
    if contents:
        state.save_plain(path, contents)
    else:
        path.unlink(missing_ok=True)
