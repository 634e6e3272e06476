"""What each commit took out of the project, and whether a rule was written before that."""

import re
import subprocess
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from memcurator import git, state
from memcurator.errors import Blocked
from memcurator.health.codebase.definitions import (
    FOREIGN_FOLDERS,
    MAX_FILE_BYTES,
    PROSE,
    defined_by,
    is_manifest,
    scripts_in,
)
from memcurator.model.progress import Progress
from memcurator.text import fingerprint

_CODE = (
    *(f":(exclude)*{suffix}" for suffix in (*PROSE, ".json", ".lock", ".svg", ".map")),
    *(f":(exclude,glob)**/{folder}/**" for folder in FOREIGN_FOLDERS),
)
COMMITS_A_STEP = 200

_SETTINGS = ("-c", f"core.bigFileThreshold={MAX_FILE_BYTES}", "-c", "core.quotePath=false")
_SECONDS = 600
_LOG = ("log", "--no-walk", "--stdin", "--format=%n%H")
_NAMES = ("-z", "--name-status", "-M", "--diff-filter=DMR")
_PATCHES = ("-U0", "-M", "--diff-filter=DMR", "--no-ext-diff", "--no-textconv", "--src-prefix=a/")
# Every line of a patch starts with a sign, so no file's content can pass for a commit.
_COMMIT = re.compile(r"\n([0-9a-f]{40,64})[\0\n]")
_FILE_CHANGE = re.compile(r"R\d+\0([^\0]+)\0([^\0]+)\0|([DM])\0([^\0]+)\0")
_REMOVED_LINE = re.compile(r"^--- a/(.+?)\t?$|^-(.+)", re.MULTILINE)
_BLAMED = re.compile(r"^([0-9a-f]{40,64}) \d+ \d+.*\n(?:.*\n){2}author-time (-?\d+)", re.MULTILINE)


class Moment(NamedTuple):
    """A point in the project's life. Where the commit is unknown here, the time places it."""

    at: float
    commit: str = ""


UNCOMMITTED = Moment(float("inf"))


class Removed(Struct, frozen=True, array_like=True):
    """What one commit took away. It, or a later one, may have put a name back elsewhere."""

    files: dict[str, str]  # and where each went, if it was moved
    symbols: dict[str, str]  # and the file that defined each
    scripts: dict[str, str]


class _Learned(Struct):
    removed: dict[str, Removed] = {}  # by commit
    blamed: dict[str, tuple[str, list[Moment]]] = {}  # by file: which version, and its lines


class History:
    """A commit is read once, and kept in `cache`."""

    def __init__(self, root: Path, cache: Path, progress: Progress | None = None) -> None:
        self.root, self._progress = root, progress
        self._path = cache / "history" / f"{fingerprint(str(root))}.json"
        self._is_saved = True
        self.troubles: list[str] = []  # why some answers were incomplete

    def ask(self, *arguments: str, feed: str = "") -> str:
        """What git prints. What came before a failure still holds."""
        try:
            stdin = feed.encode(errors="replace")
            done = git.run(self.root, *_SETTINGS, *arguments, stdin=stdin, seconds=_SECONDS)
        except (OSError, subprocess.TimeoutExpired) as error:
            self.troubles.append(f"git could not be run: {error}")
            return ""
        complaint = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        # 1 means that nothing matched, and what is not in HEAD has no history to miss.
        if done.returncode not in (0, 1) and "HEAD" not in complaint:
            self.troubles.append(f"git {arguments[0]} failed: {complaint}")
        return done.stdout.decode(errors="replace")

    def knew(self, written: Moment, change: Moment) -> bool:
        """Whether the change was there to see when the rule was written."""
        if written.commit in self._ages and change.commit:
            return self._ages[change.commit] >= self._ages[written.commit]
        return change.at <= written.at

    def commit_at(self, written: Moment) -> str:
        """The one that a rule's writer saw; empty if the rule is older than them all."""
        if written.commit in self._ages:
            return written.commit
        return max((it for it in self._commits if it.at <= written.at), default=UNCOMMITTED).commit

    def blame(self, name: str) -> list[Moment]:
        """When each line of a file was written. One that git lacks is as old as the file."""
        path = self.root / name
        try:
            version, saved = fingerprint(path.read_bytes().decode("latin-1")), path.stat().st_mtime
        except OSError:
            return []
        known, lines = self._learned.blamed.get(name, ("", []))
        if known == version:
            return lines
        blame = ("blame", "--line-porcelain", "--no-textconv", "-w", "-C", "--", name)
        printed = self.ask(*blame) if self.root in path.parents else ""
        lines = [Moment(int(at), commit) for commit, at in _BLAMED.findall(printed)]
        if lines and all(line.commit.strip("0") for line in lines):
            self._learned.blamed[name], self._is_saved = (version, lines), False
        dated = [line if line.commit.strip("0") else Moment(saved) for line in lines]
        return dated or [Moment(saved)]

    def removals(self, written: Collection[Moment]) -> Iterator[tuple[Moment, Removed]]:
        """All that any of these rules can have missed, the newest first."""
        placed = [it for it in written if it.commit in self._ages]
        earliest = [
            *sorted(placed, key=lambda it: self._ages[it.commit])[-1:],
            *sorted(it for it in written if it.commit not in self._ages)[:1],
        ]
        missed = [it for it in self._commits if not all(self.knew(each, it) for each in earliest)]
        known = self._learned.removed
        fresh = self._read([it.commit for it in missed if it.commit not in known])
        yield UNCOMMITTED, self._uncommitted()
        for each in missed:
            if removed := fresh.get(each.commit) or known.get(each.commit):
                yield each, removed

    @cached_property
    def _commits(self) -> list[Moment]:
        """In the order that they reached this branch, the last first."""
        listing = self.ask("log", "--topo-order", "--format=%H %at %ct", "HEAD", "--")
        rows = map(str.split, listing.splitlines())
        # A rebase dates a change anew, though it was there to see before.
        return [Moment(min(map(int, times), default=0), commit) for commit, *times in rows]

    @cached_property
    def _ages(self) -> dict[str, int]:
        return {each.commit: age for age, each in enumerate(self._commits)}

    @cached_property
    def _learned(self) -> _Learned:
        return state.load(self._path, _Learned) or _Learned()

    def _read(self, commits: Sequence[str]) -> dict[str, Removed]:
        found: dict[str, Removed] = {}
        try:
            for done in range(0, len(commits), COMMITS_A_STEP):
                if self._progress and len(commits) > COMMITS_A_STEP:
                    self._progress(done, len(commits))
                troubles = len(self.troubles)
                found |= (step := self._step(commits[done : done + COMMITS_A_STEP]))
                if len(self.troubles) == troubles:
                    self._learned.removed.update(step)
        finally:
            if found or not self._is_saved:
                self._is_saved = True
                with suppress(Blocked):  # as in CI, where the history is then read each time
                    state.save(self._path, self._learned)
        return found

    def _step(self, commits: Sequence[str]) -> dict[str, Removed]:
        def by_commit(*options: str) -> dict[str, str]:
            printed = self.ask(*_LOG, *options, feed="\n".join(commits))
            parts = _COMMIT.split(printed)
            return dict(zip(parts[1::2], parts[2::2], strict=True))

        names, patches = by_commit(*_NAMES), by_commit(*_PATCHES, "--", *_CODE)
        changes = {it: (f"{it}^", names.get(it, ""), patches.get(it, "")) for it in commits}
        return self._removed(changes)

    def _uncommitted(self) -> Removed:
        names = self.ask("diff-index", *_NAMES, "HEAD", "--")
        patch = self.ask("diff-index", *_PATCHES, "HEAD", "--", *_CODE)
        return self._removed({"": ("HEAD", names, patch)})[""]

    def _removed(self, changes: dict[str, tuple[str, str, str]]) -> dict[str, Removed]:
        """For each commit, it takes the one before it, the changed files and the patch."""
        found, manifests = {}, []
        for commit, (before, names, patch) in changes.items():
            found[commit] = removed = Removed({}, dict(_definitions(patch)), {})
            for moved, new, status, other in _FILE_CHANGE.findall(names):
                if status != "M":
                    removed.files[moved or other] = new
                if is_manifest(name := moved or other):
                    manifests.append((removed, name, f"{before}:{name}"))
        texts = git.contents(self.root, [version for _, _, version in manifests])
        for (removed, name, _), text in zip(manifests, texts, strict=False):
            # The last commit to find a script there is the one that took it away, if any did.
            removed.scripts.update(dict.fromkeys(scripts_in(name, text), name))
        return found


def _definitions(patch: str) -> Iterator[tuple[str, str]]:
    file = ""
    for header, line in _REMOVED_LINE.findall(patch):
        file = header or file
        if name := defined_by(line):
            yield name, file
