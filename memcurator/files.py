"""Reading text however it was saved, and writing so that a crash leaves the old file or the new."""

import codecs
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from memcurator.errors import Blocked, MemcuratorError

LOCK_WAIT_SECONDS = 60
REPLACE_RETRIES = 40 if os.name == "nt" else 0


def encoding_of(data: bytes) -> str:
    if b"\0" not in data and _is_utf_8(data):
        return "utf-8"  # nothing to guess, and loading the detector takes longer than a hook
    from chardet import EncodingEra, detect

    # With the code pages of DOS and old Macs in the running, it takes Windows' quotes for letters.
    found = detect(data, encoding_era=EncodingEra.MODERN_WEB | EncodingEra.LEGACY_ISO)
    return codecs.lookup(found["encoding"] or "utf-8").name.removesuffix("-sig")


def _is_utf_8(data: bytes) -> bool:
    """But for stray bytes, for each of which the detector would misread all the rest.

    Text in a code page forms a character of UTF-8 only by chance, and far more faults than those.
    """
    sound = data.decode(errors="ignore")
    faults = len(data.decode(errors="replace")) - len(sound)
    beyond_ascii = len(sound) - len(sound.encode("ascii", "ignore"))
    return beyond_ascii > 3 * (faults - 1)


def as_text(data: bytes, encoding: str, name: str) -> str:
    text = data.decode(encoding, "replace")
    if "\0" in text:
        raise MemcuratorError(f"{name} is a binary file, not text")
    return text


def decode(data: bytes, name: str) -> str:
    """Text with LF line endings, however it was saved."""
    text = as_text(data, encoding_of(data), name).removeprefix("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path) -> str:
    try:
        return decode(path.read_bytes(), str(path))
    except OSError as error:
        raise MemcuratorError(f"cannot read {path}: {error.strerror}") from error


def read_bytes(path: Path) -> bytes:
    """A file that is not there is empty."""
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return b""
    except OSError as error:
        raise MemcuratorError(f"cannot read {path}: {error.strerror}") from error


def real(path: Path) -> Path:
    """With links followed. Unlike `resolve`, it does not fail on a loop."""
    return Path(os.path.realpath(path))


def make_private_folder(folder: Path) -> None:
    if not folder.is_dir():
        make_private_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)


def write_atomically(path: Path, data: bytes, *, private: bool = True, sync: bool = True) -> None:
    """Replace a file in one step.

    `private` is for our own files. The user's are written through text_file.py.
    `sync` can be turned off for a file that can be derived again.
    """
    if private:
        make_private_folder(path.parent)
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    mode = 0o600 if private else 0o666
    try:
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            if not private and path.exists():
                temporary.chmod(path.stat().st_mode)
            file.write(data)
            if sync:
                file.flush()
                os.fsync(file.fileno())
        _replace(temporary, path)
    finally:
        with suppress(OSError):
            temporary.unlink()
    if sync:
        _sync_folder(path.parent)


def remove_leftovers(path: Path) -> None:
    """The temporary files of a writer that was killed. A young one may be a living writer's."""
    for leftover in path.parent.glob(f".*.{'[0-9a-f]' * 8}.tmp"):
        with suppress(OSError):
            is_old = time.time() - leftover.stat().st_mtime > LOCK_WAIT_SECONDS
            if is_old and leftover.name.rsplit(".", 2)[0] == f".{path.name}":
                leftover.unlink()


def _replace(temporary: Path, path: Path) -> None:
    # Windows refuses while a reader or a virus scanner has the file open, which is never for long.
    for _ in range(REPLACE_RETRIES):
        with suppress(PermissionError):
            temporary.replace(path)
            return
        time.sleep(0.05)
    temporary.replace(path)


def _sync_folder(folder: Path) -> None:
    # Windows and some network file systems cannot sync a folder; the rename has happened anyway.
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Hold one of our files against other writers. Any failure to write meanwhile is BLOCKED."""
    from filelock import FileLock, Timeout

    try:
        make_private_folder(path.parent)
        with FileLock(f"{path}.lock", mode=0o600).acquire(LOCK_WAIT_SECONDS, poll_interval=0.01):
            yield
    except Timeout as error:
        raise Blocked(f"another process has held {path} for {LOCK_WAIT_SECONDS} s") from error
    except OSError as error:
        raise Blocked(f"cannot write {path}: {error.strerror}") from error
