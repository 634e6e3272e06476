"""What Claude Code loads."""

import os
import re
import sys
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from unicodedata import normalize

from memcurator.git import Checkout
from memcurator.known_agents import agent_folder, moved_by
from memcurator.loose_json import Json, json_in
from memcurator.rulefiles.loading.gathering import (
    FENCE,
    HIDDEN,
    ON_DEMAND,
    Gatherer,
    LoadedFile,
    cut,
    hide,
)

MANAGED = {
    "darwin": "/Library/Application Support/ClaudeCode",
    "win32": r"C:\Program Files\ClaudeCode",
}.get(sys.platform, "/etc/claude-code")
FILE_BYTES = 4 * 1024 * 1024
MEMORY_LINES, MEMORY_BYTES = 200, 25_000
FOLDER_NAME = 200
HOPS = 4
MENTION = r"(?<![^\s*])@(?P<name>[\w.~/](?:\\ |[^\s#*])*)(?<![.,;:!?)])"

_OWN_NAMES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
_AGENTS_MD_PLUGIN = ("cc-plugin-agents-md@builtin", "agents-md@builtin")
_COMMENT = rf"(?ms)(?P<code>{FENCE})|^ {{0,3}}<!--(?:(?!<!--).)*?-->[ \t]*"


def load(found: Gatherer) -> None:
    loader, home = _Loader(found), agent_folder("claude-code")
    for path in (Path(MANAGED, "CLAUDE.md"), *found.under(Path(MANAGED, ".claude/rules"), ".md")):
        loader.take(found.add(path), found.folder, "managed")
    for path in (home / "CLAUDE.md", *found.under(home / "rules", ".md")):
        loader.take(found.add(path), found.folder, "user")
    passed_over = loader.why_not_agents_md()
    for folder in (*found.outside_in, *found.below):
        rules = found.under(folder / ".claude/rules", ".md")
        for path in (*found.existing(folder, *_OWN_NAMES[:2]), *rules):
            loader.take(found.add_in(folder, path), folder)
        for path in found.existing(folder, "AGENTS.md", ".claude/AGENTS.md"):
            file = (
                found.add(path, HIDDEN, passed_over) if passed_over else found.add_in(folder, path)
            )
            loader.take(file, folder)
        for path in found.existing(folder, _OWN_NAMES[2]):
            loader.take(found.add_in(folder, path), folder)
    _memory(found)


class _Loader:
    def __init__(self, found: Gatherer) -> None:
        self._found, layers = found, _settings(found.folder)
        self._excluded = [glob for it in layers for glob in it["claudeMdExcludes"].texts]
        options = (
            settings["pluginConfigs"][plugin]["options"]["instructionFiles"].text
            for settings in (layers[0], layers[-1])  # a project has no say in this
            for plugin in _AGENTS_MD_PLUGIN
        )
        self._option = next(filter(None, options), "")

    def why_not_agents_md(self) -> str:
        if self._option == "claude-md":
            return "instructionFiles is claude-md"
        found, own = self._found, agent_folder("claude-code") / "CLAUDE.md"
        present = (path for it in found.outside_in for path in found.existing(it, *_OWN_NAMES))
        hider = next((path for path in present if path != own), None)
        reads_both = self._option == "claude-md-and-agents-md"
        return f"{hider.name} is read instead" if hider and not reads_both else ""

    def take(
        self, file: LoadedFile | None, folder: Path, owner: str = "project", hops: int = HOPS
    ) -> None:
        """Treat a file that was just added, and add what it imports."""
        found = self._found
        if file is None:
            return
        if why := self._why_hidden(file, owner):
            hide(file, why)
            return
        unscoped, fields = (file.state, file.note, file.scope), file.take_front_matter()
        if "rules" in file.path.parts and not file.importer:
            file.limit_to(folder, fields.get("paths", ()))
        if "<!--" in file.text:
            file.text = "\n".join(line for _, line in _uncommented_lines(file.text))
        for named in found.imports(file, MENTION) if hops else ():
            if owner == "project" and found.folder not in named.parents and not _may_leave(found):
                found.add(named, HIDDEN, "imported from outside this folder, and not yet approved")
            # What a path-scoped rule imports is loaded at the start all the same.
            elif imported := found.add(named, *unscoped[:2]):
                imported.importer, imported.scope = file, unscoped[2]
                self.take(imported, folder, owner, hops - 1)

    def _why_hidden(self, file: LoadedFile, owner: str) -> str:
        if owner != "managed" and self._option == "managed-only":
            return "instructionFiles is managed-only"
        path = file.path.as_posix()
        if owner != "managed" and any(fnmatchcase(path, glob) for glob in self._excluded):
            return "listed in claudeMdExcludes"
        return "larger than 4 MiB" if len(file.text.encode(errors="replace")) > FILE_BYTES else ""


def _settings(folder: Path) -> list[Json]:
    """The managed, local, project's and user's, of which the earlier overrules the later."""
    paths = (
        Path(MANAGED, "managed-settings.json"),
        *(folder / ".claude" / name for name in ("settings.local.json", "settings.json")),
        agent_folder("claude-code") / "settings.json",
    )
    return list(map(json_in, paths))


def _setting(folder: Path, name: str) -> object:
    return next((settings[name].value for settings in _settings(folder) if name in settings), None)


def _may_leave(found: Gatherer) -> bool:
    state = json_in((moved_by("CLAUDE_CONFIG_DIR") or Path.home()) / ".claude.json")
    project = state["projects"][Path(Checkout(found.root).place).as_posix()]
    return project["hasClaudeMdExternalIncludesApproved"].value is True


def _memory(found: Gatherer) -> None:
    folder = auto_memory_folder(found.root)
    if not (notes := found.under(folder, ".md")):
        return
    switched_off = os.environ.get("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "").lower() in ("1", "true")
    if switched_off or _setting(found.root, "autoMemoryEnabled") is False:
        found.add(folder / "MEMORY.md", HIDDEN, "auto memory is switched off")
        return
    if index := found.add(folder / "MEMORY.md"):
        kept: list[str] = []
        size = -1
        for number, line in _uncommented_lines(index.text.rstrip()):
            size += len(line.encode(errors="replace")) + 1
            if len(kept) == MEMORY_LINES or size > MEMORY_BYTES:
                by_size = size > MEMORY_BYTES
                limit = f"{MEMORY_BYTES:,} bytes" if by_size else f"{len(kept)} lines"
                cut(index, "".join(kept), number, limit)
                break
            kept.append(line + "\n")
        else:
            index.text = "".join(kept)
    for path in notes:
        found.add(path, ON_DEMAND, "when it opens this note")


def _uncommented_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each line that is not part of a comment on lines of its own, with its number."""

    def marked(found: re.Match[str]) -> str:
        return found[0] if found["code"] else "\0\n" * found[0].count("\n") + "\0"

    lines = (re.sub(_COMMENT, marked, text) if "<!--" in text else text).split("\n")
    return ((at, line.replace("\0", "")) for at, line in enumerate(lines, 1) if line != "\0")


def auto_memory_folder(folder: Path) -> Path:
    """Where Claude Code keeps its notes on a repository. All worktrees share them."""
    checkout = Checkout(folder, past_home=True)
    if isinstance(moved := _setting(checkout.root, "autoMemoryDirectory"), str):
        return checkout.root / os.path.expanduser(moved)
    projects, place = agent_folder("claude-code") / "projects", checkout.place
    name = os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME") or folder_name(place)
    if not place.isascii() and not os.path.isdir(projects / name):
        name = folder_name(normalize("NFC", place))  # macOS has two spellings of one path
        name = name if os.path.isdir(projects / name) else folder_name(place)
    return projects / name / "memory"


def folder_name(path: str) -> str:
    """Claude Code works on UTF-16 units, and ends a name that it cuts with Java's string hash."""
    units = memoryview(path.encode("utf-16", "replace")).cast("H")[1:]  # past the byte order mark
    name = "".join(chr(unit) if unit < 128 and chr(unit).isalnum() else "-" for unit in units)
    if len(name) <= FOLDER_NAME:
        return name
    number = 0
    for unit in units:
        number = (number * 31 + unit) % 2**32
    number, digits = min(number, 2**32 - number), ""
    while number:
        number, digit = divmod(number, 36)
        digits = "0123456789abcdefghijklmnopqrstuvwxyz"[digit] + digits
    return f"{name[:FOLDER_NAME]}-{digits or 0}"
