"""The application: its screens, its theme, and where it opens."""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING

from memcurator import log
from memcurator.curator import Curator
from memcurator.tui import jobs, keys, theming
from memcurator.tui.screens.base import TABS
from memcurator.tui.shell import NARROW_BELOW, Shell
from memcurator.tui.text import WARNING, is_colourless

if TYPE_CHECKING:
    from memcurator.model.transcript import Session
    from memcurator.review.review import Review
    from memcurator.tui.screens.base import MainScreen


def _screen(name: str) -> Callable[[], "MainScreen"]:
    """Each screen's module loads when it is first shown."""
    module = f"memcurator.tui.screens.{name}"
    return lambda: getattr(import_module(module), f"{name.title()}Screen")()


class CuratorApp(Shell, inherit_bindings=False):
    TITLE = "memcurator"
    CSS_PATH = "app.tcss"
    BINDINGS = [("ctrl+c", "quit")]  # in a dialog too
    ENABLE_COMMAND_PALETTE = False
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (NARROW_BELOW, "-wide")]
    MODES = {name: _screen(name) for name in TABS if name != "sessions"}

    def __init__(
        self,
        curator: Curator,
        *,
        everywhere: bool = False,
        opened: "Review | None" = None,
        choices: "list[Session] | None" = None,
    ) -> None:
        """Opens on the inbox, on an `opened` review, or on the `choices` in a file of many."""
        self.DEFAULT_MODE = "review" if opened else "inbox"  # type: ignore[misc]
        super().__init__(ansi_color=is_colourless() or None)
        self.curator = curator
        self.everywhere = everywhere
        self.opened = (curator, opened) if opened else None
        self._choices = choices
        self.crash_log = ""
        self.animation_level = "none"

        settings = curator.settings
        if settings.keys:
            keys.check_remapping(settings.keys, str(curator.home.settings_file))
        self.themes, self._complaints = theming.load_themes(curator.home)
        for theme in self.themes.values():
            self.register_theme(theme)
        chosen = theming.WITHOUT_COLOUR if is_colourless() else settings.theme
        if chosen not in self.themes:
            self._complaints.append(f"{curator.home.settings_file}: no theme is named {chosen}.")
        self._complaints += curator.notices()
        self.theme = chosen if chosen in self.themes else theming.DEFAULT

    async def on_mount(self) -> None:
        jobs.put_keys_first()
        await self.go(self.current_mode)
        if self._choices:
            from memcurator.tui.dialogs.opening import pick_session

            await pick_session(self.main, self._choices)
        if self._complaints:
            self.main.say(" ".join(self._complaints), WARNING)

    def on_unmount(self) -> None:
        jobs.let_jobs_end()

    def _handle_exception(self, error: Exception) -> None:
        """Textual would print every local variable, and with them the transcript's secrets."""
        cause = getattr(error, "error", error)  # a failed worker wraps it
        self.crash_log = str(log.record_crash(self.curator.home, "app", cause))
        super()._handle_exception(error)

    def _print_error_renderables(self) -> None:
        self._exit_renderables.clear()
