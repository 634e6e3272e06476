"""What a model is asked, what it gives back, and how it can fail."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

from msgspec import Struct

from memcurator.errors import MemcuratorError
from memcurator.redact import redact
from memcurator.text import one_line, shorten

INSTRUCTION_TOKENS = 2100  # the most that a task's take, with what frames its data
MAX_REPLY_BYTES = 16_000_000
_QUOTED_LENGTH = 300

# Says that the model is at work, and for how many time limits it may be silent from now.
Alive = Callable[[float], None]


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


class Client(ABC):
    """Making one needs no key and no network. What is not set up shows on `send`."""

    label: str  # what a user would call it: "Claude Code"
    name: str  # the model, as exactly as it is known
    destination: str
    notice: str  # what the user should know before anything is sent, and who pays
    seen_formats: frozenset[str] = frozenset()  # of sessions that its vendor has already seen
    chunk_bytes = 200_000

    def room(self) -> tuple[int, str]:
        """How many bytes of data suit one request, and a caveat if that is a guess."""
        return self.chunk_bytes, ""

    @abstractmethod
    def body(self, request: Request) -> dict[str, Any] | str:
        """Exactly what `send` hands over."""

    @abstractmethod
    async def send(self, request: Request, alive: Alive) -> Reply:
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
