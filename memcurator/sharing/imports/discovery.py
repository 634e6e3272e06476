"""Where agents keep their instructions and their memories of a project."""

import os
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from memcurator.sharing.exports import serena
from memcurator.sharing.exports.target import peek

MAX_FOLDERS = 3000
MAX_DEPTH = 6
SUFFIXES = (".md", ".mdc", ".markdown")

# Read wherever they lie, for the folder that holds them.
INSTRUCTION_NAMES = frozenset(
    ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "AGENTS.override.md", "GEMINI.md", ".cursorrules")
)
_AGENT_FOLDERS = {
    ".claude": ("CLAUDE.md", "rules/**/*.md", "memory/**/*.md"),
    ".cursor": ("rules/**/*.mdc",),
    ".gemini": ("GEMINI.md",),
    ".github": ("copilot-instructions.md", "instructions/**/*.instructions.md"),
    ".serena": ("memories/**/*.md",),
}
_OTHER_PEOPLES = {"node_modules", "vendor", "third_party", "site-packages", "venv", "fixtures"}
_BUILT = {"build", "dist", "target", "__pycache__"}
_DECISIONS = re.compile(r"adrs?|(?:architecture[-_])?decisions?(?:[-_](?:records|log))?", re.I)
_SERENAS_OWN = "memory_maintenance.md"
_LONGEST_PROJECT_NAME = 200


def instruction_files(root: Path, *, decisions: bool = False) -> list[Path]:
    """A project's own files for agents, the shallowest first; if asked, its decision records."""
    found = []
    for folder, names in _walk(root):
        found += [folder / name for name in names if name in INSTRUCTION_NAMES]
        for name in sorted(_AGENT_FOLDERS.keys() & names):
            for pattern in _AGENT_FOLDERS[name]:
                found += sorted((folder / name).glob(pattern))
        if decisions:
            within = folder != root and _DECISIONS.fullmatch(folder.name)
            records = (name for name in names if within or _DECISIONS.fullmatch(Path(name).stem))
            found += [folder / name for name in records if name.endswith(SUFFIXES)]
    memories = serena.destination(root)
    ignored = serena.patterns(root, serena.IGNORED)
    return [
        path
        for path in _once([*found, *memories.files()])
        if not memories.holds(path)
        or not any(pattern.fullmatch(memories.name_of(path)) for pattern in ignored)
    ]


def files_in(folder: Path) -> list[Path]:
    """What `import FOLDER` reads: a project's files for agents, or else all of its Markdown."""
    for_agents = any(part in _AGENT_FOLDERS for part in folder.parts[-3:])
    if folder.name in _AGENT_FOLDERS:
        patterns = _AGENT_FOLDERS[folder.name]
        return _once([path for pattern in patterns for path in sorted(folder.glob(pattern))])
    if not for_agents and ((found := instruction_files(folder)) or (folder / ".git").exists()):
        return found
    paths = (inner / name for inner, names in _walk(folder) for name in names)
    return _once([path for path in paths if path.suffix.lower() in SUFFIXES])


def auto_memory(repository: Path) -> list[Path]:
    """Claude Code's notes on a repository, which all of its worktrees share."""
    claude = Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser()
    name = os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME") or re.sub(
        r"[^A-Za-z0-9]", "-", str(repository)
    )
    folders = [claude / "projects" / name / "memory"]
    if len(name) > _LONGEST_PROJECT_NAME:  # it is cut, and ends in a hash that is not documented
        folders = list(claude.glob(f"projects/{name[:_LONGEST_PROJECT_NAME]}*/memory"))
        folders = folders if len(folders) == 1 else []
    for settings in (claude / "settings.json", repository / ".claude" / "settings.local.json"):
        with suppress(msgspec.DecodeError, KeyError, TypeError):
            moved = msgspec.json.decode(peek(settings))["autoMemoryDirectory"]
            folders = [repository / Path(moved).expanduser()]
    return _once([path for folder in folders for path in sorted(folder.glob("*.md"))])


def _walk(root: Path) -> Iterator[tuple[Path, list[str]]]:
    """Breadth first and bounded, so that a huge tree costs little. Other checkouts are left out."""
    waiting = deque([(root, 0)])
    for _ in range(MAX_FOLDERS):
        if not waiting:
            return
        folder, depth = waiting.popleft()
        with suppress(OSError), os.scandir(folder) as listing:
            children = {child.name: child.is_dir(follow_symlinks=False) for child in listing}
            if depth and ".git" in children:
                continue
            names = sorted(children)
            yield folder, names
            inner = (name for name in names if children[name] and not name.startswith("."))
            wanted = (name for name in inner if name not in _OTHER_PEOPLES and name not in _BUILT)
            waiting += [(folder / name, depth + 1) for name in wanted if depth < MAX_DEPTH]


def _once(paths: list[Path]) -> list[Path]:
    """Files, each under one name however many links lead to it."""
    found: dict[str, Path] = {}
    for path in sorted(paths, key=os.path.islink):
        if os.path.isfile(path) and path.name != _SERENAS_OWN:
            found.setdefault(os.path.realpath(path), path)
    return list(found.values())
