"""How a long job reports to whoever waits for it."""

from collections.abc import Callable

# Told how much is done, and of how much. It may raise Cancelled to stop the job.
Progress = Callable[[int, int], None]
