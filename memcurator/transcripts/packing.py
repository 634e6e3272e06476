"""gzip and zstd, recognised by content, and how much a file may unpack to."""

import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import IO, Any

from memcurator.errors import MemcuratorError

GZIP, ZSTD = b"\x1f\x8b", b"\x28\xb5\x2f\xfd"

# Real transcripts pack about tenfold, and rarely beyond fiftyfold.
ALWAYS_UNPACKED_BYTES = 256 << 20
MAX_RATIO = 200
MAX_UNPACKED_BYTES = 16 << 30
SIP_BYTES = 512  # zstd puts no bound on its output, but so little cannot unpack to over 16 MB


def unpacked(file: IO[bytes], chunk_size: int, warn: Callable[[str], None]) -> Iterator[bytes]:
    """A file's content in chunks. What precedes a break in a packed stream is kept."""
    start = file.read(len(ZSTD))
    file.seek(0)
    if not start.startswith((GZIP, ZSTD)):
        yield from iter(partial(file.read, chunk_size), b"")
        return
    new_frame, damage = _unpacker(start)
    frame, pending = new_frame(), bytearray()
    with suppress(damage):
        while sip := (frame.eof and frame.unused_data) or file.read(SIP_BYTES):
            if frame.eof:
                frame = new_frame()
            pending += frame.decompress(sip)
            while len(pending) >= chunk_size:
                yield bytes(pending[:chunk_size])
                del pending[:chunk_size]
    if not frame.eof:
        warn("the compressed data is damaged or cut short")
    yield bytes(pending)


def _unpacker(start: bytes) -> tuple[Callable[[], Any], type[Exception]]:
    """What unpacks one frame, and what it raises. zstd's stream reader would not notice a cut."""
    if start.startswith(GZIP):
        return partial(zlib.decompressobj, wbits=16 + zlib.MAX_WBITS), zlib.error
    import zstandard

    return zstandard.ZstdDecompressor().decompressobj, zstandard.ZstdError


def check_size(name: str, packed: int, unpacked: int) -> None:
    limit = max(min(packed * MAX_RATIO, MAX_UNPACKED_BYTES), packed + ALWAYS_UNPACKED_BYTES)
    if unpacked > limit:
        raise MemcuratorError(
            f"{name} unpacks to more than {limit >> 20:,} MB, the limit for a file of its size; "
            "if it is a transcript, unpack it first"
        )
