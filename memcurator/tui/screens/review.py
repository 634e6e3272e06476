"""The candidates of one review, their evidence, and the keys that decide them."""

from collections.abc import Callable, Iterator

from textual.widget import Widget

from memcurator.errors import MemcuratorError
from memcurator.model.draft import Match
from memcurator.model.topics import Category
from memcurator.model.transcript import Transcript, Turn
from memcurator.redact import secrets_in
from memcurator.review.item import Item
from memcurator.review.open_review import OpenReview
from memcurator.review.review import Review
from memcurator.store.plan import Plan
from memcurator.text import count
from memcurator.tui import keys, system
from memcurator.tui.dialogs.base import wait_for
from memcurator.tui.keyed import Outcome
from memcurator.tui.screens import review_list
from memcurator.tui.screens import review_view as view
from memcurator.tui.screens.base import COMMON, MainScreen
from memcurator.tui.screens.review_list import SUMMARY, Row
from memcurator.tui.screens.review_model import ModelRun
from memcurator.tui.screens.review_panes import DetailPanes
from memcurator.tui.text import Block, Part
from memcurator.tui.widgets.lines import Rows


class ReviewScreen(MainScreen):
    NAME = "review"
    KEYS = keys.REVIEW + COMMON

    def __init__(self) -> None:
        super().__init__()
        self.rows: Rows[Row] = Rows(
            lambda row, width: review_list.draw(self.opened, row, width),
            is_stop=lambda row: row.is_stop,
            continues=lambda row: row.number,
        )
        self.panes = DetailPanes(self.details)
        self.model: ModelRun | None = None
        self._weak = False
        self._compared: dict[str, int] = {}  # which similar entry an item is held against

    @property
    def opened(self) -> OpenReview:
        if self.shell.opened is None:
            raise MemcuratorError("No review is open. Pick a session in the Inbox.")
        return self.shell.opened

    @property
    def review(self) -> Review:
        return self.opened.review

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
        opened = self.shell.opened
        if self.model and self.model.opened is opened:
            self.opened.refresh()
            return None
        if self.model:
            self.model.cancel()
        self.model = self._model_run() if opened else None
        self._weak, self.filter = False, ""
        self.rows.fill([])
        if self.model is None:
            return None
        self.in_background("Reading", self.opened.read_ahead, lambda _: None)
        self._go_to_open()
        return self.model.begin()

    def _model_run(self) -> ModelRun:
        consent = self.shell.curator_of(self.opened).consent()
        return ModelRun(self, self.opened, consent, lambda: self.in_hand)

    def whereabouts(self) -> str:
        opened = self.shell.opened
        return view.whereabouts(opened, self.shell.is_narrow) if opened else super().whereabouts()

    def standing(self) -> Part:
        opened = self.shell.opened
        return view.standing(opened, self.problems(), self.key_for) if opened else ""

    def applies(self, action: str) -> bool:
        row = self.subject
        if action == "merge":
            return (
                isinstance(row, Item) and not row.proposed.revises and self._match(row) is not None
            )
        if action == "summary":
            return any(row.subject == SUMMARY for row in self.rows.rows)
        if (opened := self.shell.opened) is None:
            return action in ("help", "quit")
        return action != ("open" if opened.is_import else "approve_rest")

    def copied(self) -> str:
        summary = self.review.decisions.summary
        return summary.text if summary and self.subject == SUMMARY else self.item().outcome

    def problems(self) -> list[str]:
        failure = [self.model.failure] if self.model and self.model.failure else []
        return failure + [warning for draft in self.review.drafts for warning in draft.warnings]

    def draw(self) -> None:
        opened = self.shell.opened
        self.panes.display = opened is not None
        if opened is None:
            self.rows.entitle("Review")
            self.rows.fill([])
            inbox = self.key_for("inbox")
            self.rows.show(
                [Block(f"No review is open. Pick a session in the Inbox ({inbox}).", " ")]
            )
            return
        width, height = self.rows.room - 2, self.rows.size.height
        rows = review_list.rows(
            opened, weak=self._weak, query=self.filter, width=width, height=height
        )
        self.rows.fill(rows, identify=lambda row: row.key)
        self.rows.entitle(*review_list.titles(opened, self._weak, self.key_for("more")))
        self.rows.show(review_list.nothing_to_review(self.filter, self.key_for))
        row = self.subject
        match = self._match(row) if isinstance(row, Item) else None
        self.panes.draw(opened, row, match, self.key_for)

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
        matches = self.review.matches(item)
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
        return self.move_on(self.opened.approve_category(shown, self.item().category))

    def do_drop(self) -> str:
        if self.subject != SUMMARY:
            return self.move_on(self.review.reject(self.item().key))
        if self.review.decisions.summary_approved:
            return self.review.toggle_summary()
        return "The summary is written only if you approve it."

    async def do_edit(self) -> None:
        from memcurator.tui.dialogs.form import entry_form, summary_form

        review, summary = self.review, self.review.decisions.summary
        if summary and self.subject == SUMMARY:
            await self.app.push_screen(summary_form(summary, review.edit_summary))
            return
        item = self.item()
        form = entry_form(
            "Edit",
            item.outcome,
            item.topic,
            review.lookup.memory,
            lambda text, topic: review.edit(item.key, text, topic),
        )
        await self.app.push_screen(form)

    def do_edit_outside(self) -> str:
        review, summary = self.review, self.review.decisions.summary
        if summary and self.subject == SUMMARY:
            title, text = system.edit_summary_outside(self.app, summary)
            message = review.edit_summary(title, text)
        else:
            item = self.item()
            text = system.edit_outside(self.app, item.outcome)
            message = review.edit(item.key, text, item.topic)
        return f"Redacted what you typed. {message}" if secrets_in(text) else message

    async def do_merge(self) -> None:
        from memcurator.tui.dialogs.form import Field, Form

        item = self.item()
        if item.proposed.revises:
            raise MemcuratorError("This changes a stored entry already: approve it or reject it.")
        if (match := self._match(item)) is None:
            raise MemcuratorError("Nothing like this is stored, so there is nothing to merge with.")
        replacing = match.relation == "conflict"
        form = Form(
            "Replace the stored entry; its history is kept" if replacing else "Merge",
            [Field("The entry will say", self.review.merge_offer(item.key, match), lines=4)],
            lambda text: self.move_on(self.review.merge(item.key, match, text)),
            above=view.comparison(match.text, item.text, marks=self.app.no_color),
        )
        await self.app.push_screen(form)

    async def do_add(self) -> None:
        from memcurator.tui.dialogs.form import entry_form

        opened = self.opened

        def add_by_hand(text: str, topic: str) -> str:
            return self._show_newest(opened.add_by_hand(text, topic))

        memory = opened.review.lookup.memory
        await self.app.push_screen(entry_form("Add an entry", "", "", memory, add_by_hand))

    async def do_open(self) -> None:
        from memcurator.tui.dialogs.transcript import TranscriptDialog

        opened, row = self.opened, self.subject
        evidence = next(iter(row.proposed.evidence), None) if isinstance(row, Item) else None
        key = evidence.session if evidence else ""

        async def show(transcript: Transcript) -> None:
            def take(turn: Turn, text: str) -> str:
                return self._show_newest(opened.add_from_line(transcript, turn, text))

            await self.app.push_screen(TranscriptDialog(transcript, evidence, take))

        if transcript := opened.transcript_at_hand(key):
            await show(transcript)
        else:
            await wait_for(self, "Reading", lambda progress: opened.transcript(key, progress), show)

    def _show_newest(self, message: str) -> str:
        self.show_item(self.review.decisions.items[-1].key)
        return message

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
        return self._showing_what_changes(self.review.steps.undo)

    def do_redo(self) -> str:
        return self._showing_what_changes(self.review.steps.redo)

    def _showing_what_changes(self, step: Callable[[], str]) -> str:
        before = self.review.decisions
        message = step()
        same_items = self.review.decisions.items == before.items
        self.show_item(SUMMARY if same_items else self.review.first_changed(before))
        return message

    def do_summary(self) -> None:
        if not self.rows.seek(lambda row: row.subject == SUMMARY):
            raise MemcuratorError(view.why_no_summary(self.opened))

    def do_other_match(self) -> None:
        item = self.item()
        if len(self.review.matches(item)) < 2:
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

    async def do_model(self) -> str | None:
        return await (self.model or self._model_run()).toggle()

    async def do_problems(self) -> None:
        if not self.problems():
            raise MemcuratorError("There are no warnings.")
        await self.show_text("Warnings", [Block(problem, "- ") for problem in self.problems()])

    async def do_write(self) -> None:
        from memcurator.tui.dialogs.preview import Preview, report

        shell, opened = self.shell, self.opened
        curator = shell.curator_of(opened)
        opened.refresh()
        # Fixed now: what a model adds behind the preview is neither dismissed nor marked as seen.
        changes = {each: opened.review.changes(dismiss_rest=each) for each in (False, True)}

        def planned(dismiss: bool) -> Plan:
            return opened.plan(changes[dismiss])

        async def write(dismiss: bool, findings: int) -> None:
            written = opened.write(changes[dismiss])
            shell.opened = None
            await shell.go("inbox")
            await report(shell.main, curator, written, findings)

        preview = Preview(
            curator, planned, write, undecided=opened.dismissible, caution=opened.elsewhere
        )
        await self.app.push_screen(preview)
