"""Secrets in a table's cells, named by their column's heading or by an earlier cell of the row."""

from collections.abc import Iterator

from memcurator.redact import names
from memcurator.redact.detector import Found, Span, compiled
from memcurator.redact.names import Tie

_INSERTED_ROW = r"(?i)(?<=\()(?:[^()'\n]|'[^'\n]{0,200}'){1,400}+(?=\))"
_INSERT = r"(?i)\binsert into \S{1,80} ?\([^;]{1,4000}"
_CELL_TEXT = r"[^\s`'\"*](?:.{0,2000}[^\s`'\"*])?"
_SHORT_CELL = r"[\w.-]{0,40}(?: [\w-]{1,20}){0,2}|\W{1,9}"
_CELL_END = r"[ `'\"*]{0,80}+(?:[|\t\n,)]|$)"

Row = list[Found | None]


def _cells(row: Found, divider: str) -> Row:
    """Each cell's text without its padding and quotes, or None where it is empty."""
    cells, start = [], row.start()
    for cell in row[0].split(divider):
        cells.append(compiled(_CELL_TEXT).search(row.string, start, start + len(cell)))
        start += len(cell) + 1
    return cells


def _rows(text: str) -> Iterator[Row]:
    """Each line as Markdown, a database's output, TSV or CSV; one that is none has no cells."""
    for line in compiled(r"(?m)^.*$").finditer(text):
        if "|" in line[0] and " || " not in line[0] and "\\|" not in line[0]:
            yield _cells(line, "|")
        elif "\t" in line[0].strip():
            yield _cells(line, "\t")
        elif "," in line[0] and ", " not in line[0]:
            yield _cells(line, ",")
        elif not compiled(r"[\s+=─-╿-]{3,}").fullmatch(line[0]):
            yield []


def _inserted_rows(text: str) -> Iterator[Row]:
    for statement in compiled(_INSERT).finditer(text):
        for row in compiled(_INSERTED_ROW).finditer(text, *statement.span()):
            yield _cells(row, ",")
        yield []


class InTable(names.Named):
    after_name = _CELL_END

    def find(self, text: str) -> Iterator[Span]:
        if not compiled(self._pattern).search(text):
            return
        position = 0
        for start, end in sorted([*self._cells(_rows(text)), *self._cells(_inserted_rows(text))]):
            if start >= position:
                position = end
                yield start, end

    def _cells(self, rows: Iterator[Row]) -> Iterator[Span]:
        headings: list[Found | None] = []
        for row in rows:
            named = [self._name(cell) for cell in row]
            if len(row) != len(headings):
                headings = named
            label = None
            for cell, name, heading in zip(row, named, headings, strict=True):
                owner = heading or label
                if cell and owner and self._is_secret(owner, cell[0], Tie.LOOSE):
                    yield cell.span()
                label = name or label

    def _name(self, cell: Found | None) -> Found | None:
        """The name of a secret, if that is all that the cell holds."""
        if not cell or not compiled(_SHORT_CELL).fullmatch(cell[0]):
            return None
        name = compiled(self._pattern).search(cell.string, *cell.span())
        return name if name and names.names_a_secret(name) else None


DETECTORS = [InTable(*kind) for kind in names.KINDS]
