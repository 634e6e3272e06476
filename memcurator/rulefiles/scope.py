"""What governs all the rules of a file: the paths that it is for, and the occasion."""

import re
from functools import lru_cache
from pathlib import PurePosixPath

from memcurator.rulefiles import cues, front_matter, phrasing
from memcurator.rulefiles.discovery import INSTRUCTION_NAMES
from memcurator.rulefiles.tree import RuleFile

_EVERYTHING = {"*", "**", "**/*", "**/*.*"}
_per_file = lru_cache(maxsize=4)  # each of a file's lines asks the same


@_per_file
def paths(file: RuleFile) -> tuple[str, ...]:
    """Globs, or a folder that ends in a slash, from the project's root. None for all paths."""
    values = (value for key in ("paths", "applyTo", "globs") for value in file.fields.get(key, ()))
    globs = [glob for value in values for glob in front_matter.commas(value)]
    if file.field("alwaysApply") == "true" or _EVERYTHING.intersection(globs):
        globs = []
    if not (inner := folder(file)):
        return tuple(globs)
    below = (f"{inner}/{it.lstrip('/') if '/' in it else f'**/{it}'}" for it in globs)
    return tuple(below) or (f"{inner}/",)


@_per_file
def folder(file: RuleFile) -> str:
    """The part of the project that a nested instruction file speaks for."""
    parts = file.folder.parts
    hidden = next((at for at, part in enumerate(parts) if part.startswith(".")), None)
    return "/".join(parts[:hidden]) if hidden is not None or not stem(file) else ""


@_per_file
def occasion(file: RuleFile) -> str:
    """When a file that an agent reads only on request is meant to be read."""
    description = file.field("description")
    if file.field("alwaysApply") == "true" or file.field("type"):
        return ""
    on_request = file.name.endswith((".mdc", ".instructions.md", "SKILL.md")) and file.fields
    has_paths = any(file.field(key) for key in ("paths", "applyTo", "globs"))
    if on_request and not has_paths:
        return description or f"When asked for {stem(file)}"
    return description if cues.LIMITS.match(description) else ""


@_per_file
def stem(file: RuleFile) -> str:
    """Empty for a name such as CLAUDE.md, which tells nothing."""
    path = PurePosixPath(file.name)
    is_usual = path.stem + path.suffix.lower() in INSTRUCTION_NAMES
    return "" if is_usual else path.name.partition(".")[0]


@_per_file
def title(file: RuleFile) -> str:
    return phrasing.title(re.sub(r"^\d+|[-_]", " ", file.field("name") or stem(file)).strip())
