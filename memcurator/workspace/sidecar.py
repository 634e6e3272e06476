"""Small JSON files beside the store: drafts, staged work, the inbox index."""

from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from memcurator import log
from memcurator.errors import Blocked
from memcurator.files import write_atomically
from memcurator.home import Home

Shape = TypeVar("Shape")


def load(home: Home, path: Path, shape: type[Shape]) -> Shape | None:
    """None if there is no such file. A damaged one is logged and set aside, not overwritten."""
    try:
        return msgspec.json.decode(path.read_bytes(), type=shape)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise Blocked(f"cannot read {path}: {error.strerror}") from error
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        log.record(home, "files", f"{path} is damaged and was set aside: {error}")
        with suppress(OSError):
            path.replace(path.with_suffix(".damaged"))
        return None


def save(path: Path, value: object) -> None:
    try:
        write_atomically(path, msgspec.json.encode(value), sync=False)
    except OSError as error:
        raise Blocked(f"cannot write {path}: {error.strerror}") from error


def remove(path: Path) -> None:
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        raise Blocked(f"cannot remove {path}: {error.strerror}") from error
