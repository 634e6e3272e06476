"""A box over the current screen."""

import math
import time
from collections.abc import Callable, Iterator
from typing import Self

from textual import events
from textual.widget import Widget

from memcurator.model.progress import Progress
from memcurator.tui import keys
from memcurator.tui.keyed import Keyed, Outcome, Result
from memcurator.tui.shell import Shell, shell_of

REACTION_SECONDS = 0.3


class Dialog(Keyed):
    _open_from = _delay = 0.0

    @property
    def shell(self) -> Shell:
        return shell_of(self)

    def on_mount(self) -> None:
        self.redraw()

    def guarded(self, *, unasked: bool = False) -> Self:
        """For a question that no key typed before it was on screen may answer.

        A key that follows at once on one that opened `unasked` was meant for the screen beneath.
        """
        self._open_from = math.inf
        self._delay = REACTION_SECONDS if unasked else 0
        return self

    def on_screen_resume(self) -> None:
        def open_up() -> None:
            self._open_from = time.monotonic() + self._delay

        if self._open_from == math.inf:
            self.call_after_refresh(open_up)

    async def take(self, event: events.Key) -> bool:
        return event.time < self._open_from or await super().take(event)

    async def close(self, then: Callable[[], Outcome] = lambda: None) -> None:
        """Leave, and run `then` as a step of the screen beneath."""
        app = self.shell
        if app.screen is self:
            await app.pop_screen()
            await app.top.attempt(then)

    async def do_back(self) -> None:
        await self.close()


class Waiting(Dialog):
    """Nothing but a status line, for the progress of a job. Closing it cancels the job."""

    KEYS = keys.WAITING

    def body(self) -> Iterator[Widget]:
        yield from ()

    async def failed(self, error: Exception) -> None:
        app = self.shell
        await self.close(lambda: app.top.failed(error))

    async def do_back(self) -> None:
        await self.close(lambda: "Cancelled.")


async def wait_for(
    screen: Keyed, label: str, work: Callable[[Progress], Result], then: Callable[[Result], Outcome]
) -> None:
    """For a job whose end changes the screen: until then the only key is to cancel it."""
    dialog = Waiting()
    await screen.app.push_screen(dialog)
    dialog.in_background(label, work, lambda result: dialog.close(lambda: then(result)))
