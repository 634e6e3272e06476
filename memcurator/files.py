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

SAMPLED_BYTES = 1024
# The `errors` of every decoding: a byte that is not UTF-8 is most often a Windows editor's.
LENIENT = "memcurator-cp1252"

_UNICODE = ("utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")


def _as_windows_text(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    stray = bytes(error.object[error.start : error.end])
    was_cut = len(stray) > 1 and error.end == len(error.object)
    is_8_bit = error.encoding == "utf-8" and not was_cut
    return stray.decode("cp1252", "replace") if is_8_bit else "\ufffd", error.end


codecs.register_error(LENIENT, _as_windows_text)


def encoding_of(head: bytes) -> str:
    """Which Unicode encoding a file that starts with these bytes is in."""
    sample = head[:SAMPLED_BYTES]
    if b"\0" not in sample and not sample.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-8"  # the usual case, which need not load the detector
    import chardet

    # Half an emoji at the sample's end would rule UTF-16 out, so it ends after a plain character.
    ends = (end for end in range(len(sample) // 4 * 4, 0, -4) if 0 in sample[end - 2 : end])
    sample = sample[: next(ends, None)] if len(head) > SAMPLED_BYTES else sample
    found = chardet.detect(sample, include_encodings=_UNICODE, no_match_encoding="utf-8")
    return codecs.lookup(found["encoding"] or "utf-8").name


def decode(data: bytes, name: str) -> str:
    """Text with LF line endings, from UTF-8, UTF-16, UTF-32 or Windows-1252."""
    text = data.decode(encoding_of(data), LENIENT).removeprefix("\ufeff")
    if "\0" in text:
        raise MemcuratorError(f"{name} is a binary file, not text")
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

    `private` is for our own files. The user's keep their permissions, and links to them hold.
    `sync` can be turned off for a file that can be derived again.
    """
    if private:
        make_private_folder(path.parent)
    else:
        path = path.resolve()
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
