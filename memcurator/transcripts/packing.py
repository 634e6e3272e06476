"""gzip and zstd, recognised by content and unpacked within a limit."""

from collections.abc import Callable, Iterator
from itertools import chain
from typing import IO

from memcurator.errors import MemcuratorError

GZIP, ZSTD = b"\x1f\x8b", b"\x28\xb5\x2f\xfd"

# Real transcripts pack about tenfold, and rarely beyond fiftyfold.
ALWAYS_UNPACKED_BYTES = 256 << 20
MAX_RATIO = 200
MAX_UNPACKED_BYTES = 16 << 30


def unpacked(
    file: IO[bytes], name: str, packed_size: int, chunk_size: int, warn: Callable[[str], None]
) -> Iterator[bytes]:
    """A file's content in chunks. What precedes a break in a packed stream is kept."""
    chunk = file.read(chunk_size)
    if chunk.startswith((GZIP, ZSTD)):
        file.seek(0)
        pieces = _gzip(file) if chunk.startswith(GZIP) else _zstd(file)
        chunks: Iterator[bytes] = _gathered(pieces, chunk_size, warn)
    else:
        chunks = chain([chunk], iter(lambda: file.read(chunk_size), b""))
    room = allowance(packed_size)
    for chunk in chunks:
        room -= len(chunk)
        if room < 0:
            raise too_large(name, packed_size)
        yield chunk


def allowance(packed_size: int) -> int:
    """How much a file of this size may unpack to."""
    scaled = min(packed_size * MAX_RATIO, MAX_UNPACKED_BYTES)
    return max(scaled, packed_size + ALWAYS_UNPACKED_BYTES)


def too_large(name: str, packed_size: int) -> MemcuratorError:
    return MemcuratorError(
        f"{name} unpacks to more than {allowance(packed_size) >> 20:,} MB, the limit for a file "
        "of its size; if it is a transcript, unpack it first"
    )


class _Broken(Exception):
    pass


def _gathered(pieces: Iterator[bytes], size: int, warn: Callable[[str], None]) -> Iterator[bytes]:
    chunk = bytearray()
    try:
        for piece in pieces:
            chunk += piece
            while len(chunk) >= size:
                yield bytes(chunk[:size])
                del chunk[:size]
    except _Broken:
        warn("the compressed data is damaged or cut short")
    yield bytes(chunk)


def _gzip(file: IO[bytes]) -> Iterator[bytes]:
    import gzip
    import zlib

    try:
        with gzip.GzipFile(fileobj=file, mode="rb") as stream:
            yield from iter(lambda: stream.read1(1 << 16), b"")
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise _Broken from error


def _zstd(file: IO[bytes]) -> Iterator[bytes]:
    import zstandard

    # The stream reader takes a cut frame for a whole one. This interface tells them apart but has
    # no bound on its output, so it is fed in sips: 512 bytes cannot unpack to more than 16 MB.
    unpacker = zstandard.ZstdDecompressor()
    frame = unpacker.decompressobj()
    try:
        while sip := (frame.eof and frame.unused_data) or file.read(512):
            if frame.eof:
                frame = unpacker.decompressobj()
            yield frame.decompress(sip)
    except zstandard.ZstdError as error:
        raise _Broken from error
    if not frame.eof:
        raise _Broken
