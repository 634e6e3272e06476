"""A box over the current screen."""

from collections.abc import Callable

from memcurator.tui.keyed import Keyed, Outcome


class Dialog(Keyed):
    def on_mount(self) -> None:
        self.redraw()

    async def close(self, then: Callable[[], Outcome] = lambda: None) -> None:
        """Leave, and run `then` as a step of the screen beneath."""
        app = self.app
        await app.pop_screen()
        if isinstance(app.screen, Keyed):
            await app.screen.attempt(then)

    async def do_back(self) -> None:
        await self.close()
