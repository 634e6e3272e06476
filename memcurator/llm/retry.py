"""How every model is asked: with safe text, and bounded retries inside one deadline."""

import asyncio
from collections.abc import Callable

from msgspec.structs import replace

from memcurator.llm.protocol import Client, ModelError, Reply, Request, TransientError
from memcurator.model.memory import Memory

BACKOFF_SECONDS: tuple[float, ...] = (1, 2, 4)


async def ask(
    client: Client, request: Request, memory: Memory, seconds: float, report: Callable[[str], None]
) -> Reply:
    """The reply within `seconds`, however often the server fails, unless the model is at work."""
    # Something may have been forgotten since the request was put together.
    request = replace(request, content=memory.safe_text(request.content))
    now = asyncio.get_running_loop().time
    deadline = asyncio.timeout_at(now() + seconds)

    def alive(limits: float) -> None:
        if not deadline.expired():
            deadline.reschedule(now() + limits * seconds)

    async def keep_trying() -> Reply:
        for backoff in BACKOFF_SECONDS:
            try:
                return await client.send(request, alive)
            except TransientError as error:
                if now() + (wait := max(error.wait, backoff)) >= (deadline.when() or 0):
                    raise
            report(f"{client.name} is busy or unreachable; trying again in {wait:.0f} s")
            await asyncio.sleep(wait)
        return await client.send(request, alive)

    try:
        async with deadline:
            reply = await keep_trying()
    except TimeoutError as late:
        cancellation = late.__context__
        if cancellation and isinstance(cancellation.__cause__, ModelError):
            raise cancellation.__cause__ from None
        raise ModelError(
            f"{client.name} did not answer within {seconds:g} s; try again, or raise llm_timeout"
        ) from None
    if not reply.text.strip():
        raise ModelError(f"{client.name} sent an empty reply; try again, or use another model")
    return reply
