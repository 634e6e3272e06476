"""What one session has been given, so that it gets nothing twice. Only ids are kept."""

import os
from collections.abc import Collection
from contextlib import suppress
from zlib import crc32

from memcurator.activity import append_line, load_lines
from memcurator.home import Home

MAX_SESSIONS = 500
_ENTRIES, _STARTED, _READ = "entries", "started", "read"


class Given:
    """A log with a line for each delivery, since an agent runs tools and their hooks at once."""

    def __init__(self, home: Home, session: str) -> None:
        name = f"{crc32(session.encode(errors='replace')):08x}"
        self._path = home.data / "agents" / "given" / f"{name}.log"
        self._lines = self._load()

    @property
    def ids(self) -> set[str]:
        return {each for kind, *words in self._lines if kind == _ENTRIES for each in words[1:]}

    @property
    def has_start_context(self) -> bool:
        return [_STARTED] in self._lines

    @property
    def transcript_read(self) -> tuple[int, set[str]]:
        """How many bytes of the transcript were read, and which messages there hold our text."""
        read = [words for kind, *words in self._lines if kind == _READ and words]
        return (int(read[-1][0]), set(read[-1][1:])) if read else (0, set())

    def note_start_context(self, ids: Collection[str]) -> None:
        self._add([_ENTRIES, "-", *ids], [_STARTED])

    def note_transcript_read(self, size: int, holders: Collection[str]) -> None:
        self._add([_READ, str(size), *holders])

    def claim(self, ids: Collection[str]) -> set[str]:
        """Note these as given. Returns those that no other hook claimed first."""
        claimant = os.urandom(4).hex()
        self._add([_ENTRIES, claimant, *ids])
        unclaimed = set(ids)
        for kind, *words in self._load():
            if words[:1] == [claimant]:
                break
            if kind == _ENTRIES:
                unclaimed.difference_update(words)
        return unclaimed

    def clear(self) -> None:
        self._lines = []
        self._path.unlink(missing_ok=True)

    def _load(self) -> list[list[str]]:
        return list(filter(None, map(str.split, load_lines(self._path))))

    def _add(self, *lines: list[str]) -> None:
        append_line(self._path, "\n".join(map(" ".join, lines)))
        if not self._lines and len(os.listdir(self._path.parent)) > MAX_SESSIONS:
            # Other hooks may be clearing up too; whoever loses the race has nothing left to do.
            with suppress(FileNotFoundError):
                oldest_first = sorted(self._path.parent.iterdir(), key=os.path.getmtime)
                for path in oldest_first[: MAX_SESSIONS // 10]:
                    path.unlink()
        self._lines += lines
