"""A destination's files as they were read, and the rewrites that put entries into them."""

from collections.abc import Callable, Collection, Container, Sequence
from functools import cached_property
from pathlib import Path

from memcurator.language.markdown import code_lines
from memcurator.model.topics import OVERVIEW
from memcurator.rulefiles import cues, reading
from memcurator.sharing.exports import block, layout
from memcurator.sharing.exports.destination import INDEX, Destination, has_marker
from memcurator.sharing.exports.line import BULLET, QUOTE_MARK, TAG, Line, parse, words_of
from memcurator.text import wording
from memcurator.text_file import Rewrite, TextFile, split_lines, write


class Contents:
    """Each file is read once, so that a write is refused if it was not made from what is there."""

    def __init__(self, destination: Destination) -> None:
        self.destination = destination
        self.files = {path: TextFile.read(path) for path in destination.files()}
        self.managed = {path: it for path, it in self.files.items() if has_marker(it.data or b"")}

    def holding(self, lines: Sequence[Line], only: Collection[str] | None = None) -> list[Rewrite]:
        """What leaves these lines there, and no others: in all topics, or `only` in some."""
        destination = self.destination
        if not destination.per_topic:
            written = {} if only is None else self._sections
            others = {topic: rows for topic, rows in written.items() if topic not in (only or ())}
            return [self._spliced(destination.path, layout.rules_body(lines, others))]
        emptied = self.managed if only is None else map(destination.file_of, only)
        bodies: dict[Path, list[str] | None] = dict.fromkeys(emptied)
        for topic, members in layout.by_topic(lines).items():
            bodies[destination.file_of(topic)] = layout.topic_body(topic, members)
        if not destination.is_global:
            staying = [path for path in self.managed | bodies if bodies.get(path, True)]
            topics = filter(None, map(destination.name_of, staying))
            bodies[destination.path / INDEX] = layout.index_body(topics)
        adopted = {wording(line.text) for line in lines}
        return [
            self._spliced(path, body, adopted)
            for path, body in bodies.items()
            if not destination.protects(destination.name_of(path) or OVERVIEW)
        ]

    def lines_of(self, topics: Collection[str]) -> list[Line]:
        """Those of some topics, from files that are just as we wrote them."""
        if self.destination.per_topic:
            files = filter(None, map(self.files.get, map(self.destination.file_of, topics)))
            return [it for f in files for it in self.destination.parse(f.lines, f.path) or ()]
        rows = ((topic, row) for topic in topics for row in self._sections.get(topic, ()))
        path = self.destination.path
        return [parse(row, topic, path, 0) for topic, row in rows if TAG.search(row)]

    def without(self, is_erased: Callable[[str], bool]) -> list[Rewrite]:
        """Takes out single entries, with their quotes, and leaves every other change as it is."""
        rewrites = []
        for path, file in self.managed.items():
            kept, erased = [], False
            for row in file.lines:
                if QUOTE_MARK not in row:
                    erased = bool(TAG.search(row)) and is_erased(words_of(row))
                if not erased:
                    kept.append(row)
            rewrites.append(Rewrite(str(path), file, file.holding(kept)))
        return rewrites

    def write(self, rewrites: Sequence[Rewrite]) -> list[str]:
        """Returns the files that changed. Only `files` is brought up to date."""
        changed = write(rewrites)
        self.files |= {each.after.path: each.after for each in changed}
        return [each.name for each in changed]

    @cached_property
    def _sections(self) -> dict[str, list[str]]:
        file = self.managed.get(self.destination.path)
        return layout.sections(file.lines, file.path) if file else {}

    def _spliced(self, path: Path, body: list[str] | None, adopted: Container[str] = ()) -> Rewrite:
        file = self.files.get(path) or TextFile(path, None)
        rows = block.without_conflicts(file.lines or split_lines(self.destination.preamble), path)
        if topic := self.destination.name_of(path):
            rows = _without_adopted(rows, path, topic, adopted)
        if body and body[0] == layout.TITLE and _is_under_a_ban(file, rows):
            body = [layout.TITLE_APART, *body[1:]]
        after = file.holding(block.put(rows, body, path, file.newline))
        if body is None and not after.text.strip() and not path.is_symlink():
            return Rewrite(str(path), file, file.removed(), topic.count("/"))
        return Rewrite(str(path), file, after)


def _is_under_a_ban(file: TextFile, rows: list[str]) -> bool:
    """A title such as "# Never" reaches over the block's own heading."""
    span = block.find(rows, file.path)
    above = rows[: span.start] if span else rows
    nodes = reading.parse(file.holding([*above, "\n\n", layout.TITLE]), file.path.name).nodes
    return any(cues.FORBIDS.match(it.text) for last in nodes[-1:] for it in last.ancestors)


def _without_adopted(rows: list[str], path: Path, topic: str, adopted: Container[str]) -> list[str]:
    """In a topic file, a bullet that has become an entry moves into the block."""
    own = block.outside(rows, path)
    code, moved = code_lines(own), set()
    subject = topic.rpartition("/")[2].replace("-", " ")
    for at, (row, after) in enumerate(zip(own, [*own[1:], ""], strict=False)):
        if not row or at in code:
            continue
        is_whole = not after.strip() or (BULLET.match(after) and not after[0].isspace())
        is_alone = BULLET.match(row) and not row[0].isspace() and is_whole
        is_ours = TAG.search(row) if BULLET.match(row) else row.strip() == f"# {topic}"
        # Import puts the file's name before a few words that would not stand alone.
        readings = (wording(start + words_of(row)) for start in ("", f"{subject}: "))
        if is_ours or (is_alone and any(each in adopted for each in readings)):
            moved.add(at)
    return [row for at, row in enumerate(rows) if at not in moved]
