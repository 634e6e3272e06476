"""Whether exported files hold a teammate's changes, judged cheaply enough for a hook.

`sharing.team` has the exact answer. Whenever it finds nothing waiting, it leaves a checksum of
the exported text here, one for each branch, so that a switch of branch is no news.
"""

import re
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from memcurator import git
from memcurator.state import load_plain, save_plain
from memcurator.store.store import Store

USUAL_EXPORTS = (
    ".serena/memories",
    "docs/memory",
    "AGENTS.md",
    ".claude/rules/memcurator.md",
    "GEMINI.md",
    ".cursor/rules/memcurator.mdc",
    ".github/copilot-instructions.md",
)
GIT_SECONDS = 2

_NOTE = "agreed-exports.json"
_BLOCK = rb"(?s)<!--\s*memcurator:begin.*<!--\s*memcurator:end"
_ENTRY = rb"<!--\s*id:"


def exports_changed(project_folder: Path | None, root: Path) -> bool:
    """Whether an export differs from what was last agreed, or a fresh clone holds one."""
    agreed = (project_folder and load_plain(project_folder / _NOTE)) or {}
    names = dict.fromkeys([*USUAL_EXPORTS, *agreed])
    return any(_changed(root, name, agreed.get(name)) for name in names)


class Agreement:
    """An export, the commit that is checked out and the store, as they are now."""

    def __init__(self, store: Store, root: Path, export: Path) -> None:
        self._path = store.folder / _NOTE
        self._name = export.relative_to(root).as_posix() if export.is_relative_to(root) else ""
        self._notes = load_plain(self._path) or {}
        head = git.output(root, "rev-parse", "HEAD", "--abbrev-ref", "HEAD")
        commit, _, branch = head.strip().partition(b"\n")
        checksums = self._notes.get(self._name, {}).get("checksums", {})
        self._note = {
            "commit": commit.decode(),
            "checksums": checksums | {str(zlib.crc32(branch)): zlib.crc32(_blocks(export))},
            "serials": [file.snapshot().meta.serial for file in store.files.values()],
        }

    @property
    def is_noted(self) -> bool:
        return self._notes.get(self._name) == self._note

    def note(self) -> None:
        """Nothing waits."""
        if self._name and not self.is_noted:
            with suppress(OSError):  # it only spares a reminder or a comparison
                save_plain(self._path, self._notes | {self._name: self._note})


def _changed(root: Path, name: str, agreed: dict[str, Any] | None) -> bool:
    blocks = _blocks(root / name)
    if not blocks or (root / name).is_symlink():  # a link is noted under the name that it leads to
        return False
    if agreed is None:
        return bool(re.search(_ENTRY, blocks))
    is_known = zlib.crc32(blocks) in agreed["checksums"].values()
    return not is_known and _touched_since(agreed["commit"], root, name)


def _blocks(export: Path) -> bytes:
    """The exported text, whatever its encoding and line endings, without the user's own."""
    blocks = []
    for path in sorted(export.rglob("*.md")) if export.is_dir() else [export]:
        with suppress(OSError):
            found = path.is_file() and re.search(_BLOCK, path.read_bytes().translate(None, b"\0\r"))
            blocks.append(found[0] if found else b"")
    return b"".join(blocks)


def _touched_since(commit: str, root: Path, name: str) -> bool:
    """By hand or by a later commit. If neither, this is only an older branch."""
    if not commit:
        return True
    later = ("log", "-1", "--format=%H", "--ignore-missing", "HEAD", f"^{commit}")
    return any(
        git.output(root, "--literal-pathspecs", *question, "--", name, seconds=GIT_SECONDS)
        for question in (later, ("status", "--porcelain", "--ignored"))
    )
