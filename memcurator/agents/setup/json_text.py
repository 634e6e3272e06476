"""Edit JSON as text, so that every byte outside the edit stays as the user wrote it."""

import json
import re
from typing import Any, NamedTuple

Place = tuple[str | int, ...]  # the keys and indexes that lead to a value

_SPACE = re.compile(r"[ \t\r\n]*")
_INDENT = re.compile(r"\n([ \t]*)\S")
_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\\n]|\\.)*")|//[^\r\n]*|/\*.*?\*/', re.DOTALL)
_DECODER = json.JSONDecoder()


class _Child(NamedTuple):
    key: str | int
    start: int  # of its key, where it has one
    value_start: int
    end: int


class JsonText:
    """`remove` is the exact inverse of `append`, save for the spacing of an empty container."""

    def __init__(self, text: str, *, comments: bool = False) -> None:
        """Raises ValueError unless the text is JSON, with `//` and `/* */` if `comments`."""
        self.text = text
        # The same text with spaces for its comments, so that positions hold in both.
        self._plain = _without_comments(text) if comments else text
        json.loads(self._plain)
        self._newline = "\r\n" if "\r\n" in text else "\n"
        indented = _INDENT.search(self._plain)
        self._indent = indented[1] if indented and indented[1] else "  "
        self._on_one_line = "\n" not in text.strip() and bool(self.get(()))

    def get(self, place: Place) -> Any:
        """None if there is no such value."""
        span = self._span(place)
        return span and json.loads(self._plain[span[0] : span[1]])

    def source(self, place: Place) -> str:
        """A value as it is written; empty if there is none."""
        span = self._span(place)
        return self.text[span[0] : span[1]] if span else ""

    def has_comments(self, place: Place) -> bool:
        start, end = self._existing(place)
        return self.text[start:end] != self._plain[start:end]

    def rewrite(self, place: Place, source: str) -> None:
        self._splice(*self._existing(place), source)

    def append(self, container: Place, value: object, key: str | None = None) -> None:
        start, end = self._existing(container)
        children = self._children(start)
        line = self.text[self.text.rfind("\n", 0, start) + 1 : start]
        outer = self._newline + line[: len(line) - len(line.lstrip())]
        if children:
            before = self.text[: children[-1].start]
            gap = before[len(before.rstrip()) :]
        else:
            gap = "" if self._on_one_line else outer + self._indent
        last = children[-1].end if children else start + 1
        filled = len(self.text[: end - 1].rstrip())  # comments stay with what they follow
        if "//" in self.text[last:filled] and "\n" not in gap:
            gap = outer + self._indent
        member = gap + self._show(key, value, gap)
        if children:
            self._splice(last, filled, f",{self.text[last:filled]}{member}")
        elif filled > last:
            self._splice(filled, filled, member)
        else:
            self._splice(start + 1, end - 1, member + outer if gap else member)

    def remove(self, place: Place) -> None:
        start, end = self._existing(place[:-1])
        children = self._children(start)
        index = max(index for index, child in enumerate(children) if child.key == place[-1])
        child = children[index]
        if index < len(children) - 1:
            comma = self._skip(child.end)
            following = len(self.text) - len(self.text[comma + 1 :].lstrip())
            self._splice(child.start, following, self.text[child.end : comma].lstrip())
            return
        before = self.text[start + 1 : child.start].rstrip()
        after = self.text[child.end : end - 1]
        if index:
            comma = self._skip(children[index - 1].end) - start - 1
            before = before[:comma] + before[comma + 1 :]
        if _without_comments(f"{before}x").endswith(" ") and not after.startswith(self._newline):
            after = self._newline + after  # or it would join the comment that ends `before`
        self._splice(start + 1, end - 1, before + after if (before + after).strip() else "")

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
        self._plain = self._plain[:start] + _without_comments(source) + self._plain[end:]

    def _existing(self, place: Place) -> tuple[int, int]:
        span = self._span(place)
        if span is None:
            raise KeyError(place)
        return span

    def _span(self, place: Place) -> tuple[int, int] | None:
        span = self._skip(0), len(self._plain.rstrip())
        for key in place:
            found = [child for child in self._children(span[0]) if child.key == key]
            if not found:
                return None
            span = found[-1].value_start, found[-1].end  # of a repeated key, the last counts
        return span

    def _children(self, start: int) -> list[_Child]:
        opening = self._plain[start]
        children: list[_Child] = []
        at = self._skip(start + 1)
        while opening in "{[" and self._plain[at] not in "}]":
            key, value_start = len(children), at
            if opening == "{":
                key, key_end = _DECODER.raw_decode(self._plain, at)
                value_start = self._skip(self._skip(key_end) + 1)
            _, end = _DECODER.raw_decode(self._plain, value_start)
            children.append(_Child(key, at, value_start, end))
            at = self._skip(end)
            if self._plain[at] == ",":
                at = self._skip(at + 1)
        return children

    def _skip(self, at: int) -> int:
        space = _SPACE.match(self._plain, at)
        return space.end() if space else at


def _without_comments(text: str) -> str:
    if "//" not in text and "/*" not in text:
        return text
    return _STRING_OR_COMMENT.sub(lambda found: found[1] or re.sub(r"[^\n]", " ", found[0]), text)
