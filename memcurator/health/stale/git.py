"""Ask git what changed. Each question is one process, and all share one time limit."""

import os
import re
import subprocess
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from memcurator import clock, git
from memcurator.health.stale.losses import FOREIGN_FOLDERS, MAX_FILE_BYTES, PROSE_SUFFIXES

UNMERGED = ("--branches", "--remotes", "--not", "HEAD")
PATCH_DEPTH = 500  # commits; reading patches costs far more than reading file names

_CODE = (
    *(f":(exclude)*{suffix}" for suffix in PROSE_SUFFIXES),
    *(f":(exclude,glob)**/{folder}/**" for folder in FOREIGN_FOLDERS),
)
# A patch can hold any bytes, so what parts the commits is something that no file has seen.
_MARK = os.urandom(8).hex()
_LOG = ("log", "--no-merges", "--no-color", f"--format={_MARK} %h %ct")
_HEADER = re.compile(rf"{_MARK} (\w+) (-?\d*)\0?\n?")
_NAMES = ("-z", "--name-status", "-M")
_PATCHES = ("--patch", "--unified=0", "--no-ext-diff", "--no-textconv", "--no-renames")
_FILE_CHANGE = re.compile(r"(?:R\d+\0([^\0]+)\0([^\0]+)|D\0([^\0]+)|A\0([^\0]+))\0")


class Commit(NamedTuple):
    """Both `id` and `at` are empty for the changes that are not committed yet."""

    id: str
    at: str
    changes: str

    def files(self) -> Iterator[tuple[str, str]]:
        """Each path before and after; empty where the file did not exist."""
        for old, new, deleted, added in _FILE_CHANGE.findall(self.changes):
            yield old or deleted, new or added


class Git:
    def __init__(self, root: Path, seconds: float) -> None:
        self._root = root
        self._seconds = seconds
        self.trouble = ""  # why some answer was incomplete

    def files(self) -> list[str] | None:
        """Tracked files and new ones, or None if git cannot say."""
        listing, whole = self._run("ls-files", "-z", "--cached", "--others", "--exclude-standard")
        return listing.split("\0") if whole else None

    def ignored(self, paths: list[str]) -> set[str]:
        listing, _ = self._run("check-ignore", "-z", "--stdin", "--no-index", feed="\0".join(paths))
        return set(listing.split("\0"))

    def words_in_code(self, words: set[str]) -> set[str]:
        """Those that the work tree's code holds; all of them if git cannot say."""
        options = ("--untracked", "-I", "-h", "-o", "-w", "-E", "--no-line-number", "--no-column")
        pattern = "|".join(sorted(words))
        found, whole = self._run("grep", *options, "-f", "-", "--", *_CODE, feed=pattern)
        return words.intersection(found.split()) if whole else words

    def uncommitted_removals(self) -> Commit:
        return Commit("", "", self._run("diff-index", *_NAMES, "--diff-filter=DR", "HEAD", "--")[0])

    def uncommitted_patch(self) -> Commit:
        return Commit("", "", self._run("diff-index", *_PATCHES, "HEAD", "--", *_CODE)[0])

    def removals(self) -> list[Commit]:
        """The commits that deleted or renamed a file, newest first."""
        return self._log(*_NAMES, "--diff-filter=DR", "HEAD", "--")

    def unmerged_additions(self) -> list[Commit]:
        return self._log("-z", "--name-status", "--no-renames", "--diff-filter=A", *UNMERGED, "--")

    def patches(self, *revisions: str) -> list[Commit]:
        depth = f"--max-count={PATCH_DEPTH}"
        return self._log(*_PATCHES, depth, "--diff-filter=AMD", *revisions, "--", *_CODE)

    def _log(self, *arguments: str) -> list[Commit]:
        output, whole = self._run(*_LOG, *arguments)
        parts = _HEADER.split(output)[1:]
        commits = map(_commit, parts[::3], parts[1::3], parts[2::3])
        return list(commits)[: None if whole else -1]

    def _run(self, *arguments: str, feed: str = "") -> tuple[str, bool]:
        """The output, and whether it is all there. What came before a time-out still holds."""
        started = time.monotonic()
        try:
            done = git.run(
                self._root,
                *("-c", f"core.bigFileThreshold={MAX_FILE_BYTES}", *arguments),
                stdin=feed.encode(errors="replace"),
                # Half of what is left, so that one long history cannot starve the other questions.
                seconds=self._seconds / 2,
            )
        except subprocess.TimeoutExpired as error:
            self.trouble = "git took too long, so only recent history was read"
            return (error.stdout or b"").decode(errors="replace"), False
        except OSError as error:
            self.trouble = f"git could not be run: {error.strerror}"
            return "", False
        finally:
            self._seconds -= min(time.monotonic() - started, self._seconds / 2)
        failed = done.returncode not in (0, 1)  # 1 means that nothing matched
        complaint = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        if failed and "HEAD" not in complaint:  # a repository with no commit has lost nothing
            self.trouble = f"git {arguments[0]} failed: {complaint}"
        return done.stdout.decode(errors="replace"), not failed


def _commit(commit_id: str, seconds: str, changes: str) -> Commit:
    return Commit(commit_id, clock.stamp(datetime.fromtimestamp(int(seconds or 0), UTC)), changes)
