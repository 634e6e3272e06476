"""What a git project holds and has lost. Only a removal on record counts, never an absence."""

import os
import re
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cached_property

from memcurator.health.codebase.citations import Kind
from memcurator.health.codebase.definitions import PROSE, is_manifest, runnable_in
from memcurator.health.codebase.history import History, Moment, Removed
from memcurator.health.codebase.losses import Departures, Loss, Paths

_GREP = ("grep", "-a", "-h", "-o", "-w", "-E", "--no-line-number", "--no-column", "-f", "-")


class Repository:
    """It looks back as far as the moments at which the rules were `written`."""

    def __init__(self, history: History, written: Collection[Moment]) -> None:
        self._history, self._written, self.root = history, written, history.root

    def lost(self, kind: Kind, names: set[str]) -> dict[str, Loss]:
        find = {"path": self._paths, "symbol": self._symbols, "script": self._scripts}[kind]
        return find(names) if names and (self.files or not self._history.troubles) else {}

    def listed(self, *options: str) -> list[str]:
        return self._history.ask("ls-files", "-z", *options).split("\0")[:-1]

    @cached_property
    def untracked(self) -> list[str]:
        return self.listed("--others", "--exclude-standard")

    @cached_property
    def files(self) -> set[str]:
        """Tracked ones, checked out or not, those of submodules, and new ones."""
        tracked = {row[2:] for row in self._tagged}.difference(self._removals[0][1].files)
        return tracked.union(self.untracked)

    @cached_property
    def is_whole(self) -> bool:
        """As against a sparse checkout, or one that lacks a submodule."""
        skipped = (row[2:] for row in self._tagged if row[0] == "S")
        expected = (*skipped, *(f"{folder}.git" for folder in self._submodules))
        return all((self.root / name).exists() for name in expected)

    @cached_property
    def paths(self) -> Paths:
        return Paths(sorted(self.files))

    @cached_property
    def departures(self) -> Departures:
        return Departures(self._removals, self.files, self.paths)

    @cached_property
    def scripts(self) -> set[str]:
        found: set[str] = set()
        for name in filter(is_manifest, self.files):
            with suppress(OSError):
                found |= runnable_in(name, (self.root / name).read_bytes())
        return found

    def unused(self, names: set[str]) -> set[str]:
        """Those that only prose has, if anything does. A file of any size or kind may use one."""
        names = self._not_found(names, "--recurse-submodules")
        if not self.is_whole:  # the index has what a sparse checkout leaves out
            names = self._not_found(names, "--cached")
        if self.untracked:
            names = self._not_found(names, "--untracked", "--no-recurse-submodules")
        return names

    def ignored(self, paths: Iterable[str]) -> set[str]:
        """A build product, say, which a fresh clone lacks."""
        inside = (path for path in paths if not self.is_in_submodule(path))
        asked = "\0".join(f"./{path}{end}" for path in inside for end in ("", "/"))
        listing = asked and self._history.ask(
            "check-ignore", "-z", "--stdin", "--no-index", feed=asked
        )
        return {path[2:].rstrip("/") for path in listing.split("\0")}

    def is_in_submodule(self, path: str) -> bool:
        return f"{path}/".startswith(self._submodules)

    @cached_property
    def _tagged(self) -> list[str]:
        return self.listed("-t", "--recurse-submodules")

    @cached_property
    def _submodules(self) -> tuple[str, ...]:
        rows = self.listed("--stage")
        return tuple(row.partition("\t")[2] + "/" for row in rows if row.startswith("160000"))

    @cached_property
    def _removals(self) -> list[tuple[Moment, Removed]]:
        return list(self._history.removals(self._written))

    def _not_found(self, names: set[str], *where: str) -> set[str]:
        """None, if git cannot say. UTF-16 has a zero between two letters."""
        troubles = len(self._history.troubles)
        pattern = "|".join("[[:cntrl:]]?".join(map(re.escape, name)) for name in names)
        grep = (*_GREP, *where, "--", *(f":(exclude)*{suffix}" for suffix in PROSE))
        found = pattern and self._history.ask(*grep, feed=pattern).replace("\0", "")
        return set() if self._history.troubles[troubles:] else names.difference(found.split("\n"))

    def _paths(self, names: set[str]) -> dict[str, Loss]:
        missing = (name for name in names if not self.paths.ending_in(name))
        lost = {name: found for name in missing if (found := self.departures.latest(name))}
        ignored = self.ignored(path for path, _ in lost.values())
        return {
            name: loss
            for name, (path, loss) in lost.items()
            if path not in ignored
            and not self.is_in_submodule(path)
            and not os.path.isfile(self.root / name)
            and f"npm {name}" not in self.scripts  # chart.js is a package now, no longer a file
        }

    def _symbols(self, names: set[str]) -> dict[str, Loss]:
        lost = self._last_removed(names, lambda removed: removed.symbols)
        return {name: lost[name] for name in self.unused(set(lost))}

    def _scripts(self, names: set[str]) -> dict[str, Loss]:
        if not all((self.root / name).exists() for name in filter(is_manifest, self.files)):
            return {}  # a sparse checkout
        patterns = [script.replace("%", "*") for script in self.scripts if "%" in script]
        matched = {name for name in names for it in patterns if fnmatchcase(name, it)}
        return self._last_removed(names - self.scripts - matched, lambda removed: removed.scripts)

    def _last_removed(
        self, names: set[str], files_of: Callable[[Removed], dict[str, str]]
    ) -> dict[str, Loss]:
        last: dict[str, tuple[Moment, str]] = {}
        for when, removed in self._removals:
            for name in names.intersection(files := files_of(removed)):
                last.setdefault(name, (when, files[name]))
        return {
            name: Loss(it) for name, (it, file) in last.items() if not self.is_in_submodule(file)
        }
