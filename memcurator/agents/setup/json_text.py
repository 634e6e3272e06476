"""Edit JSON as text, so that every byte outside the edit stays as the user wrote it."""

import json
import re
from typing import Any, NamedTuple

Place = tuple[str | int, ...]  # the keys and indexes that lead to a value

_SPACE = re.compile(r"[ \t\r\n]*")
_INDENT = re.compile(r"\n([ \t]*)\S")
_DECODER = json.JSONDecoder()


class _Child(NamedTuple):
    key: str | int
    start: int  # of its key, where it has one
    value_start: int
    end: int


class JsonText:
    """`remove` is the exact inverse of `append`, save for the spacing of an empty container."""

    def __init__(self, text: str) -> None:
        """Raises ValueError unless the text is JSON."""
        json.loads(text)
        self.text = text
        self._newline = "\r\n" if "\r\n" in text else "\n"
        indented = _INDENT.search(text)
        self._indent = indented[1] if indented and indented[1] else "  "
        self._on_one_line = "\n" not in text.strip() and bool(self.get(()))

    def get(self, place: Place) -> Any:
        """None if there is no such value."""
        span = self._span(place)
        return span and json.loads(self.text[span[0] : span[1]])

    def source(self, place: Place) -> str:
        """A value as it is written; empty if there is none."""
        span = self._span(place)
        return self.text[span[0] : span[1]] if span else ""

    def rewrite(self, place: Place, source: str) -> None:
        self._splice(*self._existing(place), source)

    def append(self, container: Place, value: object, key: str | None = None) -> None:
        start, end = self._existing(container)
        children = self._children(start)
        if children:
            before = self.text[: children[-1].start]
            gap = before[len(before.rstrip()) :]
            self._splice(children[-1].end, children[-1].end, f",{gap}{self._show(key, value, gap)}")
        elif self._on_one_line:
            self._splice(start + 1, end - 1, self._show(key, value, ""))
        else:
            line = self.text[self.text.rfind("\n", 0, start) + 1 : start]
            outer = self._newline + line[: len(line) - len(line.lstrip())]
            gap = outer + self._indent
            self._splice(start + 1, end - 1, f"{gap}{self._show(key, value, gap)}{outer}")

    def remove(self, place: Place) -> None:
        start, end = self._existing(place[:-1])
        children = self._children(start)
        index = max(index for index, child in enumerate(children) if child.key == place[-1])
        if len(children) == 1:
            self._splice(start + 1, end - 1, "")
        elif index:
            self._splice(children[index - 1].end, children[index].end, "")
        else:
            self._splice(children[0].start, children[1].start, "")

    def _show(self, key: str | None, value: object, gap: str) -> str:
        """A member laid out like its neighbours, which `gap` separates."""
        if "\n" in gap:
            margin = self._newline + gap.rpartition("\n")[2]
            shown = json.dumps(value, indent=self._indent).replace("\n", margin)
        else:
            shown = json.dumps(value)
        return shown if key is None else f"{json.dumps(key)}: {shown}"

    def _splice(self, start: int, end: int, source: str) -> None:
        self.text = self.text[:start] + source + self.text[end:]

    def _existing(self, place: Place) -> tuple[int, int]:
        span = self._span(place)
        if span is None:
            raise KeyError(place)
        return span

    def _span(self, place: Place) -> tuple[int, int] | None:
        span = self._skip(0), len(self.text.rstrip())
        for key in place:
            found = [child for child in self._children(span[0]) if child.key == key]
            if not found:
                return None
            span = found[-1].value_start, found[-1].end  # of a repeated key, the last counts
        return span

    def _children(self, start: int) -> list[_Child]:
        opening = self.text[start]
        children: list[_Child] = []
        at = self._skip(start + 1)
        while opening in "{[" and self.text[at] not in "}]":
            key, value_start = len(children), at
            if opening == "{":
                key, key_end = _DECODER.raw_decode(self.text, at)
                value_start = self._skip(self._skip(key_end) + 1)
            _, end = _DECODER.raw_decode(self.text, value_start)
            children.append(_Child(key, at, value_start, end))
            at = self._skip(end)
            if self.text[at] == ",":
                at = self._skip(at + 1)
        return children

    def _skip(self, at: int) -> int:
        space = _SPACE.match(self.text, at)
        return space.end() if space else at
