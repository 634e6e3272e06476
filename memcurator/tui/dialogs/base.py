"""A box over the current screen."""

from collections.abc import Callable, Iterator

from textual.widget import Widget

from memcurator.tui import keys
from memcurator.tui.keyed import Keyed, Outcome


class Dialog(Keyed):
    def on_mount(self) -> None:
        self.redraw()

    async def close(self, then: Callable[[], Outcome] = lambda: None) -> None:
        """Leave, and run `then` as a step of the screen beneath."""
        app = self.curator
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
        app = self.curator
        await self.close(lambda: app.top.failed(error))

    async def do_back(self) -> None:
        await self.close(lambda: "Cancelled.")
