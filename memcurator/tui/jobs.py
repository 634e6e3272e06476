"""Threads for slow work, which never hold the user up when they quit."""

import asyncio
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

Result = TypeVar("Result")

GRACE_SECONDS = 0.5
_NAME = "memcurator job"


async def in_thread(work: Callable[[], Result]) -> Result:
    """Like asyncio.to_thread, which at exit would wait for a huge session to be worked through."""
    future: Future[Result] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, name=_NAME, daemon=True).start()
    return await asyncio.wrap_future(future)


def put_keys_first() -> None:
    """One key makes dozens of system calls, and after each it waits for a busy job to yield."""
    sys.setswitchinterval(0.0005)


def let_jobs_end() -> None:
    """Give cancelled jobs a moment to save. Cutting one off is safe: every write is atomic."""
    for thread in threading.enumerate():
        if thread.name == _NAME:
            thread.join(GRACE_SECONDS)
