"""A small, bounded record of failures. It holds redacted messages and never local variables."""

from contextlib import suppress
from pathlib import Path

from memcurator import clock
from memcurator.files import make_private_folder
from memcurator.home import Home
from memcurator.redact import redact
from memcurator.text import one_line

MAX_BYTES = 512_000


def log_file(home: Home) -> Path:
    return home.logs / "memcurator.log"


def record(home: Home, area: str, message: str) -> None:
    """Note a failure on one line."""
    _append(home, f"{clock.stamp()} {area}: {one_line(message)}")


def record_crash(home: Home, area: str, error: BaseException) -> Path:
    """Note an unexpected exception with its traceback, and say where."""
    import traceback

    _append(home, f"{clock.stamp()} {area}: crashed\n{''.join(traceback.format_exception(error))}")
    return log_file(home)


def _append(home: Home, text: str) -> None:
    path = log_file(home)
    # A full disk must not hide the failure that the caller is about to show.
    with suppress(OSError):
        make_private_folder(path.parent)
        if path.exists() and path.stat().st_size > MAX_BYTES:
            path.replace(path.with_suffix(".old.log"))
        with path.open("a", encoding="utf-8", errors="replace") as file:
            file.write(redact(text).rstrip() + "\n")
