"""Where managed text lives: one block in one file, or a folder with a file for each topic."""

import re
from pathlib import Path

from msgspec import Struct

from memcurator.files import read_bytes
from memcurator.model.topics import OVERVIEW
from memcurator.sharing.exports import layout
from memcurator.sharing.exports.line import Line

INDEX = f"{OVERVIEW}.md"

_MARKER = re.compile(rb"<!--\s*memcurator:(?:begin|end)")


class Destination(Struct, frozen=True):
    path: Path
    per_topic: bool = False
    preamble: str = ""  # how a new file begins; from then on it is the user's
    protected: tuple[re.Pattern[str], ...] = ()  # the topics whose files must be left alone
    is_global: bool = False  # every project exports its global entries there, and no index

    def files(self) -> list[Path]:
        """The Markdown files that are there now, ours or not."""
        if self.per_topic:
            return sorted(path for path in self.path.rglob("*.md") if path.is_file())
        return [self.path] if self.path.is_file() else []

    @property
    def is_in_use(self) -> bool:
        return any(map(is_managed, self.files()))

    def holds(self, path: Path) -> bool:
        return path.is_relative_to(self.path)

    def file_of(self, topic: str) -> Path:
        return self.path / f"{topic}.md" if self.per_topic else self.path

    def name_of(self, path: Path) -> str:
        """A topic file's name as `mem:` would give it. Other files have none."""
        is_named = self.per_topic and path != self.path / INDEX
        return path.relative_to(self.path).with_suffix("").as_posix() if is_named else ""

    def protects(self, name: str) -> bool:
        return any(pattern.fullmatch(name) for pattern in self.protected)

    def parse(self, rows: list[str], path: Path) -> list[Line] | None:
        name = self.name_of(path)
        return layout.read(rows, path, name and layout.topic_named(name))


def is_managed(path: Path) -> bool:
    return has_marker(read_bytes(path))


def has_marker(data: bytes) -> bool:
    # Without its zero bytes, ASCII reads the same in every encoding.
    return bool(_MARKER.search(data.replace(b"\0", b"")))
