"""What the screens share: the project, the review in hand, the staged changes, and each other."""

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
    from memcurator.review.open_review import OpenReview
    from memcurator.review.staging import Staging

NARROW_BELOW = 100


class Shell(App[None], inherit_bindings=False):
    """The app as a screen sees it. It knows no screen by its class."""

    curator: Curator
    everywhere: bool  # whether the inbox opens on all projects
    opened: "OpenReview | None"
    themes: dict[str, Theme]
    last_written: Written | None = None

    @cached_property
    def staging(self) -> "Staging":
        from memcurator.review.staging import Staging

        return Staging(self.curator.store)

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

    def curator_of(self, opened: "OpenReview") -> Curator:
        """A review may be of another project's session."""
        return self.curator.at(opened.inbox.checkout.root)

    async def on_event(self, event: events.Event) -> None:
        """A key's action ends before the next key is read, whichever screen that then finds."""
        is_key = isinstance(event, events.Key) and not event.is_forwarded
        if not (is_key and await self.top.take(cast("events.Key", event))):
            await super().on_event(event)

    async def go(self, name: str, message: str = "") -> None:
        await self.switch_mode(name)
        self.main.say(message)
        await self.main.attempt(self.main.enter)

    async def review(self, opened: "OpenReview", message: str = "") -> None:
        """Reopening the review in hand keeps its undo steps, and its request to a model."""
        if not (self.opened and self.opened.is_same_as(opened)):
            self.opened = opened
        await self.go("review", message)

    def choose_theme(self, name: str) -> str:
        if self.no_color:
            return "NO_COLOR is set, so themes are off."
        self.theme = name
        save_setting(self.curator.home, "theme", name)
        return f"The theme is now {name}."


def shell_of(screen: Keyed) -> Shell:
    return cast("Shell", screen.app)
