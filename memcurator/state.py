"""Small JSON files beside the store: drafts, staged work, indexes and notes.

Hooks use the `plain` functions, so msgspec is imported only by those that need it.
"""

import json
from contextlib import suppress
from pathlib import Path

from memcurator.errors import Blocked
from memcurator.files import write_atomically

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from typing import Any, TypeVar

    Shape = TypeVar("Shape")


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
    """`sync` is for a file that cannot be made again."""
    import msgspec

    try:
        write_atomically(path, msgspec.json.encode(value), sync=sync)
    except OSError as error:
        raise Blocked(f"cannot write {path}: {error.strerror}") from error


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
