"""Small JSON files beside the store: drafts, staged work, indexes and notes.

Whatever holds someone's words is written by `save_words`, so that no secret and no forgotten text
reaches the disk. Hooks use the `plain` functions, so msgspec is imported only where needed.
"""

import json
from contextlib import suppress
from pathlib import Path

from memcurator.errors import Blocked
from memcurator.files import write_atomically

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from typing import Any, TypeVar

    from memcurator.model.memory import Memory

    Shape = TypeVar("Shape")

# Fields that name something, and would no longer find it if they were redacted.
_NAMES = """
    op category role origin choice kind fate state format author model
    id ids key rule kept anchor session session_id sessions seen commit repeats contradicts
    ending read_to same_as opposes path cwd file target opening places looked shown outcome
    dismisses
"""
_NOT_WORDS = frozenset(_NAMES.split())


def load(path: Path, shape: "type[Shape]") -> "Shape | None":
    """None if there is no such file. A damaged one is logged and set aside, not overwritten."""
    import msgspec

    try:
        return msgspec.json.decode(path.read_bytes(), type=shape)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise Blocked(f"cannot read {path}: {error.strerror}") from error
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        from memcurator import log
        from memcurator.home import Home

        log.record(Home(), "files", f"{path} is damaged and was set aside: {error}")
        with suppress(OSError):
            path.replace(path.with_suffix(".damaged"))
        return None


def save(path: Path, value: object, *, sync: bool = False) -> None:
    """For ids, counts and paths. `sync` is for a file that cannot be made again."""
    import msgspec

    try:
        write_atomically(path, msgspec.json.encode(value), sync=sync)
    except OSError as error:
        raise Blocked(f"cannot write {path}: {error.strerror}") from error


def save_words(path: Path, value: object, memory: "Memory") -> None:
    save(path, cleared(value, memory))


def cleared(value: object, memory: "Memory") -> object:
    """As plain data, in which every text is redacted and has lost what `memory` has forgotten."""
    import msgspec

    def safe(part: object, field: str = "") -> object:
        if isinstance(part, dict):
            return {name: safe(each, name) for name, each in part.items()}
        if isinstance(part, list | tuple):
            return [safe(each, field) for each in part]
        is_words = isinstance(part, str) and field not in _NOT_WORDS
        return memory.safe_text(str(part)) if is_words else part

    return safe(msgspec.to_builtins(value))


def version(path: Path) -> int:
    """A number that changes when the file does; 0 if there is none."""
    try:
        status = path.stat()
    except OSError:
        return 0
    return status.st_mtime_ns + status.st_size + status.st_ino


def remove(path: Path) -> None:
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        raise Blocked(f"cannot remove {path}: {error.strerror}") from error


def load_plain(path: Path) -> "Any":
    """None if the file is missing or damaged: the next one takes its place."""
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None


def save_plain(path: Path, value: object) -> None:
    write_atomically(path, json.dumps(value).encode(), sync=False)
