"""The small files beside a transcript, which may tell what it does not: its folder, say."""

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
