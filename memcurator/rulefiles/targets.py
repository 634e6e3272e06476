"""The files that an agent loads only for some paths, which a rule can be moved to."""

import json
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from memcurator.errors import MemcuratorError
from memcurator.model.topics import slug
from memcurator.rulefiles import front_matter
from memcurator.rulefiles.discovery import takes_rules
from memcurator.rulefiles.loading import ON_DEMAND, LoadedFile

# Agents without rules for globs have a file in each folder instead.
_FOLDER_FILES = {"codex": "AGENTS.md", "opencode": "AGENTS.md", "gemini-cli": "GEMINI.md"}


class Target(NamedTuple):
    path: Path
    opening: str = ""  # the front matter of a file that is still to be made


def existing(root: Path, loaded: Iterable[LoadedFile]) -> dict[Path, str]:
    """Of one agent's files. Each with when it is loaded."""
    later = (file for file in loaded if file.state == ON_DEMAND)
    return {it.path: it.note for it in later if root in it.path.parents and takes_rules(it.path)}


def takes_globs(agent: str) -> bool:
    return agent not in _FOLDER_FILES


def in_folder(root: Path, agent: str, folder: str) -> Target:
    path = (root / folder.strip()).resolve()
    if root not in path.parents or not path.is_dir():
        raise MemcuratorError("Name a folder within the project, such as src/api.")
    return Target(path / _FOLDER_FILES[agent])


def for_globs(root: Path, agent: str, globs: str, name: str) -> Target:
    """A folder stands for all that is in it. Without a name, the file is called after the paths."""
    patterns = [_as_glob(root, each) for each in front_matter.commas(globs)]
    if not patterns:
        raise MemcuratorError("Say which paths the rule is for, such as src/api/**.")
    if "**" in patterns:
        raise MemcuratorError("** is every path, so the rule would still be loaded at every start.")
    stem = slug(name.strip().partition(".")[0]) or slug(patterns[0]) or "scoped"
    joined = ",".join(patterns)
    listed = "".join(f"  - {json.dumps(each, ensure_ascii=False)}\n" for each in patterns)
    file, fields = {
        "claude-code": (f".claude/rules/{stem}.md", f"paths:\n{listed}"),
        "cursor": (f".cursor/rules/{stem}.mdc", f"globs: {joined}\nalwaysApply: false\n"),
        "copilot": (f".github/instructions/{stem}.instructions.md", f'applyTo: "{joined}"\n'),
    }[agent]
    if (root / file).exists():
        raise MemcuratorError(f"{file} exists; give the new file another name.")
    return Target(root / file, f"---\n{fields}---\n")


def _as_glob(root: Path, pattern: str) -> str:
    path = PurePosixPath(pattern.replace("\\", "/"))
    return str(path / "**" if (root / path).is_dir() else path)
