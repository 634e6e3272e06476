"""The transcripts in a zip file, such as a ChatGPT or claude.ai export. Nothing is written out."""

import lzma
import re
import struct
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from memcurator.errors import MemcuratorError
from memcurator.model.progress import Progress
from memcurator.model.transcript import Transcript
from memcurator.text import one_line
from memcurator.transcripts import packing
from memcurator.transcripts.errors import NotATranscript
from memcurator.transcripts.source import Source

_EXPORT = re.compile(r"(?:^|/)conversations(?:-\d+)?\.json$")
_CLUTTER = re.compile(r"^__MACOSX/|/$")
_FAULTS = (
    *(zipfile.BadZipFile, zlib.error, lzma.LZMAError, struct.error),
    *(EOFError, NotImplementedError, ValueError, OverflowError, OSError),
)


def read_members(
    source: Source, read: Callable[[Source], Iterator[Transcript]]
) -> Iterator[Transcript]:
    try:
        with source.open() as file, zipfile.ZipFile(file) as archive:
            members = _chosen(archive, source)
            done, total = 0, sum(member.file_size for member in members)
            packing.check_size(source.name, source.size, total)
            for member in members:
                name = f"{one_line(member.filename)} in {source.name}"
                part = Source(name, partial(archive.open, member), member.file_size)
                part.packed_size = member.compress_size
                part.wanted, part.with_calls = source.wanted, source.with_calls
                part.progress = _share(source, done, total)
                with suppress(NotATranscript):
                    for transcript in read(part):
                        yield transcript
                        source.warn_as(part)
                source.warn_as(part)
                done += member.file_size
    except _FAULTS as error:
        raise MemcuratorError(
            f"{source.name} is a damaged zip file: {one_line(str(error))}"
        ) from error


def _chosen(archive: zipfile.ZipFile, source: Source) -> list[zipfile.ZipInfo]:
    members = [member for member in archive.infolist() if not _CLUTTER.search(member.filename)]
    members = [member for member in members if _EXPORT.search(member.filename)] or members
    if any(member.flag_bits & 1 for member in members):
        raise MemcuratorError(f"{source.name} is encrypted; unpack it first")
    return sorted(members, key=lambda member: member.filename)


def _share(source: Source, before: int, total: int) -> Progress:
    return lambda done, _: source.report(source.size * (before + done) // max(total, 1))
