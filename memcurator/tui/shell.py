"""What the screens share: the project, the review in hand, the model at work, and each other."""

from functools import cached_property
from typing import TYPE_CHECKING, cast

from textual import events
from textual.app import App
from textual.theme import Theme

from memcurator.config import save_setting
from memcurator.curator import Curator
from memcurator.store import Written
from memcurator.tui.keyed import Keyed

if TYPE_CHECKING:
    from memcurator.review.review import Review
    from memcurator.tui.model_run import ModelRun

NARROW_BELOW = 100


class Shell(App[None], inherit_bindings=False):
    """The app as a screen sees it. It knows no screen by its class."""

    curator: Curator
    everywhere: bool  # whether the inbox opens on all projects
    themes: dict[str, Theme]
    opened: "tuple[Curator, Review] | None" = None  # it may be of another project
    last_written: Written | None = None
    activity = ""  # what the model is doing, for every status line
    reviewed = False  # whether the Inbox lists the reviewed sessions instead
    keys_pressed = 0
    asked = False  # whether the question about a model has been put in this run

    @cached_property
    def model(self) -> "ModelRun":
        from memcurator.tui.model_run import ModelRun

        return ModelRun(self, self._show_activity)

    @property
    def main(self) -> Keyed:
        """The screen beneath any dialogs."""
        return cast("Keyed", self.screen_stack[0])

    @property
    def top(self) -> Keyed:
        return cast("Keyed", self.screen)

    @property
    def is_narrow(self) -> bool:
        return self.size.width < NARROW_BELOW

    async def on_event(self, event: events.Event) -> None:
        """A key's action ends before the next key is read, whichever screen that then finds."""
        is_key = isinstance(event, events.Key) and not event.is_forwarded
        self.keys_pressed += is_key
        if not (is_key and await self.top.take(cast("events.Key", event))):
            await super().on_event(event)

    async def go(self, name: str, message: str = "") -> None:
        await self.switch_mode(name)
        self.main.say(message)
        await self.main.attempt(self.main.enter)

    async def review(self, owner: Curator, review: "Review", message: str = "") -> None:
        self.opened = owner, review
        await self.go("review", message)

    def choose_theme(self, name: str) -> str:
        if self.no_color:
            return "NO_COLOR is set, so themes are off."
        self.theme = name
        save_setting(self.curator.home, "theme", name)
        return f"The theme is now {name}."

    def _show_activity(self, activity: str) -> None:
        self.activity = activity
        self.top.redraw()


def shell_of(screen: Keyed) -> Shell:
    return cast("Shell", screen.app)
