"""Reading JSON whose shape nobody promises. An odd field costs that field, never the record."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from memcurator import clock
from memcurator.errors import MemcuratorError
from memcurator.files import read_text

_TEXT_KEYS = ("text", "output", "result", "content", "error", "message", "value")
_MAX_TEXT_DEPTH = 8
_MAX_FILE_BYTES = 8 << 20
_LATEST_SECONDS = 1e11  # the year 5138; a larger count is of a smaller unit
TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from typing import Any

# Patterns are compiled when first used, which most hooks never do.
_DRIVE = r"/[A-Za-z]:"


class Json:
    """Any decoded value. What is absent, or of another type than asked for, reads as empty."""

    __slots__ = ("value",)

    def __init__(self, value: "Any" = None) -> None:
        self.value = value

    def __getitem__(self, key: str) -> "Json":
        return Json(self.value.get(key) if type(self.value) is dict else None)

    def __contains__(self, key: str) -> bool:
        return type(self.value) is dict and key in self.value

    def __iter__(self) -> Iterator["Json"]:
        return map(Json, self.value if type(self.value) is list else ())

    def __bool__(self) -> bool:
        return bool(self.value)

    def items(self) -> Iterator[tuple[str, "Json"]]:
        fields = self.value if type(self.value) is dict else {}
        return ((key, Json(value)) for key, value in fields.items())

    def one_or_many(self) -> list["Json"]:
        return list(self) if type(self.value) is list else [self]

    @property
    def text(self) -> str:
        return str(self.value) if type(self.value) in (str, int) else ""

    @property
    def texts(self) -> list[str]:
        return [each.text for each in self.one_or_many() if each.text]

    @property
    def number(self) -> int:
        return self.value if type(self.value) is int else 0

    @property
    def prose(self) -> str:
        return prose(self.value)

    @property
    def time(self) -> str:
        return stamp(self.value)

    @property
    def parsed(self) -> "Json":
        """The object or array that a string spells; any other value as it is."""
        if type(self.value) is not str or not self.value.startswith(("{", "[")):
            return self
        try:
            return Json(json.loads(self.value, strict=False))
        except (ValueError, RecursionError):
            return self


def prose(content: object, depth: int = 0) -> str:
    """The text of a string, a block or a list of either."""
    if isinstance(content, str):
        return content
    if depth < _MAX_TEXT_DEPTH and isinstance(content, list):
        return "\n".join(filter(None, [prose(part, depth + 1) for part in content]))
    if depth < _MAX_TEXT_DEPTH and isinstance(content, dict):
        return prose(next(filter(None, map(content.get, _TEXT_KEYS)), ""), depth + 1)
    return ""


def stamp(when: object) -> str:
    """A time as `clock.stamp` gives it; empty if this is none."""
    parsed = moment(when)
    return clock.stamp(parsed) if parsed else ""


def moment(when: object) -> datetime | None:
    """From ISO 8601, or a count of seconds or smaller units since the epoch."""
    with suppress(ValueError, OverflowError, OSError):
        if isinstance(when, str):
            when = float(when) if when.isdigit() else datetime.fromisoformat(when).timestamp()
        if isinstance(when, int | float) and 0 < when < _LATEST_SECONDS**2:
            while when > _LATEST_SECONDS:
                when /= 1000
            return datetime.fromtimestamp(when, UTC)
    return None


def path_of_uri(uri: str) -> str:
    """The path in a `file:` or remote editor address."""
    from urllib.parse import unquote

    path = unquote(re.sub(r"^[\w+-]+://[^/]*", "", uri))
    return path[1:] if re.match(_DRIVE, path) else path


def text_in(path: Path) -> str:
    """Another program's small file, such as its settings; empty if it cannot be had."""
    with suppress(OSError, MemcuratorError):
        if path.is_file() and path.stat().st_size <= _MAX_FILE_BYTES:
            return read_text(path).strip()
    return ""


def json_in(path: Path) -> Json:
    """Settings may hold comments and trailing commas."""
    text = text_in(path)
    found = Json(text).parsed
    if text and found.value is text:
        for extra in (r"//[^\n]*|/\*.*?\*/", r",(?=\s*[]}])"):
            text = re.sub(rf'(?s)("(?:[^"\\]|\\.)*+")|{extra}', r"\1", text)
        return Json(text.strip()).parsed
    return found
