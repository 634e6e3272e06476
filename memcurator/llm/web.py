"""What the HTTP clients share: keys from the environment, and a connection that explains itself."""

import os
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager
from typing import TYPE_CHECKING, TypeVar
from urllib.parse import urlsplit

from memcurator.llm import complaints
from memcurator.llm.protocol import ModelError, NotSetUp, Throttled, TransientError, quoted
from memcurator.redact import redact

if TYPE_CHECKING:
    import httpx2

_RETRIED_STATUSES = frozenset({408, 500, 502, 503, 504, 529})

Http = TypeVar("Http")


def key_in(variable: str) -> str:
    """The key that a variable holds, or "". An HTTP library would quote a malformed one."""
    key = os.environ.get(variable, "").strip()
    if not all("!" <= character <= "~" for character in key):
        raise NotSetUp(
            f"{variable} holds a space, a line break or a non-ASCII letter; copy it again"
        )
    return key


def is_address(url: str) -> bool:
    """Whether `url` names a server and holds no secret, so that it can be saved."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    return parts.scheme in ("http", "https") and bool(parts.hostname) and redact(url) == url


def is_loopback(url: str) -> bool:
    from ipaddress import ip_address

    try:
        host = urlsplit(url).hostname or ""
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


def refusal(name: str, status: int, words: str, key: str, wait: float) -> ModelError | None:
    """What an HTTP error means from any provider; None for one that needs advice of its own."""
    said = said_with(status, words, key)
    if status == 402 or complaints.NO_CREDIT.search(words):
        return complaints.no_credit(name, said)
    if status == 429:
        when = f"{wait:,.0f} s" if wait >= 1 else "a minute"
        return Throttled(f"{name} is at its rate limit{said}; try again in {when}", wait)
    if status == 413 or (status not in (401, 403) and complaints.OVERFLOW.search(words)):
        return complaints.too_long(name, said)
    if status in _RETRIED_STATUSES:
        return TransientError(f"{name} is busy, loading or failing{said}; try again later", wait)
    return complaints.over_limit(name, words.replace(key, "")) if status == 400 else None


def said_with(status: int, words: str, key: str) -> str:
    return quoted(f"HTTP {status}: {words}".removesuffix(": "), key)


def retry_after(headers: Mapping[str, str]) -> float:
    return seconds_in(headers.get("retry-after", ""))


def seconds_in(text: str) -> float:
    """The number in `12`, `12s` or `1.5s`; 0 for anything else."""
    number = text.strip().removesuffix("s")
    return float(number) if number.replace(".", "", 1).isdecimal() else 0


@asynccontextmanager
async def connection(url: str, setting: str, key: str) -> AsyncIterator["httpx2.AsyncClient"]:
    """A client for `url`, which `setting` chose. It follows no redirect, so a key stays put."""
    import httpx2

    with explained(url, setting, key):
        async with made(httpx2.AsyncClient, url, None, key) as http:
            yield http


def made(kind: Callable[..., Http], url: str, seconds: float | None, key: str) -> Http:
    try:
        # A proxy has no business with a request that is meant to stay on this machine.
        return kind(timeout=seconds, trust_env=not is_loopback(url))
    except (ImportError, ValueError, OSError) as error:
        raise NotSetUp(
            f"cannot set up a connection{quoted(error, key)}; check the proxy and SSL variables"
        ) from None


@contextmanager
def explained(url: str, setting: str, key: str) -> Iterator[None]:
    import httpx2

    shown = redact(url)
    try:
        parts = httpx2.URL(url)
        if parts.scheme not in ("http", "https") or not parts.host or (parts.port or 0) > 65535:
            raise httpx2.InvalidURL(shown)
        yield
    except httpx2.InvalidURL:
        raise NotSetUp(f"{setting} must be an http:// or https:// address, not {shown}") from None
    except (httpx2.ConnectError, httpx2.ProxyError, httpx2.UnsupportedProtocol) as error:
        raise NotSetUp(
            f"cannot reach {shown}{quoted(error, key)}; check the network, the server and {setting}"
        ) from None
    except httpx2.HTTPError as error:
        raise TransientError(
            f"the connection to {shown} broke{quoted(error, key)}; try again later"
        ) from None
