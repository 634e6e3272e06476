"""A candidate beside the stored entry that it contradicts, for the user to choose between."""

from collections.abc import Callable, Iterator, Mapping

from textual.widget import Widget

from memcurator.model.draft import Match
from memcurator.review.item import Item
from memcurator.review.open_review import OpenReview
from memcurator.tui.dialogs.simple import Picker
from memcurator.tui.keyed import Outcome
from memcurator.tui.screens import review_view as view
from memcurator.tui.text import Block, line
from memcurator.tui.widgets.lines import Pane

Step = Callable[[], Outcome]


class ConflictChoice(Picker[Step]):
    def __init__(
        self, opened: OpenReview, item: Item, match: Match, choices: Mapping[str, Step]
    ) -> None:
        super().__init__("", choices, lambda step: step())
        self._opened, self._item, self._match = opened, item, match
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
        look = view.Look(self._sides.room, self.app.no_color)
        sides = view.side_by_side(self._opened, self._item, self._match, look, most=12)
        self._sides.show([*sides, Block()])
