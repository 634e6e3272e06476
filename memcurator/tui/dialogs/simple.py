"""Reading some text, choosing from a list, and answering yes or no."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import ClassVar, Generic, TypeVar

from textual import events
from textual.content import Content
from textual.widget import Widget

from memcurator.errors import MemcuratorError
from memcurator.model.topics import CATEGORIES, Category
from memcurator.tui import keys
from memcurator.tui.dialogs.base import Dialog
from memcurator.tui.keyed import Keyed, Outcome
from memcurator.tui.system import copy
from memcurator.tui.text import KEY, Block, fit, has_words, line, nothing_matches
from memcurator.tui.widgets.lines import Pane, Rows

Choice = TypeVar("Choice")

DIGITS = tuple("123456789")
KEY_COLUMN = 7
FRAME_AND_FOOT = 4


class Pager(Dialog):
    KEYS: ClassVar[keys.Keys] = keys.PAGER + keys.MOVING

    def __init__(self, title: str, blocks: list[Block]) -> None:
        super().__init__()
        self.text = self.moved = Pane(blocks).add_class("box")
        self.text.entitle(title)

    def body(self) -> Iterator[Widget]:
        yield self.text

    def do_copy(self) -> str:
        return copy(self.app, self.text.plain)


class Question(Pager):
    KEYS = keys.QUESTION + keys.MOVING

    def __init__(
        self,
        title: str,
        blocks: list[Block],
        yes: Callable[[], Outcome],
        no: Callable[[], Outcome] = lambda: None,
        sent: Callable[[], str] | None = None,
    ) -> None:
        super().__init__(title, blocks)
        self._yes, self._no, self._sent = yes, no, sent

    def applies(self, action: str) -> bool:
        return action != "inspect" or self._sent is not None

    async def do_yes(self) -> None:
        await self.close(self._yes)

    async def do_no(self) -> None:
        await self.close(self._no)

    async def do_inspect(self) -> None:
        if self._sent is None:
            raise MemcuratorError("This sends nothing anywhere.")
        await show_request(self, self._sent())


async def show_request(screen: Keyed, request: str) -> None:
    pager = Pager("Exactly what would be sent", [Block(request)])
    await screen.app.push_screen(pager.add_class("-full"))


class Picker(Dialog, Generic[Choice]):
    """The first nine choices can also be taken by their number."""

    KEYS = keys.PICKER + keys.MOVING
    WHILE_TYPING = {"enter": "open", "escape": "back"}

    def __init__(
        self,
        title: str,
        choices: Mapping[str, Choice],
        then: Callable[[Choice], Outcome],
        start: Choice | None = None,
        above: Sequence[Block] = (),
    ) -> None:
        """`above` is what the choice is about."""
        super().__init__()
        self._title, self._choices, self._then = title, choices, then
        self._above = Pane([*above, Block()] if above else (), id="above")
        self.rows = Rows(self._row).add_class("answers")
        self.moved = self.rows
        self.rows.styles.height = len(choices)
        self.rows.rows = list(enumerate(choices, 1))
        self.rows.cursor = next((at for at, x in enumerate(choices.values()) if x == start), 0)

    def body(self) -> Iterator[Widget]:
        box = Widget(self._above, self.rows, classes="box")
        box.border_title = line(self._title)
        yield box

    def draw(self) -> None:
        room = self.app.size.height - FRAME_AND_FOOT
        self.rows.styles.max_height = room
        self._above.styles.max_height = max(room - len(self._choices), 0)

    def applies(self, action: str) -> bool:
        return action != "filter" or len(self._choices) > len(DIGITS)

    def typing_keys(self) -> Content:
        return line(("enter", KEY), " choose  ", ("esc", KEY), " back")

    def refilter(self) -> None:
        labels = [label for label in self._choices if has_words(label, self.filter)]
        self.rows.fill(list(enumerate(labels, 1)))
        self.rows.show([nothing_matches(self.filter)])
        self.rows.go_to(0)

    def action_for(self, event: events.Key) -> str:
        if not self._query and event.key in DIGITS[: len(self.rows.rows)]:
            self.rows.go_to(DIGITS.index(event.key))
            return "open"
        return super().action_for(event)

    def on_rows_clicked(self) -> None:
        self.app.call_later(self.perform, "open")

    async def do_open(self) -> None:
        row = self.rows.current
        await self.close(lambda: self._then(self._choices[row[1]]) if row else "Nothing matched.")

    def _row(self, row: tuple[int, str], width: int) -> Content:
        number, label = row
        return fit(line((f"{number} " if number <= len(DIGITS) else "  ", KEY), label), width)


def category_picker(start: Category, then: Callable[[Category], Outcome]) -> Picker[Category]:
    return Picker("Category", {category: category for category in CATEGORIES}, then, start)


async def offer(
    screen: Keyed,
    title: str,
    steps: Mapping[str, Callable[[], Outcome]],
    above: Sequence[Block] = (),
) -> None:
    await screen.app.push_screen(Picker(title, steps, lambda step: step(), above=above))


async def which(
    screen: Keyed,
    answers: Mapping[str, Callable[[], str]],
    then: Callable[[str], Outcome],
    above: Sequence[Block],
) -> None:
    """Among a proposal's answers."""
    picker = Picker("Which shall it be?", answers, lambda answer: then(answer()), above=above)
    await screen.app.push_screen(picker)


class Palette(Picker[str]):
    """Whatever a screen's keys do, found by typing a few words of it."""

    def __init__(self, screen: Keyed) -> None:
        offered = (key for key in screen.KEYS if key not in keys.MOVING and key.action != "palette")
        actions = {
            f"{screen.key_for(key.action):<{KEY_COLUMN}} {key.help}": key.action for key in offered
        }
        super().__init__("Commands", actions, screen.perform)

    def _row(self, row: tuple[int, str], width: int) -> Content:
        return fit(line((row[1][:KEY_COLUMN], KEY), row[1][KEY_COLUMN:]), width)
