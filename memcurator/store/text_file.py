"""One of the user's files as lines that turn back into the very same bytes."""

import codecs
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from memcurator.errors import MemcuratorError
from memcurator.files import encoding_of, write_atomically
from memcurator.redact import redact
from memcurator.text import clean

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
# A byte that is no text is held as a private-use character, since JSON has no room for surrogates.
_STRAY_BYTES = {0xDC00 + byte: 0x10FE00 + byte for byte in range(128, 256)}
_STRAY_CHARACTERS = {character: byte for byte, character in _STRAY_BYTES.items()}


class TextFile:
    """`data` is None for a file that does not exist. Each line keeps its ending."""

    def __init__(self, path: Path, data: bytes | None) -> None:
        self.path, self.data = path, data
        self._encoding = _encoding(data or b"")
        try:
            text = (data or b"").decode(self._encoding, "surrogateescape")
        except UnicodeDecodeError as error:
            raise MemcuratorError(f"{path} is damaged text; save it as UTF-8") from error
        if "\0" in text:
            raise MemcuratorError(f"{path} is a binary file, not text")
        self._mark = "\ufeff" if text.startswith("\ufeff") else ""
        self.lines = split_lines(text.removeprefix(self._mark).translate(_STRAY_BYTES))
        self.newline = ending(self.lines[0]) or "\n" if self.lines else "\n"

    @classmethod
    def read(cls, path: Path) -> "TextFile":
        try:
            return cls(path, path.read_bytes())
        except FileNotFoundError:
            return cls(path, None)
        except OSError as error:
            raise MemcuratorError(f"cannot read {path}: {error.strerror}") from error

    @property
    def text(self) -> str:
        """With plain line endings."""
        return "".join(bare(line) + "\n" if ending(line) else line for line in self.lines)

    def holding(self, lines: Sequence[str]) -> "TextFile":
        """The same file with other lines, in its own encoding. Only the last may lack an ending."""
        ended = [line if ending(line) else line + self.newline for line in lines[:-1]]
        text = "".join([self._mark, *ended, *lines[-1:]]).translate(_STRAY_CHARACTERS)
        try:
            return TextFile(self.path, text.encode(self._encoding, "surrogateescape"))
        except UnicodeEncodeError as error:
            raise MemcuratorError(
                f"{self.path.name} is saved as {self._encoding}, which has no "
                f"{text[error.start]}; save it as UTF-8 first"
            ) from error

    def save(self) -> None:
        """Permissions and links hold."""
        if self.data is None:
            self.path.unlink(missing_ok=True)
        elif self.path.exists() and self.path.stat().st_nlink > 1:
            self.path.write_bytes(self.data)  # replacing it would part it from its other names
        else:
            write_atomically(self.path, self.data, private=False)


def split_lines(text: str) -> list[str]:
    return _LINE.findall(text)


def bare(line: str) -> str:
    return line.rstrip("\r\n")


def ending(line: str) -> str:
    return line[len(bare(line)) :]


def without_secrets(lines: Sequence[str]) -> list[str]:
    """Line for line, though judged as a whole. A line that holds nothing private is untouched."""
    plain = [clean(bare(line)).replace("\n", " ") for line in lines]
    hidden = redact("\n".join(plain)).split("\n") if lines else []
    if len(hidden) != len(plain):
        hidden = list(_realigned(plain, hidden))
    return [
        line if before == after else after + ending(line)
        for line, before, after in zip(lines, plain, hidden, strict=True)
    ]


def _realigned(plain: list[str], hidden: list[str]) -> Iterable[str]:
    """A private key's many lines become one mark; blank lines then stand for the rest."""
    from difflib import SequenceMatcher

    for _, start, end, first, last in SequenceMatcher(None, plain, hidden).get_opcodes():
        yield from [*hidden[first:last], *[""] * (end - start)][: end - start]


def _encoding(data: bytes) -> str:
    encoding = encoding_of(data)
    if encoding in ("utf-16", "utf-32"):  # as such, they would be written in this machine's order
        return f"{encoding}-le" if data.startswith(codecs.BOM_UTF16_LE) else f"{encoding}-be"
    if encoding == "utf-8" and not data.isascii() and data.decode(errors="ignore").isascii():
        return "cp1252"
    return encoding
