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

    @property
    def tokens(self) -> int:
        """Roughly. Bytes follow tokens far better than characters do, across scripts."""
        return len((self.instructions + self.content).encode(errors="replace")) // 4


class Reply(Struct, frozen=True):
    text: str
    tokens: int = 0  # read and written; 0 when the provider does not say
    warnings: tuple[str, ...] = ()


class Client(Protocol):
    """Making one needs no key and no network. What is not set up shows on `send`."""

    label: str  # what a user would call it: "Claude Code"
    name: str  # the model, as exactly as it is known
    vendor: str  # who receives the text
    seen_formats: frozenset[str]  # of transcripts whose sessions that vendor has already seen
    destination: str
    notice: str  # what the user should know before anything is sent
    chunk_bytes: int  # how much transcript suits one request

    def body(self, request: Request) -> dict[str, Any] | str:
        """Exactly what `send` hands over."""

    async def send(self, request: Request) -> Reply:
        """One attempt, with no time limit of its own.

        A client that is cancelled while its provider keeps failing gives that ModelError as the
        cancellation's cause, so that a deadline can be explained.
        """


class ModelError(MemcuratorError):
    """A model gave no usable answer."""


class NotSetUp(ModelError):
    """Every request would fail alike until the user installs, logs in or changes a setting."""


class RateLimited(ModelError):
    """A rate limit or quota is reached. Further requests are of no use for now."""


class TransientError(ModelError):
    """Another attempt may work, after `wait` seconds if the provider named a time."""

    def __init__(self, message: str, wait: float = 0) -> None:
        super().__init__(message)
        self.wait = wait


class Throttled(TransientError, RateLimited):
    """A rate limit that may lift within the deadline."""


def quoted(said: object, key: str = "") -> str:
    """A provider's own words in brackets, safe to show and to log. Servers do echo keys."""
    text = str(said or "")
    text = redact(one_line(text.replace(key, "[redacted key]") if key else text))
    return f" ({shorten(text, _QUOTED_LENGTH).rstrip('.')})" if text else ""
