"""What git knows of a destination. It tells a teammate's change from a switch of branch."""

import subprocess
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from memcurator.checkout import Checkout
from memcurator.delivery.sync import block
from memcurator.delivery.sync.destination import Destination
from memcurator.delivery.sync.line import ABSENT, Line
from memcurator.errors import MemcuratorError
from memcurator.files import decode

MAX_COMMITS = 300
TIMEOUT_SECONDS = 30

Blob = tuple[str, Path]  # an object name, and the file that it was


class Lineage:
    """Git is asked only when an answer is needed. Without it, every answer is empty."""

    def __init__(self, destination: Destination) -> None:
        self._destination = destination
        self._checkout = Checkout(destination.path)
        self._parsed: dict[Blob, list[Line] | None] = {}

    @cached_property
    def head(self) -> str:
        return self._git("rev-parse", "--verify", "--quiet", "HEAD").decode().strip()

    def versions_at(self, commit: str) -> dict[str, str] | None:
        """Each entry's version in a commit; None if that has no managed file."""
        rows = self._listing("ls-tree", "-r", commit) if commit else []
        blobs = [(fields[2], path) for fields, path in rows]
        self._load(blobs)
        managed = any(self._parsed[blob] is not None for blob in blobs)
        return self._versions(blobs) if managed else None

    def arrivals(self, since: str = "") -> set[tuple[str, str]]:
        """Each id and version that a commit of this branch brought, a removal included."""
        if not self.head:
            return set()
        # A commit that has been rewritten and collected since limits nothing.
        commits = ["--ignore-missing", self.head, *([f"^{since}"] if since else [])]
        options = ["--raw", "--no-abbrev", "--no-renames", "-m", "--root", "--format=%x00commit"]
        log = self._git("log", "-z", f"-{MAX_COMMITS}", *options, *commits, "--", self._scope)
        steps = [self._step(text) for text in log.split(b"\0commit\0")]
        self._load(blob for old, new in steps for blob in old + new)
        found = set()
        for old, new in steps:
            before, after = self._versions(old), self._versions(new)
            found |= after.items() - before.items()
            found |= {(entry_id, ABSENT) for entry_id in before.keys() - after.keys()}
        return found

    @cached_property
    def unmerged(self) -> dict[Path, dict[str, list[Line]]]:
        """During a merge, the lines of each stage of each file in conflict. Stage 1 is the base."""
        rows = self._listing("ls-files", "--unmerged")
        self._load((fields[1], path) for fields, path in rows)
        stages: dict[Path, dict[str, list[Line]]] = {}
        for (_, name, stage), path in rows:
            stages.setdefault(path, {})[stage] = self._parsed[name, path] or []
        return stages

    @property
    def _scope(self) -> str:
        return self._destination.path.relative_to(self._checkout.root).as_posix()

    def _step(self, text: bytes) -> tuple[list[Blob], list[Blob]]:
        """The blobs before and after one commit."""
        parts = text.strip(b"\0\n").decode(errors="surrogateescape").split("\0")
        rows = [
            (fields.split(), self._checkout.root / name)
            for fields, name in zip(parts[::2], parts[1::2], strict=False)
            if fields.startswith(":")
        ]
        return [(row[2], path) for row, path in rows], [(row[3], path) for row, path in rows]

    def _listing(self, command: str, *arguments: str) -> list[tuple[list[str], Path]]:
        output = self._git(command, "-z", *arguments, "--", self._scope)
        rows = (row.partition("\t") for row in output.decode(errors="surrogateescape").split("\0"))
        return [(fields.split(), self._checkout.root / name) for fields, _, name in rows if name]

    def _versions(self, blobs: list[Blob]) -> dict[str, str]:
        lines = (line for blob in blobs for line in self._parsed[blob] or ())
        return {line.id: line.version for line in lines if line.id}

    def _load(self, blobs: Iterable[Blob]) -> None:
        new = [blob for blob in dict.fromkeys(blobs) if blob not in self._parsed]
        self._parsed |= dict.fromkeys(new)
        new = [blob for blob in new if not self._destination.per_topic or blob[1].suffix == ".md"]
        request = "".join(f"{name}\n" for name, _ in new).encode()
        output, position = self._git("cat-file", "--batch", stdin=request) if new else b"", 0
        for name, path in new if output else ():
            start = output.index(b"\n", position) + 1
            size = output[position:start].split()[-1]
            position = start + int(size) + 1 if size.isdigit() else start
            with suppress(MemcuratorError):  # a file that was once damaged says nothing
                rows = block.split_lines(decode(output[start:position].removesuffix(b"\n"), name))
                self._parsed[name, path] = self._destination.parse(block.side(rows, "ours"), path)

    def _git(self, *arguments: str, stdin: bytes = b"") -> bytes:
        if self._checkout.git_dir is None:
            return b""
        # A repository's settings must not make these reads start another program.
        quiet = ["-c", "core.fsmonitor=false", "-c", "log.showSignature=false"]
        try:
            done = subprocess.run(
                ["git", "--literal-pathspecs", *quiet, "-c", "log.follow=false", *arguments],
                cwd=self._checkout.root,
                input=stdin,
                capture_output=True,
                timeout=TIMEOUT_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired):
            return b""
        return b"" if done.returncode else done.stdout
