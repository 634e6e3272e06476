"""The candidates of one review, their evidence, and the keys that decide them."""

from collections.abc import Callable, Iterator

from textual.widget import Widget

from memcurator.curation.item import Item
from memcurator.curation.review import Review
from memcurator.errors import MemcuratorError
from memcurator.model.draft import Match
from memcurator.model.topics import Category
from memcurator.text import count
from memcurator.tui import keys
from memcurator.tui.keyed import Outcome
from memcurator.tui.screens import review_editing as editing
from memcurator.tui.screens import review_list
from memcurator.tui.screens import review_view as view
from memcurator.tui.screens.base import COMMON, MainScreen
from memcurator.tui.screens.review_list import SUMMARY, Row
from memcurator.tui.screens.review_model import ModelRun
from memcurator.tui.screens.review_panes import DetailPanes
from memcurator.tui.text import Block, Part
from memcurator.tui.widgets.lines import Rows
from memcurator.workspace.sitting import Sitting


class ReviewScreen(MainScreen):
    NAME = "review"
    KEYS = keys.REVIEW + COMMON

    def __init__(self) -> None:
        super().__init__()
        self.rows: Rows[Row] = Rows(
            lambda row, width: review_list.draw(self.sitting, row, width),
            is_stop=lambda row: row.is_stop,
            continues=lambda row: row.number,
        )
        self.panes = DetailPanes(self.details)
        self.model: ModelRun | None = None
        self._weak = False
        self._compared: dict[str, int] = {}  # which similar entry an item is held against

    @property
    def sitting(self) -> Sitting:
        if self.curator.sitting is None:
            raise MemcuratorError("No review is open. Pick a session in the Inbox.")
        return self.curator.sitting

    @property
    def review(self) -> Review:
        return self.sitting.review

    @property
    def subject(self) -> Item | str | None:
        """What the cursor is on: a candidate, the summary or nothing."""
        return self.rows.current.subject if self.rows.current else None

    @property
    def in_hand(self) -> str:
        """The key of the item under the cursor."""
        row = self.subject
        return row.key if isinstance(row, Item) else ""

    def body(self) -> Iterator[Widget]:
        yield Widget(self.rows, self.panes, classes="split")

    def on_rows_resized(self) -> None:
        self.redraw()

    def enter(self) -> Outcome:
        sitting = self.curator.sitting
        if self.model and self.model.sitting is sitting:
            self.sitting.refresh()
            return None
        if self.model:
            self.model.cancel()
        self.model = ModelRun(self, sitting) if sitting else None
        self._weak, self.filter = False, ""
        self.rows.fill([])
        if self.model is None:
            return None
        self.in_background("Reading", self.sitting.read_ahead, lambda _: None)
        self._go_to_open()
        return self.model.begin()

    def whereabouts(self) -> str:
        sitting = self.curator.sitting
        return (
            view.whereabouts(sitting, self.curator.is_narrow) if sitting else super().whereabouts()
        )

    def standing(self) -> Part:
        sitting = self.curator.sitting
        return view.standing(sitting, self.problems(), self.key_for) if sitting else ""

    def applies(self, action: str) -> bool:
        row = self.subject
        if action == "merge":
            return isinstance(row, Item) and not row.revises and self._match(row) is not None
        if action == "summary":
            return any(row.subject == SUMMARY for row in self.rows.rows)
        if (sitting := self.curator.sitting) is None:
            return action in ("help", "quit")
        return action != ("open" if sitting.is_import else "approve_rest")

    def copied(self) -> str:
        summary = self.review.decisions.summary
        return summary.text if summary and self.subject == SUMMARY else self.item().outcome

    def problems(self) -> list[str]:
        failure = [self.model.failure] if self.model and self.model.failure else []
        return failure + [warning for draft in self.review.drafts for warning in draft.warnings]

    def draw(self) -> None:
        sitting = self.curator.sitting
        self.panes.display = sitting is not None
        if sitting is None:
            self.rows.entitle("Review")
            self.rows.fill([])
            inbox = self.key_for("inbox")
            self.rows.show(
                [Block(f"No review is open. Pick a session in the Inbox ({inbox}).", " ")]
            )
            return
        width, height = self.rows.room - 2, self.rows.size.height
        rows = review_list.rows(
            sitting, weak=self._weak, query=self.filter, width=width, height=height
        )
        self.rows.fill(rows, identify=lambda row: row.key)
        self.rows.entitle(*review_list.titles(sitting, self._weak, self.key_for("more")))
        self.rows.show(review_list.nothing_to_review(self.filter, self.key_for))
        row = self.subject
        match = self._match(row) if isinstance(row, Item) else None
        self.panes.draw(self, row, match)
        sitting.save()

    def item(self) -> Item:
        row = self.subject
        if not isinstance(row, Item):
            here = "the summary" if row else "an empty list"
            raise MemcuratorError(f"That key works on a candidate, not on {here}.")
        return row

    def show_item(self, key: str) -> None:
        self.draw()
        self.rows.seek(lambda row: row.key == key)

    def _match(self, item: Item) -> Match | None:
        matches = self.review.known.matches(item)
        return matches[self._compared.get(item.key, 0) % len(matches)] if matches else None

    def move_on(self, message: str) -> str:
        """After a decision, go to the next thing that has none; after taking one back, stay."""
        if self._go_to_open():
            return message
        return f"{message}. All decided: {self.key_for('write')} previews the write."

    def _go_to_open(self) -> bool:
        self.draw()
        here = self.rows.current
        return bool(here and self._is_open(here)) or self.rows.seek(self._is_open)

    def _is_open(self, row: Row) -> bool:
        if isinstance(row.subject, Item):
            return row.subject.undecided
        return not self.review.decisions.summary_approved

    def do_approve(self) -> str:
        if self.subject == SUMMARY:
            return self.move_on(self.review.toggle_summary())
        return self.move_on(self.review.approve(self.item().key))

    def do_keep_both(self) -> str:
        return self.move_on(self.review.approve(self.item().key, keep_both=True))

    def do_approve_rest(self) -> str:
        shown = [
            row.subject for row in self.rows.rows if isinstance(row.subject, Item) and row.is_stop
        ]
        plain = [item for item in shown if not self.sitting.stated_at(item)]
        return self.move_on(self.review.approve_category(plain, self.item().category))

    def do_drop(self) -> str:
        if self.subject != SUMMARY:
            return self.move_on(self.review.reject(self.item().key))
        if self.review.decisions.summary_approved:
            return self.review.toggle_summary()
        return "The summary is written only if you approve it."

    async def do_edit(self) -> None:
        await editing.edit(self)

    def do_edit_outside(self) -> str:
        return editing.edit_outside(self)

    async def do_merge(self) -> None:
        item = self.item()
        if item.revises:
            raise MemcuratorError("This changes a stored entry already: approve it or reject it.")
        if (match := self._match(item)) is None:
            raise MemcuratorError("Nothing like this is stored, so there is nothing to merge with.")
        await editing.merge(self, item, match)

    async def do_add(self) -> None:
        await editing.add(self)

    async def do_category(self) -> None:
        from memcurator.tui.dialogs.simple import category_picker

        item = self.item()

        def file_as(category: Category) -> str:
            return self.review.recategorise(item.key, category)

        await self.app.push_screen(category_picker(item.category, file_as))

    def do_pin(self) -> str:
        return self.review.toggle_pin(self.item().key)

    def do_scope(self) -> str:
        return self.review.toggle_global(self.item().key)

    def do_undo(self) -> str:
        return self._showing_what_changes(self.review.timeline.undo)

    def do_redo(self) -> str:
        return self._showing_what_changes(self.review.timeline.redo)

    def _showing_what_changes(self, step: Callable[[], str]) -> str:
        before = self.review.decisions
        message = step()
        same_items = self.review.decisions.items == before.items
        self.show_item(SUMMARY if same_items else self.review.first_changed(before))
        return message

    def do_summary(self) -> None:
        if not self.rows.seek(lambda row: row.subject == SUMMARY):
            raise MemcuratorError(view.why_no_summary(self.sitting))

    def do_other_match(self) -> None:
        item = self.item()
        if len(self.review.known.matches(item)) < 2:
            raise MemcuratorError("No other stored entry is similar.")
        self._compared[item.key] = self._compared.get(item.key, 0) + 1

    def do_more(self) -> str:
        weaker = len(self.review.shown(weak=True)) - len(self.review.shown())
        if not weaker:
            raise MemcuratorError("There are no weaker candidates.")
        self._weak = not self._weak
        return f"{'Showing' if self._weak else 'Hid'} {count(weaker, 'weaker candidate')}."

    def do_next(self, step: int = 1) -> None:
        if not self.rows.seek(self._is_open, step):
            raise MemcuratorError(f"All decided: {self.key_for('write')} previews the write.")

    def do_previous(self) -> None:
        self.do_next(-1)

    def do_next_view(self, step: int = 1) -> None:
        rows = self.rows.rows
        firsts = [rows[at + 1] for at, row in enumerate(rows) if row.subject is None]
        self.rows.seek(lambda row: row in firsts, step)

    def do_previous_view(self) -> None:
        self.do_next_view(-1)

    def do_pane(self) -> None:
        if not self.panes.is_tabbed:
            scroll = f"{self.key_for('details_down')} and {self.key_for('details_up')} scroll"
            raise MemcuratorError(f"Every pane is in sight at this size; {scroll} the evidence.")
        self.panes.next_tab()

    async def do_open(self) -> None:
        await editing.open_transcript(self)

    async def do_model(self) -> str | None:
        return await (self.model or ModelRun(self, self.sitting)).toggle()

    async def do_problems(self) -> None:
        if not self.problems():
            raise MemcuratorError("There are no warnings.")
        await self.show_text("Warnings", [Block(problem, "- ") for problem in self.problems()])

    async def do_write(self) -> None:
        from memcurator.tui.dialogs.writing import preview_review

        await preview_review(self, self.sitting)
