"""A time limit that works on every system and on any blocking call."""

import _thread
from collections.abc import Callable

from memcurator.errors import MemcuratorError

Fields = dict[str, object]


def within(seconds: float, what: str, work: Callable[[], Fields]) -> Fields:
    """The work's result. If it is late, it is abandoned and ends with the process."""
    outcome: list[Fields | BaseException] = []
    running = _thread.allocate_lock()

    def attempt() -> None:
        try:
            outcome.append(work())
        except BaseException as error:
            outcome.append(error)
        running.release()

    running.acquire()
    _thread.start_new_thread(attempt, ())  # `threading` would cost a tenth of the hook's time
    if not running.acquire(timeout=seconds):
        raise MemcuratorError(f"gave up waiting for {what} after {seconds:g} s")
    if isinstance(outcome[0], BaseException):
        raise outcome[0]
    return outcome[0]
