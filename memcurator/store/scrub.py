"""Erase forgotten words from all that we keep outside this project's store and the global one."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from memcurator.errors import Blocked
from memcurator.files import locked
from memcurator.project import Registry
from memcurator.store.erasure import Erasure
from memcurator.store.file import StoreFile
from memcurator.store.store import Store
from memcurator.store.undo_copies import UndoCopies

_PROJECT = "[0-9a-f]" * 12
# MEMCURATOR_HOME may name a folder that also holds the user's own files, so ours go by name.
_IN_DATA = re.compile(
    r"inbox\.(json|damaged)|drafts/[0-9a-f]{16}\.(json|damaged)|logs/memcurator(\.old)?\.log"
    r"|agents/given/[0-9a-f]+-[a-z-]*\.told|global/(?!store\.)[\w.-]+\.(jsonl?|log|damaged|sqlite.*)"
)
_IN_CACHE = re.compile(r"recall-[\w.+]+\.sqlite.*|vectors/all-MiniLM-L6-v2\.txt")
_TEMPORARY = re.compile(r"(?:^|(?<=/))\.([^/]+)\.[0-9a-f]{8}\.tmp$")  # that a kill left


def scrub(
    store: Store, erasure: Erasure, written_backups: Callable[[Path], list[Path]]
) -> list[str]:
    """Other projects' histories, then exported backups and all observations. Returns notes."""
    home = store.home
    names = {project.id: project.name for project in Registry(home).projects()}
    notes, paths = [], [*_named(home.data, _IN_DATA), *_named(home.cache, _IN_CACHE)]
    for file in map(StoreFile, sorted(home.projects.glob(f"{_PROJECT}/"))):
        if file.folder != store.folder and (ids := _erase_unless_approved(file, erasure)):
            notes.append(
                f"Project {names.get(file.folder.name, file.folder.name)} has these words in "
                f"entry {', '.join(ids)}, and was left alone. Run `memcurator forget` there too."
            )
            continue
        UndoCopies(file.folder).erase(erasure.eraser)
        paths += [*written_backups(file.folder), *_beside(file)]
    for folder in home.cache.glob(f"*/{_PROJECT}/"):
        paths += _within(folder) if folder.name in names else ()
    for path in paths:
        try:
            if home.cache in path.parents or ".sqlite" in path.name:
                path.unlink()  # an index or a model's answer gives its text away, and is made again
            else:
                erasure.eraser.file(path)
        except FileNotFoundError:
            continue
        except OSError as error:
            notes.append(f"Could not search or rewrite {path} ({error.strerror}); delete it.")
    return notes


def _erase_unless_approved(file: StoreFile, erasure: Erasure) -> list[str]:
    """What another project approved is its own to forget. Returns the ids of such entries."""
    with locked(file.path):
        try:
            entries = list(file.snapshot().tables.entries.values())
        except Blocked:
            entries = []  # a damaged store is searched as plain text
        ids = [e.id for e in entries if e.id in erasure.ids or erasure.eraser.mentions(e.text)]
        if not ids:
            erasure.apply_to(file)
        return ids


def _named(root: Path, ours: re.Pattern[str]) -> Iterator[Path]:
    for path in filter(_is_plain, (*root.glob("*"), *root.glob("*/*"), *root.glob("agents/*/*"))):
        if ours.fullmatch(_TEMPORARY.sub(r"\1", path.relative_to(root).as_posix())):
            yield path


def _beside(file: StoreFile) -> Iterator[Path]:
    """Whatever a feature keeps in a project's folder, so that a new one is reached too."""
    erased_apart = {file.path, file.backup_folder, file.archive_folder}
    return (path for path in _within(file.folder) if erased_apart.isdisjoint((path, path.parent)))


def _within(folder: Path) -> Iterator[Path]:
    return filter(_is_plain, folder.rglob("*"))


def _is_plain(path: Path) -> bool:
    # Windows does not let a lock file be read while it is held.
    return path.suffix != ".lock" and os.path.isfile(path) and not path.is_symlink()
