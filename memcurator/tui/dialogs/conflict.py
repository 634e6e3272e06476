"""Two texts that contradict each other, side by side, for the user to choose between."""

from collections.abc import Callable, Iterator, Mapping

from textual.widget import Widget

from memcurator.tui.common_view import Side, side_by_side
from memcurator.tui.dialogs.simple import Picker
from memcurator.tui.keyed import Outcome
from memcurator.tui.text import Block, line
from memcurator.tui.widgets.lines import Pane

Step = Callable[[], Outcome]


class ConflictChoice(Picker[Step]):
    def __init__(self, left: Side, right: Side, choices: Mapping[str, Step]) -> None:
        super().__init__("", choices, lambda step: step())
        self._left, self._right = left, right
        self._sides = Pane(id="above")
        self.rows.remove_class("box").add_class("answers")
        self.rows.styles.height = len(choices)

    def body(self) -> Iterator[Widget]:
        box = Widget(self._sides, self.rows, classes="box")
        box.border_title = line("These conflict. Which holds?")
        yield box

    def on_rows_resized(self) -> None:
        self.redraw()

    def draw(self) -> None:
        width, marks = self._sides.room, self.app.no_color
        self._sides.show([*side_by_side(self._left, self._right, width, marks, most=12), Block()])
