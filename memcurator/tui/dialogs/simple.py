"""Reading some text, choosing from a list, and answering yes or no."""

from collections.abc import Callable, Iterator, Mapping
from typing import ClassVar, Generic, TypeVar

from textual import events
from textual.widget import Widget

from memcurator.errors import MemcuratorError
from memcurator.tui import keys
from memcurator.tui.dialogs.base import Dialog
from memcurator.tui.keyed import Outcome
from memcurator.tui.system import copy
from memcurator.tui.text import KEY, Block, fit, line
from memcurator.tui.widgets.lines import Pane, Rows

Choice = TypeVar("Choice")


class Pager(Dialog):
    KEYS: ClassVar[keys.Keys] = keys.PAGER + keys.MOVING

    def __init__(self, title: str, blocks: list[Block]) -> None:
        super().__init__()
        self.text = Pane(blocks).add_class("box")
        self.text.entitle(title)

    @property
    def moved(self) -> Pane:
        return self.text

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
        await self.show_text("Exactly what would be sent", [Block(self._sent())])


class Picker(Dialog, Generic[Choice]):
    """The first nine choices can also be taken by their number."""

    KEYS = keys.PICKER + keys.MOVING

    def __init__(
        self,
        title: str,
        choices: Mapping[str, Choice],
        then: Callable[[Choice], Outcome],
        start: Choice | None = None,
    ) -> None:
        super().__init__()
        self._choices, self._then = list(choices.values()), then
        self.rows = Rows[tuple[int, str]](
            lambda row, width: fit(line((f"{row[0]} " * (row[0] < 10) or "  ", KEY), row[1]), width)
        ).add_class("box")
        self.rows.entitle(title)
        self.rows.cursor = self._choices.index(start) if start in self._choices else 0
        self._labels = list(enumerate(choices, 1))

    @property
    def moved(self) -> Pane:
        return self.rows

    def body(self) -> Iterator[Widget]:
        yield self.rows

    def draw(self) -> None:
        self.rows.fill(self._labels)

    def on_key(self, event: events.Key) -> None:
        if event.key in list("123456789")[: len(self._choices)]:
            self.rows.go_to(int(event.key) - 1)
            self.app.call_later(self.action_perform, "open")

    def on_rows_clicked(self) -> None:
        self.app.call_later(self.action_perform, "open")

    async def do_open(self) -> None:
        await self.close(lambda: self._then(self._choices[self.rows.cursor]))
