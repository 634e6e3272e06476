"""What every screen and dialog shares: keys from the table, a status line and a footer."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from inspect import isawaitable
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar, cast

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.screen import Screen
from textual.widget import Widget

from memcurator.errors import Cancelled, MemcuratorError
from memcurator.text import one_line
from memcurator.tui import keys
from memcurator.tui.text import KEY, MUTED, WARNING, Block, Part, line, progress_bar, spread
from memcurator.tui.widgets.bar import Bar, button
from memcurator.tui.widgets.lines import Pane

if TYPE_CHECKING:
    from textual.widgets import Input

    from memcurator.tui.app import CuratorApp

Result = TypeVar("Result")
Progress = Callable[[int, int], None]
Outcome = str | None | Awaitable[str | None]

FAR = 10**9
WHILE_TYPING = ("open", "add", "back", "up", "down")


class Keyed(Screen[None], inherit_bindings=False):
    """A key runs the method `do_<action>`.

    What that returns, or the MemcuratorError that it raises, goes to the status line. Keys are
    handled one at a time and in order, so typing ahead of the screen is safe.
    """

    KEYS: ClassVar[keys.Keys] = ()
    AUTO_FOCUS = ""

    def __init_subclass__(cls, **options: Any) -> None:
        cls.BINDINGS = [
            Binding(key.keys, f"perform('{key.action}')", priority=True, id=key.action)
            for key in cls.KEYS
        ]
        super().__init_subclass__(inherit_bindings=False)

    def __init__(self) -> None:
        super().__init__()
        self.status, self.footer = Bar("status"), Bar("footer")
        self.filter = ""
        self._query: Input | None = None
        self._message: Part = ""
        self._activities: dict[str, str] = {}

    @property
    def curator(self) -> "CuratorApp":
        return cast("CuratorApp", self.app)

    @property
    def moved(self) -> Pane:
        """What the moving keys move."""
        raise NotImplementedError

    def body(self) -> Iterator[Widget]:
        raise NotImplementedError

    def draw(self) -> None:
        """Bring the body up to date with the state."""

    def standing(self) -> Part:
        """What the status line says while there is no news."""
        return ""

    def applies(self, action: str) -> bool:
        """Whether the footer should offer an action now."""
        return True

    def compose(self) -> ComposeResult:
        yield from self.body()
        yield Widget(self.status, self.footer, id="foot")

    def on_resize(self) -> None:
        self.redraw()

    def redraw(self) -> None:
        try:
            self.draw()
        except MemcuratorError as error:
            self._message = (one_line(str(error)), WARNING)
        self._draw_foot()

    def say(self, message: str, style: str = "") -> None:
        self._message = (one_line(message), style)
        self._draw_foot()

    def busy(self, activity: str, job: str) -> None:
        """Say at the end of the status line what a background job is doing, or that it is over."""
        self._activities[job] = activity
        self._draw_foot()

    def key_for(self, action: str) -> str:
        key = next(key for key in self.KEYS if key.action == action)
        return keys.names(key, self.curator.workspace.settings.keys)[0]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self._query is None or action != "perform" or parameters[0] in WHILE_TYPING

    async def action_perform(self, action: str) -> None:
        self._message = ""
        if self._query and action not in ("up", "down"):
            await self.attempt(lambda: self._stop_typing(keep=action != "back"))
        else:
            await self.attempt(getattr(self, f"do_{action}"))

    def on_bar_pressed(self, event: Bar.Pressed) -> None:
        self.app.call_later(self.action_perform, event.action)

    async def attempt(self, step: Callable[[], Outcome]) -> None:
        try:
            outcome = step()
            if message := (await outcome if isawaitable(outcome) else outcome):
                self._message = one_line(message)
        except MemcuratorError as error:
            self._message = (one_line(str(error)), WARNING)
        if self.is_attached:
            self.redraw()

    def in_background(
        self, label: str, work: Callable[[Progress], Result], then: Callable[[Result], Outcome]
    ) -> None:
        """Run `work` in a thread. Starting another under the same label cancels it."""
        from textual.worker import get_current_worker

        async def run() -> None:
            worker, loop, shown = get_current_worker(), asyncio.get_running_loop(), label

            def progress(done: int, total: int) -> None:
                nonlocal shown
                if worker.is_cancelled:
                    raise Cancelled
                if (bar := progress_bar(label, done, total)) != shown:
                    shown = bar
                    loop.call_soon_threadsafe(self.busy, shown, label)

            self.busy(f"{label}...", label)
            try:
                result = await asyncio.to_thread(work, progress)
            except MemcuratorError as error:
                self.say(str(error), WARNING)
            else:
                await self.attempt(lambda: then(result))
            finally:
                self.busy("", label)

        self.run_worker(run, group=label, exclusive=True)

    async def show_text(self, title: str, blocks: list[Block]) -> None:
        from memcurator.tui.dialogs.simple import Pager

        await self.app.push_screen(Pager(title, blocks))

    def do_down(self) -> None:
        self.moved.move(1)

    def do_up(self) -> None:
        self.moved.move(-1)

    def do_first(self) -> None:
        self.moved.move(-FAR)

    def do_last(self) -> None:
        self.moved.move(FAR)

    def do_page_down(self) -> None:
        self.moved.move(self.moved.size.height // 2)

    def do_page_up(self) -> None:
        self.moved.move(-(self.moved.size.height // 2))

    async def do_filter(self) -> None:
        from textual.widgets import Input

        self._query = Input(self.filter, self.filter_hint(), id="query", compact=True)
        await self.query_one("#foot").mount(self._query, before=self.status)
        self.set_focus(self._query)

    def filter_hint(self) -> str:
        return "type to filter"

    def refilter(self) -> None:
        """The filter's text has changed."""

    async def on_input_changed(self, event: "Input.Changed") -> None:
        if event.input is self._query and event.value == event.input.value:
            self._message = ""
            await self.attempt(lambda: self.set_filter(event.value))

    def set_filter(self, text: str) -> None:
        if text != self.filter:
            self.filter = text
            self.refilter()

    async def _stop_typing(self, *, keep: bool) -> None:
        query, self._query = self._query, None
        if query:
            await settled(query)
            self.set_focus(None)
            await query.remove()
            self.set_filter(query.value if keep else "")

    def _draw_foot(self) -> None:
        width = self.app.size.width - 2
        message = line(self._message)
        # News may take several lines, so that the end of an error can be read.
        *lines, last = Block(message, most=4).lines(width) if message.plain else [self.standing()]
        filtered = f"/{self.filter}" if self.filter and not self._query else ""
        aside = next(filter(None, self._activities.values()), filtered)
        last = spread(last, (aside, MUTED), width).rstrip()
        self.status.show(Content("\n").join([*map(line, lines), last]))
        self.footer.show(self._offered_keys(width))

    def _offered_keys(self, width: int) -> Content:
        """As many as fit; the way to the help and the way out always do."""
        offers = {
            key.action: button(key.action, (self.key_for(key.action), KEY), f" {key.label}  ")
            for key in self.KEYS
            if key.label and self.applies(key.action)
        }
        if self._query:
            return line(("enter", KEY), " keep  ", ("esc", KEY), " clear")
        last = line(*(offers.pop(action) for action in ("help", "quit") if action in offers))
        shown = line()
        for offer in offers.values():
            if shown.cell_length + offer.cell_length + last.cell_length > width + 2:
                break
            shown += offer
        return shown + last


async def settled(widget: Widget) -> None:
    """Wait until a field has taken in the keys that were typed ahead of this one."""
    for target in (widget.screen, widget):
        done = asyncio.Event()
        if target.call_later(done.set):
            await done.wait()
