"""What every screen and dialog shares: keys from the table, a status line and a footer."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from inspect import isawaitable
from typing import TYPE_CHECKING, ClassVar, Protocol, TypeVar, cast

from textual import events
from textual.app import ComposeResult
from textual.content import Content
from textual.screen import Screen
from textual.widget import Widget

from memcurator import log
from memcurator.errors import Cancelled, MemcuratorError
from memcurator.model.progress import Progress
from memcurator.text import one_line
from memcurator.tui import keys
from memcurator.tui.jobs import in_thread
from memcurator.tui.text import KEY, MUTED, WARNING, Block, Part, line, progress_bar, spread
from memcurator.tui.widgets.bar import Bar, button
from memcurator.tui.widgets.lines import Pane

if TYPE_CHECKING:
    from textual.widgets import Input

    from memcurator.curator import Curator

Result = TypeVar("Result")
Outcome = str | None | Awaitable[str | None]

FAR = 10**9
_ARROWS = ("up", "down")


class _App(Protocol):
    curator: "Curator"
    activity: str


class Keyed(Screen[None], inherit_bindings=False):
    """A key runs the method `do_<action>`.

    What that returns, or the error that it raises, goes to the status line. Keys are
    handled one at a time and in order, so typing ahead of the screen is safe.
    """

    KEYS: ClassVar[keys.Keys] = ()
    WHILE_TYPING: ClassVar[dict[str, str]] = {"enter": "keep_filter", "escape": "clear_filter"}
    AUTO_FOCUS = ""
    moved: Pane  # what the moving keys move

    def __init__(self) -> None:
        super().__init__()
        self.status, self.footer = Bar("status"), Bar("footer")
        self.filter = ""
        self._query: Input | None = None
        self._message: Part = ""
        self._activities: dict[str, str] = {}

    @property
    def curator(self) -> "Curator":
        return cast("_App", self.app).curator

    def body(self) -> Iterator[Widget]:
        raise NotImplementedError

    def enter(self) -> Outcome:
        """The screen is about to be shown, perhaps again."""
        return None

    def follow(self) -> Outcome:
        """A model has just saved something."""
        return None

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
        except Exception as error:
            self._message = (self.explained(error), WARNING)
        self._draw_foot()

    def say(self, message: str, style: str = "") -> None:
        self._message = message and (one_line(message), style)
        self._draw_foot()

    def busy(self, activity: str, job: str) -> None:
        """Say at the end of the status line what a background job is doing, or that it is over."""
        self._activities[job] = activity
        self._draw_foot()

    def key_for(self, action: str) -> str:
        key, remapped = keys.find(action, self.KEYS), self.curator.settings.keys
        return next(iter(keys.names(key, remapped, self.KEYS)), "(no key)")

    def action_for(self, event: events.Key) -> str:
        """Nothing, for a key that is left to a field."""
        if self._query:
            key = event.key.replace("ctrl+c", "escape")
            return key if key in _ARROWS else self.WHILE_TYPING.get(key, "")
        remapped = self.curator.settings.keys
        return keys.action_for(event.key, event.character, self.KEYS, remapped)

    async def take(self, event: events.Key) -> bool:
        """Act on a key, unless it is one for a field to take in."""
        if action := self.action_for(event):
            await self.perform(action)
            return True
        if event.is_printable or not self.focused or event.key not in self.active_bindings:
            return False
        # Left to Textual, a backspace would act only after the letters that were typed behind it.
        await settled(self.focused)
        bound = self.active_bindings[event.key]
        return await self.app.run_action(bound.binding.action, bound.node)

    async def perform(self, action: str) -> None:
        if self.app.screen is not self:
            return  # a second click, made before the first had closed this screen
        self._message = ""
        if self._query:
            await self.attempt(lambda: self._read_query(done=action not in _ARROWS))
        await self.attempt(getattr(self, f"do_{action}"))

    def on_bar_pressed(self, event: Bar.Pressed) -> None:
        self.app.call_later(self.perform, event.action)

    async def attempt(self, step: Callable[[], Outcome]) -> None:
        try:
            outcome = step()
            if message := (await outcome if isawaitable(outcome) else outcome):
                self._message = one_line(message)
        except Exception as error:
            self._message = (self.explained(error), WARNING)
        if self.is_attached:
            self.redraw()

    def in_background(
        self, label: str, work: Callable[[Progress], Result], then: Callable[[Result], Outcome]
    ) -> None:
        """Run `work` in a thread, and `then` between keys. Another `label` job cancels this one."""
        from textual.worker import get_current_worker

        async def run() -> None:
            worker, shown = get_current_worker(), f"{label}..."

            def report() -> None:
                self.busy(shown, label)  # as it is by now: a thread's report can arrive late

            def progress(done: int, total: int) -> None:
                nonlocal shown
                if worker.is_cancelled:
                    raise Cancelled
                if (bar := progress_bar(label, done, total)) != shown:
                    shown = bar
                    self.call_later(report)

            report()
            try:
                result = await in_thread(lambda: work(progress))
            except Exception as error:
                self.app.call_later(self.failed, error)
            else:
                self.app.call_later(self.attempt, lambda: then(result))
            shown = ""
            self.call_later(report)

        self.run_worker(run, group=label, exclusive=True)  # type: ignore[arg-type]

    async def failed(self, error: Exception) -> None:
        self.say(self.explained(error), WARNING)

    def explained(self, error: Exception) -> str:
        """An error that nobody foresaw costs the action, not the app."""
        if isinstance(error, MemcuratorError | OSError):
            return one_line(str(error))
        where = log.record_crash(self.curator.home, "app", error)
        return f"That failed ({type(error).__name__}); your work is kept. See {where}."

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
        self._query.cursor_blink = False
        await self.query_one("#foot").mount(self._query, before=self.status)
        self.set_focus(self._query)

    def do_keep_filter(self) -> None:
        """Any key that ends the typing keeps it."""

    def do_clear_filter(self) -> None:
        self.set_filter("")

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

    async def _read_query(self, *, done: bool) -> None:
        if query := self._query:
            await settled(query)
            if done:
                self._query = None
                self.set_focus(None)
                await query.remove()
            self.set_filter(query.value)

    def _draw_foot(self) -> None:
        width = self.app.size.width - 2
        # News may take several lines, so that the end of an error can be read.
        *lines, last = Block(self._message, most=4).lines(width)
        with suppress(MemcuratorError):  # which drawing the body reports
            last = last if last.plain else line(self.standing())
        filtered = f"/{self.filter}" if self.filter and not self._query else ""
        activities = (*self._activities.values(), cast("_App", self.app).activity)
        aside = next(filter(None, activities), filtered)
        last = spread(last, (aside, MUTED), width).rstrip()
        self.status.show(Content("\n").join([*lines, last]))
        self.footer.show(self.typing_keys() if self._query else self._offered_keys(width))

    def typing_keys(self) -> Content:
        return line(("enter", KEY), " keep  ", ("esc", KEY), " clear")

    def _offered_keys(self, width: int) -> Content:
        """As many as fit; the way to the help and the way out always do."""
        offers = {
            key.action: button(key.action, (self.key_for(key.action), KEY), f" {key.label}  ")
            for key in self.KEYS
            if key.label and self.applies(key.action)
        }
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
