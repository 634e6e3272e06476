"""Where managed text lives: one block in one file, or a folder with a file for each topic."""

import re
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from memcurator.errors import MemcuratorError
from memcurator.files import read_bytes, read_text, write_atomically
from memcurator.model.topics import OVERVIEW
from memcurator.sharing.exports import block, layout
from memcurator.sharing.exports.line import BULLET, QUOTE_MARK, TAG, Line, parse
from memcurator.text import wording

INDEX = f"{OVERVIEW}.md"

_MARKER = re.compile(rb"<!--\s*memcurator:(?:begin|end)")


class Destination(Struct, frozen=True):
    path: Path
    per_topic: bool = False
    indexed: bool = True  # whether a folder gets a project_overview
    preamble: str = ""  # how a new file begins; from then on it is the user's
    protected: tuple[re.Pattern[str], ...] = ()  # the topics whose files must be left alone

    def files(self) -> list[Path]:
        """The Markdown files that are there now, ours or not."""
        if self.per_topic:
            return sorted(path for path in self.path.rglob("*.md") if path.is_file())
        return [self.path] if self.path.is_file() else []

    def managed(self) -> Iterator[tuple[Path, list[str]]]:
        """The files that have a block, with their lines."""
        for path in self.files():
            if is_managed(path):
                yield path, block.split_lines(read_text(path))

    def holds(self, path: Path) -> bool:
        return path.is_relative_to(self.path)

    def file_of(self, topic: str) -> Path:
        return self.path / f"{topic}.md" if self.per_topic else self.path

    def name_of(self, path: Path) -> str:
        """A file's name as `mem:` would give it."""
        return path.relative_to(self.path).with_suffix("").as_posix()

    def protects(self, name: str) -> bool:
        return any(pattern.fullmatch(name) for pattern in self.protected)

    def parse(self, rows: list[str], path: Path) -> list[Line] | None:
        named = self.per_topic and path != self.path / INDEX
        return layout.read(rows, path, layout.topic_named(self.name_of(path)) if named else "")

    def contents(self, lines: Sequence[Line]) -> dict[Path, bytes]:
        """What each file must hold for these lines to be there. Empty bytes mean no file."""
        if not self.per_topic:
            return {self.path: self._spliced(self.path, layout.rules_body(lines))}
        files = (path for path, _ in self.managed())
        return self._topic_files(lines, files, {line.topic for line in lines})

    def lines_of(self, topics: Collection[str]) -> list[Line]:
        """Those of some topics, from files that are just as we wrote them."""
        if not self.per_topic:
            rows = self._sections().items()
            found = ((topic, row) for topic, each in rows if topic in topics for row in each)
            return [parse(row, topic, self.path, 0) for topic, row in found if TAG.search(row)]
        paths = filter(Path.is_file, map(self.file_of, topics))
        return [
            it
            for path in paths
            for it in self.parse(block.split_lines(read_text(path)), path) or ()
        ]

    def contents_with(
        self, lines: Sequence[Line], changed: Collection[str], topics: Collection[str]
    ) -> dict[Path, bytes]:
        """Like `contents`, but given the lines of the `changed` topics alone."""
        if self.per_topic:
            return self._topic_files(lines, map(self.file_of, changed), topics)
        kept = {topic: rows for topic, rows in self._sections().items() if topic not in changed}
        return {self.path: self._spliced(self.path, layout.rules_body(lines, kept))}

    def _sections(self) -> dict[str, list[str]]:
        return layout.sections(block.split_lines(read_text(self.path)), self.path)

    def _topic_files(
        self, lines: Sequence[Line], emptied: Iterable[Path], all_topics: Collection[str]
    ) -> dict[Path, bytes]:
        topics: dict[str, list[Line]] = {}
        for line in lines:
            topics.setdefault(line.topic, []).append(line)
        bodies: dict[Path, list[str] | None] = dict.fromkeys(emptied)
        for topic, members in topics.items():
            bodies[self.file_of(topic)] = layout.topic_body(topic, members)
        adopted = {wording(line.text) for line in lines}
        contents = {path: self._spliced(path, body, adopted) for path, body in bodies.items()}
        if self.indexed:
            index = self.path / INDEX
            contents[index] = self._spliced(index, layout.index_body(all_topics))
        return {path: contents[path] for path in contents if not self.protects(self.name_of(path))}

    def write(self, contents: dict[Path, bytes]) -> list[Path]:
        """Returns the files that changed. Removals come last, so a crash loses no moved entry."""
        changed = [path for path, data in contents.items() if data != read_bytes(path)]
        for path in sorted(changed, key=lambda path: not contents[path]):
            try:
                if contents[path] or path.is_symlink():
                    write_atomically(path, contents[path], private=False)
                else:
                    self._remove(path)
            except OSError as error:
                raise MemcuratorError(f"cannot write {path}: {error.strerror}") from error
        return changed

    def erase(self, is_erased: Callable[[str], bool]) -> None:
        """Take out single entries, with their quotes, and leave every other change as it is."""
        for path, _ in list(self.managed()):
            file = block.UserFile(read_bytes(path), path)
            kept, erased = [], False
            for row in file.lines:
                if QUOTE_MARK not in row:
                    erased = bool(TAG.search(row)) and is_erased(parse(row, "", path, 0).text)
                if not erased:
                    kept.append(row)
            file.lines = kept
            self.write({path: file.encode()})

    def _spliced(self, path: Path, body: list[str] | None, adopted: Container[str] = ()) -> bytes:
        file = block.UserFile(read_bytes(path) or self.preamble.encode(), path)
        file.drop_conflicts()
        if self.per_topic and path != self.path / INDEX:
            _drop_adopted(file, path, self.name_of(path), adopted)
        file.put(body)
        return file.encode() if "".join(file.lines).strip() else b""

    def _remove(self, path: Path) -> None:
        path.unlink()
        with suppress(OSError):  # a folder that still holds something stays
            for folder in path.relative_to(self.path).parents[:-1]:
                (self.path / folder).rmdir()


def is_managed(path: Path) -> bool:
    # Without its zero bytes, ASCII reads the same in every Unicode encoding.
    return bool(_MARKER.search(read_bytes(path).replace(b"\0", b"")))


def _drop_adopted(file: block.UserFile, path: Path, topic: str, adopted: Container[str]) -> None:
    """In a topic file, a bullet that has become an entry moves into the block."""
    rows = block.outside(file.lines, path)
    for position, (row, after) in enumerate(zip(rows, [*rows[1:], ""], strict=False)):
        if not BULLET.match(row):
            moved = row.strip() == f"# {topic}"
        else:
            whole = not row[0].isspace() and (not after.strip() or BULLET.match(after))
            known = whole and wording(parse(row, topic, path, 0).text) in adopted
            moved = bool(TAG.search(row) or (known and not after.startswith((" ", "\t"))))
        if moved:
            file.lines[position] = ""
    file.lines = [row for row in file.lines if row]
