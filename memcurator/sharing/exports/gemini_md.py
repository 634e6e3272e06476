"""A block in GEMINI.md."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from memcurator.sharing.exports.target import Target, Texts, peek
from memcurator.sharing.sync.destination import Destination

NAME = "GEMINI.md"


class _Context(Struct, rename="camel"):
    file_name: str | list[str]


class _Settings(Struct):
    context: _Context


def destination(root: Path) -> Destination:
    return Destination(root / NAME)


def context_files(root: Path) -> list[str]:
    """The names that Gemini CLI loads here."""
    for folder in (root, Path.home()):
        with suppress(msgspec.DecodeError):
            text = peek(folder / ".gemini" / "settings.json")
            names = msgspec.json.decode(text, type=_Settings).context.file_name
            return [names] if isinstance(names, str) else names
    return [NAME]


def readers(root: Path) -> set[str]:
    return {"Copilot", "Gemini CLI"} if NAME in context_files(root) else {"Copilot"}


def cautions(root: Path, _: Texts) -> Iterator[str]:
    if NAME not in context_files(root):
        yield f"Gemini CLI ignores {NAME} here, because `context.fileName` does not list it."


TARGET = Target(destination, readers, cautions)
