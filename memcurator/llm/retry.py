"""How every model is asked: with safe text, and bounded retries inside one deadline."""

import asyncio
from collections.abc import Callable

from msgspec.structs import replace

from memcurator.llm.protocol import Client, ModelError, Reply, Request, TransientError
from memcurator.model.memory import Memory

BACKOFF_SECONDS: tuple[float, ...] = (1, 2, 4)


async def ask(
    client: Client,
    request: Request,
    memory: Memory,
    seconds: float,
    progress: Callable[[str], None],
) -> Reply:
    """The reply, within `seconds` in all, however slowly a server drips or often it fails."""
    # Something may have been forgotten since the request was put together.
    request = replace(request, content=memory.safe_text(request.content))
    deadline = asyncio.get_running_loop().time() + seconds
    try:
        async with asyncio.timeout_at(deadline):
            return await _keep_trying(client, request, deadline, progress)
    except TimeoutError as late:
        cancellation = late.__context__
        if cancellation and isinstance(cancellation.__cause__, ModelError):
            raise cancellation.__cause__ from None
        raise ModelError(
            f"{client.name} did not answer within {seconds:g} s; try again, or raise llm_timeout"
        ) from None


async def _keep_trying(
    client: Client, request: Request, deadline: float, progress: Callable[[str], None]
) -> Reply:
    for backoff in BACKOFF_SECONDS:
        try:
            return await client.send(request)
        except TransientError as error:
            wait = max(error.wait, backoff)
            if asyncio.get_running_loop().time() + wait >= deadline:
                raise
        progress(f"{client.name} is busy or unreachable; trying again in {wait:.0f} s")
        await asyncio.sleep(wait)
    return await client.send(request)
