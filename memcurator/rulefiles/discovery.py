"""Where agents keep their instructions and their memories of a project."""

import os
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from memcurator.rulefiles import serena
from memcurator.rulefiles.loading import auto_memory_folder

MAX_FOLDERS = 3000
MAX_DEPTH = 6
SUFFIXES = (".md", ".mdc", ".markdown")
DISMISSED = ".memcurator-dismissed"  # the findings that a team has dismissed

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


def takes_rules(path: Path) -> bool:
    """Whether rules may be added to it. A Makefile takes none, though an agent may import it."""
    return path.suffix.lower() in SUFFIXES or bool(re.fullmatch(r"\.\w*rules", path.name))


def instruction_files(root: Path, *, decisions: bool = False) -> list[Path]:
    """A project's own files for agents, the shallowest first; if asked, its decision records."""
    found: list[Path] = []
    for folder, names in _walk(root):
        found += _for_agents(folder, names)
        if decisions:
            within = folder != root and _DECISIONS.fullmatch(folder.name)
            records = (name for name in names if within or _DECISIONS.fullmatch(Path(name).stem))
            found += [folder / name for name in records if name.endswith(SUFFIXES)]
    memories = serena.folder(root) / "memories"
    ignored = serena.patterns(root, serena.IGNORED)
    return [
        path
        for path in _once([*found, *sorted(memories.rglob("*.md"))])
        if memories not in path.parents
        or not any(
            it.fullmatch(path.relative_to(memories).with_suffix("").as_posix()) for it in ignored
        )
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
    return _once(sorted(auto_memory_folder(repository).glob("*.md")))


def agent_files(root: Path) -> list[Path]:
    """The project's files for the agents themselves, without the memories of their tools."""
    found = (path for folder, names in _walk(root) for path in _for_agents(folder, names))
    return _once([path for path in found if ".serena" not in path.parts])


def rule_folders(root: Path) -> list[Path]:
    """The folders, from the root down, that hold something for an agent."""
    telling = INSTRUCTION_NAMES | _AGENT_FOLDERS.keys()
    return sorted(folder for folder, names in _walk(root) if not telling.isdisjoint(names))


def _for_agents(folder: Path, names: list[str]) -> Iterator[Path]:
    yield from (folder / name for name in names if name in INSTRUCTION_NAMES)
    for name in sorted(_AGENT_FOLDERS.keys() & names):
        for pattern in _AGENT_FOLDERS[name]:
            yield from sorted((folder / name).glob(pattern))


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
