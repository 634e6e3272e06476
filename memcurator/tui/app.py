"""The application: it holds what the screens share, and moves between them."""

import os
from collections.abc import Callable
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, cast

from textual import events
from textual.app import App

from memcurator import log
from memcurator.config import save_setting
from memcurator.tui import jobs, keys, theming
from memcurator.tui.text import WARNING
from memcurator.workspace import Workspace

if TYPE_CHECKING:
    from memcurator.model.transcript import Session
    from memcurator.tui.keyed import Keyed
    from memcurator.tui.screens.base import MainScreen
    from memcurator.workspace.sitting import Sitting
    from memcurator.workspace.staging import Staging

NARROW_BELOW = 100


def _screen(name: str) -> Callable[[], "MainScreen"]:
    """Each screen's module loads when it is first shown."""
    module = f"memcurator.tui.screens.{name}"
    return lambda: getattr(import_module(module), f"{name.title()}Screen")()


class CuratorApp(App[None], inherit_bindings=False):
    TITLE = "memcurator"
    CSS_PATH = "app.tcss"
    BINDINGS = [("ctrl+c", "quit")]  # in a dialog too
    ENABLE_COMMAND_PALETTE = False
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (NARROW_BELOW, "-wide")]
    MODES = {name: _screen(name) for name in ("inbox", "review", "memory", "sessions", "history")}

    def __init__(
        self,
        workspace: Workspace,
        *,
        everywhere: bool = False,
        sitting: "Sitting | None" = None,
        choices: "list[Session] | None" = None,
    ) -> None:
        """Opens on the inbox, on a `sitting`, or on the `choices` in a file of many."""
        colourless = "NO_COLOR" in os.environ
        self.DEFAULT_MODE = "review" if sitting else "inbox"  # type: ignore[misc]
        super().__init__(ansi_color=colourless or None)
        self.workspace = workspace
        self.everywhere = everywhere
        self.sitting = sitting
        self._choices = choices
        self.crash_log = ""
        self.animation_level = "none"

        settings = workspace.settings
        if settings.keys:
            keys.check_remapping(settings.keys, str(workspace.home.settings_file))
        self.themes, self._complaints = theming.load_themes(workspace.home)
        for theme in self.themes.values():
            self.register_theme(theme)
        chosen = theming.WITHOUT_COLOUR if colourless else settings.theme
        if chosen not in self.themes:
            self._complaints.append(f"{workspace.home.settings_file}: no theme is named {chosen}.")
        self.theme = chosen if chosen in self.themes else theming.DEFAULT

    @cached_property
    def staging(self) -> "Staging":
        from memcurator.workspace.staging import Staging

        return Staging(self.workspace)

    @property
    def main(self) -> "MainScreen":
        """The screen beneath any dialogs."""
        return cast("MainScreen", self.screen_stack[0])

    @property
    def top(self) -> "Keyed":
        return cast("Keyed", self.screen)

    @property
    def is_narrow(self) -> bool:
        return self.size.width < NARROW_BELOW

    async def on_mount(self) -> None:
        await self.go(self.current_mode)
        if self._choices:
            from memcurator.tui.screens.opening import pick_session

            await pick_session(self.main, self._choices)
        if self._complaints:
            self.main.say(" ".join(self._complaints), WARNING)

    def on_unmount(self) -> None:
        jobs.let_jobs_end()

    async def on_event(self, event: events.Event) -> None:
        """A key's action ends before the next key is read, whichever screen that then finds."""
        is_key = isinstance(event, events.Key) and not event.is_forwarded
        if not (is_key and await self.top.take(cast("events.Key", event))):
            await super().on_event(event)

    async def go(self, name: str, message: str = "") -> None:
        await self.switch_mode(name)
        self.main.say(message)
        await self.main.attempt(self.main.enter)

    async def review(self, sitting: "Sitting", message: str = "") -> None:
        """Reopening the review in hand keeps its undo steps, and its request to a model."""
        if not (self.sitting and self.sitting.is_same_as(sitting)):
            self.sitting = sitting
        await self.go("review", message)

    def choose_theme(self, name: str) -> str:
        if self.no_color:
            return "NO_COLOR is set, so themes are off."
        self.theme = name
        save_setting(self.workspace.home, "theme", name)
        return f"The theme is now {name}."

    def _handle_exception(self, error: Exception) -> None:
        """Textual would print every local variable, and with them the transcript's secrets."""
        cause = getattr(error, "error", error)  # a failed worker wraps it
        self.crash_log = str(log.record_crash(self.workspace.home, "app", cause))
        super()._handle_exception(error)

    def _print_error_renderables(self) -> None:
        self._exit_renderables.clear()
