"""Which files each agent loads in a folder, in order, and how much of each reaches the model."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from memcurator.known_agents import AGENTS
from memcurator.rulefiles.loading import claude_code, codex, others
from memcurator.rulefiles.loading.claude_code import auto_memory_folder
from memcurator.rulefiles.loading.gathering import (
    CUT,
    HIDDEN,
    LOADED,
    ON_DEMAND,
    Gatherer,
    LoadedFile,
)

__all__ = ["CUT", "HIDDEN", "LOADED", "ON_DEMAND", "LoadedFile", "auto_memory_folder"]


_LOADERS = {
    "claude-code": claude_code.load,
    "codex": codex.load,
    "gemini-cli": others.gemini_cli,
    "opencode": others.opencode,
    "cursor": others.cursor,
    "copilot": others.copilot,
}


def loaded_files(
    agent: str,
    folder: Path,
    *,
    below: Iterable[Path] = (),
    pending: Mapping[Path, str] | None = None,
) -> list[LoadedFile]:
    """The files of a session that starts in `folder`.

    Subfolders' files are listed only for the folders in `below`. `pending` holds files as they
    are about to be written, to ask what would be loaded then.
    """
    found = Gatherer(folder, below, pending or {})
    if load := _LOADERS.get(agent):
        load(found)
    return found.files


def is_in_use(agent: str, root: Path) -> bool:
    """Whether the user has this agent's folder, or the project has a file that is meant for it."""
    known = AGENTS[agent]
    return os.path.isdir(known.folder) or any(os.path.exists(root / it) for it in known.signs)
