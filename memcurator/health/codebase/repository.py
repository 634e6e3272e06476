"""What a git project has lost. Only a removal on record counts, never a mere absence."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cached_property

from memcurator.health.codebase.citations import Kind
from memcurator.health.codebase.definitions import is_foreign, is_manifest, scripts_in
from memcurator.health.codebase.history import CODE, History, Moment, Removed
from memcurator.health.codebase.losses import Loss, Paths


class Repository:
    """It looks back as far as the moments at which the rules were `written`."""

    def __init__(self, history: History, written: Collection[Moment]) -> None:
        self._history, self._written, self.root = history, written, history.root

    def lost(self, kind: Kind, names: set[str]) -> dict[str, Loss]:
        find = {"path": self._paths, "symbol": self._symbols, "script": self._scripts}[kind]
        return find(names) if names and (self.files or not self._history.troubles) else {}

    @cached_property
    def files(self) -> set[str]:
        """Tracked ones, checked out or not, those of submodules, and new ones."""
        listings = (["--recurse-submodules"], ["--others", "--exclude-standard"])
        listed = (self._history.ask("ls-files", "-z", *each).split("\0") for each in listings)
        return set().union(*listed).difference([""], self._removals[0][1].files)

    @cached_property
    def paths(self) -> Paths:
        return Paths(sorted(self.files))

    @cached_property
    def departures(self) -> "Departures":
        return Departures(self._removals, self.files, self.paths)

    @cached_property
    def scripts(self) -> set[str]:
        found: set[str] = set()
        for name in filter(is_manifest, self.files):
            with suppress(OSError):
                found |= scripts_in(name, (self.root / name).read_bytes(), or_packages=True)
        return found

    def ignored(self, paths: Iterable[str]) -> set[str]:
        """A build product, say, which a fresh clone lacks."""
        inside = (path for path in paths if not self.is_in_submodule(path))
        asked = "\0".join(f"./{path}{end}" for path in inside for end in ("", "/"))
        listing = self._history.ask("check-ignore", "-z", "--stdin", "--no-index", feed=asked)
        return {path[2:].rstrip("/") for path in listing.split("\0")}

    def is_in_submodule(self, path: str) -> bool:
        return f"{path}/".startswith(self._submodules)

    @cached_property
    def _submodules(self) -> tuple[str, ...]:
        rows = self._history.ask("ls-files", "-z", "--stage").split("\0")
        return tuple(row.partition("\t")[2] + "/" for row in rows if row.startswith("160000"))

    @cached_property
    def _removals(self) -> list[tuple[Moment, Removed]]:
        return list(self._history.removals(self._written))

    def _paths(self, names: set[str]) -> dict[str, Loss]:
        missing = (name for name in names if not self.paths.ending_in(name))
        lost = {name: found for name in missing if (found := self.departures.latest(name))}
        ignored = self.ignored(path for path, _ in lost.values()) if lost else set()
        return {
            name: loss
            for name, (path, loss) in lost.items()
            if path not in ignored
            and not self.is_in_submodule(path)
            and not os.path.isfile(self.root / name)
            and f"npm {name}" not in self.scripts  # chart.js is a package now, no longer a file
        }

    def _symbols(self, names: set[str]) -> dict[str, Loss]:
        lost = self._last_removed(names, ((it, removed.symbols) for it, removed in self._removals))
        for name in self._in_code(set(lost), "--untracked"):
            del lost[name]
        # The index has what a sparse checkout leaves out, but also what was only just deleted.
        committed = {name for name, loss in lost.items() if loss.when.commit}
        for name in self._in_code(committed, "--cached", "--recurse-submodules"):
            del lost[name]
        return lost

    def _in_code(self, names: set[str], *where: str) -> set[str]:
        """All of them, if git cannot say."""
        if not names:
            return names
        troubles = len(self._history.troubles)
        options = (*where, "-I", "-h", "-o", "-w", "-E", "--no-line-number", "--no-column")
        found = self._history.ask("grep", *options, "-f", "-", "--", *CODE, feed="|".join(names))
        return names if self._history.troubles[troubles:] else names.intersection(found.split())

    def _scripts(self, names: set[str]) -> dict[str, Loss]:
        if not all((self.root / name).exists() for name in filter(is_manifest, self.files)):
            return {}  # a sparse checkout
        patterns = [script.replace("%", "*") for script in self.scripts if "%" in script]
        missing = {
            name
            for name in names - self.scripts
            if not any(fnmatchcase(name, it) for it in patterns)
        }
        return self._last_removed(
            missing, ((it, removed.scripts) for it, removed in self._removals)
        )

    def _last_removed(
        self, names: set[str], removals: Iterable[tuple[Moment, dict[str, str]]]
    ) -> dict[str, Loss]:
        last: dict[str, tuple[Moment, str]] = {}
        for when, files in removals:
            for name in names.intersection(files):
                last.setdefault(name, (when, files[name]))
        return {
            name: Loss(it) for name, (it, file) in last.items() if not self.is_in_submodule(file)
        }


class Departures:
    """Each file and folder that left the project: when it last did, and where it is now."""

    def __init__(
        self, removals: Sequence[tuple[Moment, Removed]], present: set[str], paths: Paths
    ) -> None:
        self._present, self._present_paths = present, paths
        self._files: dict[str, Loss] = {}
        self._folders: defaultdict[str, list[str]] = defaultdict(list)
        for when, removed in removals:
            for old, new in removed.files.items():
                if old not in self._files and not is_foreign(old):
                    self._files[old], folder = Loss(when, self._whereabouts(new)), old
                    while folder := folder.rpartition("/")[0]:
                        self._folders[folder].append(old)
        self._paths = Paths(self._files)

    def latest(self, cited: str) -> tuple[str, Loss] | None:
        path = next(iter(self._paths.ending_in(cited)), "")
        if not path:
            return None
        if path not in self._files:
            return path, self._of_folder(path)
        loss = self._files[path]
        if not loss.when.commit and not loss.moved_to:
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
            if loss.when == last.when and loss.moved_to.endswith(inside):
                targets.add(loss.moved_to.removesuffix(inside))
        return last._replace(moved_to=targets.pop() if len(targets) == 1 else "")
