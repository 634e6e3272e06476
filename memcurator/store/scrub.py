"""Erase forgotten words from all that we keep outside this project's store and the global one."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from memcurator.errors import Blocked
from memcurator.home import Home
from memcurator.project import Registry
from memcurator.store.erasure import Erasure, erase
from memcurator.store.file import StoreFile
from memcurator.store.store import Store


def scrub(
    store: Store, erasure: Erasure, written_backups: Callable[[Path], list[Path]]
) -> list[str]:
    """Other projects' histories, then exported backups, drafts, caches and logs. Returns notes."""
    home = store.home
    names = {project.id: project.name for project in Registry(home).projects()}
    passed_over = {home.settings_file, home.themes, home.registry}
    notes, exported = [], written_backups(store.folder)
    for file in [store.shared, *map(StoreFile, sorted(home.projects.glob("*/")))]:
        passed_over |= {file.path, file.backups.folder, file.archive.folder}
        if file.folder in (store.folder, home.global_store):
            continue
        if ids := _erase_unless_approved(file, erasure):
            passed_over.add(file.folder)
            notes.append(
                f"Project {names.get(file.folder.name, file.folder.name)} has these words in "
                f"entry {', '.join(ids)}, and was left alone. Run `memcurator forget` there too."
            )
        else:
            exported += written_backups(file.folder)
    for path in (*exported, *_files(home, passed_over)):
        try:
            if path.parent == home.cache / "vectors" or ".sqlite" in path.name:
                path.unlink()  # an embedding or an index gives its text away, and is made again
            else:
                erasure.eraser.file(path)
        except FileNotFoundError:
            continue
        except OSError as error:
            notes.append(f"Could not search or rewrite {path} ({error.strerror}); delete it.")
    return notes


def _erase_unless_approved(file: StoreFile, erasure: Erasure) -> list[str]:
    """What another project approved is its own to forget. Returns the ids of such entries."""
    with file.lock():
        try:
            entries = list(file.snapshot().tables.entries.values())
        except Blocked:
            entries = []  # a damaged store is searched as plain text
        ids = [e.id for e in entries if e.id in erasure.ids or erasure.eraser.mentions(e.text)]
        if not ids:
            erase(file, erasure)
        return ids


def _files(home: Home, passed_over: set[Path]) -> Iterator[Path]:
    def is_ours(folder: Path) -> bool:
        # MEMCURATOR_HOME may name a folder that also holds the user's dot folders and checkouts.
        foreign = folder.name.startswith(".") or os.path.lexists(folder / ".git")
        return not foreign and folder not in passed_over and folder != home.cache

    for root in (home.data, home.cache):
        for parent, folders, names in os.walk(root):
            folders[:] = [name for name in folders if is_ours(Path(parent, name))]
            for path in (Path(parent, name) for name in names):
                # Windows does not let a lock file be read while it is held.
                plain = path.suffix != ".lock" and path.is_file() and not path.is_symlink()
                if plain and path not in passed_over:
                    yield path
