"""What git knows of a destination. It tells a teammate's change from a switch of branch."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache, cached_property
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from memcurator import git
from memcurator.errors import MemcuratorError
from memcurator.files import decode
from memcurator.git import Checkout
from memcurator.redact import redact
from memcurator.sharing.exports import block
from memcurator.sharing.exports.destination import Destination
from memcurator.sharing.exports.line import ABSENT, Line
from memcurator.text import one_line
from memcurator.text_file import split_lines

MAX_COMMITS = 300

Blob = tuple[str, Path]  # an object name, and the file that it was

_APPLIED = ("CHERRY_PICK_HEAD", "REBASE_HEAD", "refs/stash")
_HEADER = "%x00commit%x00%H%n%P%n%aN"
_COMMITTING = re.compile(r"\w+ commit(?: \((?:initial|amend)\))?:")  # as the reflog says it


class Commit(NamedTuple):
    id: str
    author: str


class _Step(NamedTuple):
    commit: Commit
    is_merge: bool
    before: list[Blob]
    after: list[Blob]


class Merge(NamedTuple):
    base: str
    theirs: str
    unmarked: bool  # a file was removed or renamed on one side, which leaves no markers


class GitHistory:
    """Git is asked only when an answer is needed. Without it, every answer is empty."""

    def __init__(self, destination: Destination) -> None:
        self._destination = destination
        self._checkout = Checkout(destination.path)
        self._parsed: dict[Blob, list[Line] | None] = {}
        # Each entry of a comparison asks the same.
        self.lines_at, self.arrivals = cache(self._lines_at), cache(self._arrivals)
        self.committed_here = cache(self._committed_here)

    @cached_property
    def head(self) -> str:
        return self._commit("HEAD")

    def _lines_at(self, commit: str) -> dict[str, Line] | None:
        """A commit's entries by id; None if it has no managed file."""
        blobs = self._tree(commit)
        self._load(blobs)
        managed = any(self._parsed[blob] is not None for blob in blobs)
        return self._lines(blobs) if managed else None

    def _arrivals(self, since: str = "", also: str = "") -> dict[tuple[str, str], Commit]:
        """Each id and version that a commit of this branch brought, a removal included."""
        if not self.head:
            return {}
        # A commit that has been rewritten and collected since limits nothing.
        commits = filter(None, ["--ignore-missing", self.head, also, since and f"^{since}"])
        options = ["--raw", "--no-abbrev", "--no-renames", "-m", "--root", f"--format={_HEADER}"]
        log = self._git("log", "-z", f"-{MAX_COMMITS}", *options, *commits, "--", self._scope)
        steps = [self._step(text) for text in log.split(b"\0commit\0")[1:]]
        self._load(blob for step in steps for blob in step.before + step.after)
        found: dict[tuple[str, str], Commit] = {}
        # The latest counts, though a merge only passes on what another commit made.
        for step in sorted(steps, key=lambda step: step.is_merge)[::-1]:
            before, after = (
                {key: line.version for key, line in self._lines(blobs).items()}
                for blobs in (step.before, step.after)
            )
            gone = {(entry_id, ABSENT) for entry_id in before.keys() - after.keys()}
            found |= dict.fromkeys(after.items() - before.items() | gone, step.commit)
        return found

    def _committed_here(self, start: str) -> dict[str, Line] | None:
        """The entries that were committed from this work tree, straight after HEAD was `start`."""
        log = self._git("reflog", f"-{MAX_COMMITS}", "--format=%H %gs").decode(errors="replace")
        moves = takewhile(lambda move: move.partition(" ")[0] != start, log.splitlines())
        made = list(takewhile(_COMMITTING.match, reversed(list(moves))))
        last = made[-1].partition(" ")[0] if made else start
        return self.lines_at(last) if self._tree(last) != self._tree(start) else None

    @cached_property
    def left_out(self) -> set[Path]:
        """The files that a sparse checkout has not checked out."""
        names = os.fsdecode(self._git("ls-files", "-z", "-t", "--", self._scope)).split("\0")
        paths = (self._checkout.root / name[2:] for name in names if name.startswith("S "))
        return {path for path in paths if not path.exists()}

    @cached_property
    def merge(self) -> Merge | None:
        """The merge, rebase or unstashing that has stopped at a conflict in these files."""
        stages: dict[Path, dict[str, str]] = {}
        for (_, name, stage), path in self._listing("ls-files", "--unmerged"):
            stages.setdefault(path, {})[stage] = name
        if not stages:
            return None
        unmarked = any({"2", "3"} - each.keys() for each in stages.values())
        if theirs := self._commit("MERGE_HEAD"):
            base = self._git("merge-base", self.head, theirs).decode().strip()
            return Merge(base, theirs, unmarked)
        incoming = {each["3"] for each in stages.values() if "3" in each}
        for theirs in filter(None, map(self._commit, _APPLIED)):
            # These names can outlive their use, so the commit must hold what git is merging.
            if not incoming or incoming & {name for name, _ in self._tree(theirs)}:
                return Merge(self._commit(f"{theirs}^"), theirs, unmarked)
        return None

    def _commit(self, name: str) -> str:
        return self._git("rev-parse", "--verify", "--quiet", name).decode().strip()

    def _tree(self, commit: str) -> list[Blob]:
        rows = self._listing("ls-tree", "-r", commit) if commit else []
        return [(fields[2], path) for fields, path in rows]

    @property
    def _scope(self) -> str:
        return self._destination.path.relative_to(self._checkout.root).as_posix()

    def _step(self, text: bytes) -> _Step:
        header, _, changes = text.partition(b"\0")
        commit, parents, author = header.decode(errors="replace").split("\n", 2)
        parts = changes.strip(b"\0\n").decode(errors="surrogateescape").split("\0")
        rows = [
            (fields.split(), self._checkout.root / name)
            for fields, name in zip(parts[::2], parts[1::2], strict=False)
            if fields.startswith(":")
        ]
        before, after = ([(row[at], path) for row, path in rows] for at in (2, 3))
        return _Step(Commit(commit, redact(one_line(author))), " " in parents, before, after)

    def _listing(self, command: str, *arguments: str) -> list[tuple[list[str], Path]]:
        output = self._git(command, "-z", *arguments, "--", self._scope)
        rows = (row.partition("\t") for row in output.decode(errors="surrogateescape").split("\0"))
        return [(fields.split(), self._checkout.root / name) for fields, _, name in rows if name]

    def _lines(self, blobs: list[Blob]) -> dict[str, Line]:
        lines = (line for blob in blobs for line in self._parsed[blob] or ())
        return {line.id: line for line in lines if line.id}

    def _load(self, blobs: Iterable[Blob]) -> None:
        new = [blob for blob in dict.fromkeys(blobs) if blob not in self._parsed]
        self._parsed |= dict.fromkeys(new)
        new = [blob for blob in new if not self._destination.per_topic or blob[1].suffix == ".md"]
        contents = git.contents(self._checkout.root, [name for name, _ in new])
        for (name, path), data in zip(new, contents, strict=False):
            with suppress(MemcuratorError):  # a file that was once damaged says nothing
                rows = split_lines(decode(data, name))
                self._parsed[name, path] = self._destination.parse(block.side(rows, "ours"), path)

    def _git(self, *arguments: str) -> bytes:
        if self._checkout.git_dir is None:
            return b""
        return git.output(self._checkout.root, "--literal-pathspecs", *arguments)
