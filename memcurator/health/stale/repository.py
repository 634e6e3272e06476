"""What a git project has lost. Only a removal on record counts, never a mere absence."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from memcurator.health.stale.git import UNMERGED, Commit, Git
from memcurator.health.stale.losses import Loss, Paths, defined_by, is_foreign


class Repository:
    def __init__(self, root: Path, git: Git) -> None:
        self._root = root
        self._git = git

    def lost_paths(self, names: set[str]) -> dict[str, Loss]:
        files = self._git.files() if names else None
        if files is None:
            return {}
        uncommitted = self._git.uncommitted_removals()
        present = set(files).difference(old for old, _ in uncommitted.files())
        paths = Paths(present)
        missing = [name for name in names if not paths.ending_in(name)]
        if not missing:
            return {}
        removals = _Removals([uncommitted, *self._git.removals()], present, paths)
        lost = {name: found for name in missing if (found := removals.latest(name))}
        if not lost:
            return {}
        ignored = self._git.ignored([path + end for path, _ in lost.values() for end in ("", "/")])
        dependencies = self._package_json()
        revived = _Additions(self._git.unmerged_additions())
        return {
            name: loss
            for name, (path, loss) in lost.items()
            if not {path, f"{path}/"} & ignored  # a build product, say, that a fresh clone lacks
            and not os.path.isfile(self._root / name)
            and f'"{name}"' not in dependencies  # chart.js is a package now, no longer a file
            and not (loss.at and revived.latest(name) >= loss.at)
        }

    def lost_symbols(self, names: set[str]) -> dict[str, Loss]:
        if not names:
            return {}
        lost: dict[str, Loss] = {}
        unseen = set(names)
        for commit in (self._git.uncommitted_patch(), *self._git.patches("HEAD")):
            removed, added = (_definitions(commit, sign) & unseen for sign in "-+")
            lost |= dict.fromkeys(removed - added, Loss(commit.at, commit.id))
            unseen -= removed | added
        for name in self._git.words_in_code(set(lost)) if lost else ():
            del lost[name]
        for commit in self._git.patches(*UNMERGED) if lost else ():
            for name in _definitions(commit, "+") & lost.keys():
                if "" < lost[name].at <= commit.at:
                    del lost[name]
        return lost

    def _package_json(self) -> str:
        """From its first list of dependencies on."""
        try:
            return (self._root / "package.json").read_text("utf-8").partition('ependencies"')[2]
        except (OSError, ValueError):
            return ""


def _definitions(commit: Commit, sign: str) -> set[str]:
    lines = commit.changes.split("\n")
    return {defined_by(line[1:]) for line in lines if line.startswith(sign)}


class _Removals:
    """Each file and folder that left the project: when it last did, and where it is now."""

    def __init__(self, commits: Sequence[Commit], present: set[str], paths: Paths) -> None:
        self._present, self._present_paths = present, paths
        self._files: dict[str, Loss] = {}
        self._folders: defaultdict[str, list[str]] = defaultdict(list)
        for commit in commits:
            for old, new in commit.files():
                if old not in self._files and not is_foreign(old):
                    self._files[old] = Loss(commit.at, commit.id, self._whereabouts(new))
                    for folder in _folders_of(old):
                        self._folders[folder].append(old)
        self._paths = Paths(self._files)

    def latest(self, cited: str) -> tuple[str, Loss] | None:
        path = next(iter(self._paths.ending_in(cited)), "")
        if not path:
            return None
        if path not in self._files:
            return path, self._of_folder(path)
        loss = self._files[path]
        if not loss.commit and not loss.moved_to:
            # Git sees a move only once both ends are staged.
            loss = loss._replace(moved_to=self._present_paths.only_namesake(path))
        return path, loss

    def _whereabouts(self, path: str) -> str:
        """Commits come newest first, so any later move of this path is already known."""
        if path in self._present:
            return path
        return self._files[path].moved_to if path in self._files else ""

    def _of_folder(self, folder: str) -> Loss:
        """A folder has moved if the files that left it last all went to one place."""
        files = self._folders[folder]
        last = self._files[files[0]]
        targets = set()
        for file in files:
            loss, inside = self._files[file], file.removeprefix(folder)
            if loss.commit == last.commit and loss.moved_to.endswith(inside):
                targets.add(loss.moved_to.removesuffix(inside))
        return last._replace(moved_to=targets.pop() if len(targets) == 1 else "")


class _Additions:
    """When files were added on branches that are not merged yet."""

    def __init__(self, commits: Sequence[Commit]) -> None:
        self._added: dict[str, str] = {}
        for commit in commits:
            for _, file in commit.files():
                for path in (file, *_folders_of(file)):
                    self._added.setdefault(path, commit.at)
        self._paths = Paths(self._added)

    def latest(self, cited: str) -> str:
        return max((self._added[path] for path in self._paths.ending_in(cited)), default="")


def _folders_of(path: str) -> Iterable[str]:
    while path := path.rpartition("/")[0]:
        yield path
