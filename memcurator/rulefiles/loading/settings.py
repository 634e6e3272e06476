"""An agent's own settings. What is missing or cannot be read says nothing."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from memcurator.errors import MemcuratorError
from memcurator.files import read_text


def peek(path: Path) -> str:
    with suppress(MemcuratorError):
        return read_text(path)
    return ""


def settings_in(path: Path) -> dict[str, object]:
    """JSON, which may hold comments and trailing commas."""
    text = peek(path)
    with suppress(ValueError, RecursionError):
        try:
            value = json.loads(text or "{}")
        except ValueError:
            value = json.loads(_without(r",(?=\s*[]}])", _without(r"//[^\n]*|/\*.*?\*/", text)))
        return value if isinstance(value, dict) else {}
    return {}


def _without(pattern: str, text: str) -> str:
    return re.sub(rf'(?s)("(?:[^"\\]|\\.)*")|{pattern}', r"\1", text)


def table(settings: Mapping[str, object], *keys: str) -> dict[str, object]:
    for key in keys:
        settings = value if isinstance(value := settings.get(key), dict) else {}
    return dict(settings)


def strings(value: object) -> list[str]:
    values = value if isinstance(value, list) else [value]
    return [each for each in values if isinstance(each, str)]
