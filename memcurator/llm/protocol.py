"""What a model is asked, what it gives back, and how it can fail."""

from typing import Any, Protocol

from msgspec import Struct

from memcurator.errors import MemcuratorError
from memcurator.redact import redact
from memcurator.text import one_line, shorten

_QUOTED_LENGTH = 300


class Request(Struct, frozen=True):
    instructions: str
    content: str
    schema: dict[str, Any]


class Reply(Struct, frozen=True):
    text: str
    tokens: int = 0  # read and written; 0 when the provider does not say
    warnings: tuple[str, ...] = ()


class Client(Protocol):
    """Making one needs no key and no network. What is not set up shows on `send`."""

    name: str
    destination: str
    notice: str  # what the user should know before anything is sent
    chunk_bytes: int  # how much transcript suits one request

    def body(self, request: Request) -> dict[str, Any] | str:
        """Exactly what `send` hands over."""

    async def send(self, request: Request) -> Reply:
        """One attempt, with no time limit of its own."""


class ModelError(MemcuratorError):
    """A model gave no usable answer."""


class TransientError(ModelError):
    """Another attempt may work, after `wait` seconds if the provider named a time."""

    def __init__(self, message: str, wait: float = 0) -> None:
        super().__init__(message)
        self.wait = wait


def quoted(said: object, key: str = "") -> str:
    """A provider's own words in brackets, safe to show and to log. Servers do echo keys."""
    text = str(said or "")
    text = redact(one_line(text.replace(key, "[redacted key]") if key else text))
    return f" ({shorten(text, _QUOTED_LENGTH).rstrip('.')})" if text else ""
