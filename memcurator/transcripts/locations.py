"""What the disk can tell of a session whose file does not say where it was held."""

import os
import re
from contextlib import suppress
from pathlib import Path

from memcurator.errors import MemcuratorError
from memcurator.files import read_text
from memcurator.transcripts.values import Json

MAX_SIDECAR_BYTES = 8 << 20


def sidecar_text(path: Path) -> str:
    """A small file that may lie beside a transcript; empty if it cannot be had."""
    with suppress(OSError, MemcuratorError):
        if path.is_file() and path.stat().st_size <= MAX_SIDECAR_BYTES:
            return read_text(path).strip()
    return ""


def sidecar_json(path: Path) -> Json:
    return Json(sidecar_text(path)).parsed


def folder_of_slug(slug: str) -> str:
    """The folder whose path gives this slug. Slugs are lossy, so the disk is asked at each step."""
    wanted, root = _slug(slug), Path(os.path.abspath(os.sep))
    if os.name == "nt" and wanted[1:2] == "-":
        wanted, root = wanted[2:], Path(f"{wanted[0].upper()}:\\")
    return str(_descend(root, wanted) or "") if wanted else ""


def _descend(folder: Path, wanted: str) -> Path | None:
    try:
        names = sorted(os.listdir(folder), key=lambda name: (-len(name), name))
    except OSError:  # a folder that cannot be listed may still be entered
        words = wanted.split("-") if os.path.isdir(folder) else []
        names = ["-".join(words[:end]) for end in range(len(words), 0, -1)]
    for name in names:
        step = _slug(name)
        if step == wanted and os.path.isdir(folder / name):
            return folder / name
        leads_on = step and wanted.startswith(f"{step}-")
        if leads_on and (found := _descend(folder / name, wanted[len(step) + 1 :])):
            return found
    return None


def _slug(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", text.lower()).strip("-")
