"""The candidates of one review, their evidence, and the keys that decide them."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import pairwise
from typing import cast

from textual.widget import Widget

from memcurator.errors import MemcuratorError
from memcurator.model.draft import Candidate, Match
from memcurator.model.topics import Category
from memcurator.model.transcript import Transcript, Turn
from memcurator.redact import secrets_in
from memcurator.review.item import Item, SummaryItem
from memcurator.review.open_review import OpenReview
from memcurator.review.review import Review
from memcurator.store.plan import Plan
from memcurator.text import count, one_line
from memcurator.tui import keys, system
from memcurator.tui.dialogs.base import wait_for
from memcurator.tui.keyed import Outcome
from memcurator.tui.screens import review_list
from memcurator.tui.screens import review_view as view
from memcurator.tui.screens.base import COMMON, MainScreen
from memcurator.tui.screens.review_list import Row, Shown
from memcurator.tui.screens.review_model import ModelRun
from memcurator.tui.screens.review_panes import DetailPanes
from memcurator.tui.shell import Shell
from memcurator.tui.text import WARNING, Block, Part
from memcurator.tui.widgets.lines import Rows

FOLLOW_EVERY_SECONDS = 1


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
        self._model: ModelRun | None = None
        self._shown = Shown()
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
    def model(self) -> ModelRun:
        return self._model or ModelRun(self, self.opened, self.follow)

    @property
    def subject(self) -> Item | SummaryItem | None:
        """What the cursor is on."""
        return self.rows.current.subject if self.rows.current else None

    @property
    def in_hand(self) -> str:
        """The key of the item under the cursor."""
        row = self.subject
        return row.key if isinstance(row, Item) else ""

    def body(self) -> Iterator[Widget]:
        yield Widget(self.rows, self.panes, classes="split")

    def on_mount(self) -> None:
        self.set_interval(FOLLOW_EVERY_SECONDS, lambda: self.app.call_later(self.follow))

    def on_rows_resized(self) -> None:
        self.redraw()

    async def enter(self) -> str | None:
        opened, earlier = self.shell.opened, self._model
        if earlier and earlier.opened is opened:
            self.follow()
            return None
        if earlier:
            earlier.cancel()
        self._model = ModelRun(self, opened, self.follow) if opened else None
        self._shown, self.filter = Shown(), ""
        self.rows.fill([])
        if opened is None:
            return None
        self._read_transcripts()
        self._go_to_open()
        # An app that began in the Inbox has put the question of a model there.
        hint = await self.model.begin(
            may_ask=earlier is None and self.app.DEFAULT_MODE == self.NAME
        )
        return "Resumed where you left off." if opened.resumed else hint

    def follow(self) -> None:
        """Take in a model's draft and other windows' work, but never behind a dialog."""
        opened = self.shell.opened
        if opened is None or self.app.screen is not self:
            return
        drafts, decisions, here = opened.review.drafts, opened.review.decisions, self.subject
        with suppress(MemcuratorError):  # a write reports what is wrong with the store
            opened.refresh()
        if opened.review.decisions is decisions:
            return
        if [each.by_model for each in drafts] != [each.by_model for each in opened.review.drafts]:
            self._read_transcripts()
        if [each.drafted for each in drafts] != [each.drafted for each in opened.review.drafts]:
            self._shown = self._shown._replace(weak=False)
            self.say("The model's draft has arrived.")
        self.draw()
        if not (here and self.subject and here.key == self.subject.key):
            self.rows.go_to(0)
            self._go_to_open()
        self.redraw()

    def _read_transcripts(self) -> None:
        read = partial(self.opened.transcripts.read_ahead, self.review.sessions.values())
        self.in_background("Reading", read, lambda _: None)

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
        if (opened := self.shell.opened) is None:
            return action in ("help", "quit")
        if action == "summary":
            return bool(opened.review.decisions.summaries)
        return action != ("open" if opened.is_import else "approve_rest")

    def copied(self) -> str:
        row = self.subject
        return row.summary.text if isinstance(row, SummaryItem) else self.item().outcome

    def problems(self) -> list[str]:
        warnings = [warning for draft in self.review.drafts for warning in draft.warnings]
        return list(filter(None, [self.model.failure, *warnings]))

    def draw(self) -> None:
        opened = self.shell.opened
        if opened is None:
            self.panes.display = False
            self.rows.entitle("Review")
            self.rows.fill([])
            inbox = self.key_for("inbox")
            self.rows.show(
                [Block(f"No review is open. Pick a session in the Inbox ({inbox}).", " ")]
            )
            return
        width, height = self.rows.room - 2, self.rows.size.height
        rows = review_list.rows(opened, self._shown, query=self.filter, width=width, height=height)
        self.rows.fill(rows, identify=lambda row: row.key)
        self.rows.entitle(*review_list.titles(opened, self._shown, self.key_for))
        self.rows.show(review_list.nothing_to_review(opened, self.filter, self.key_for))
        row = self.subject
        match = self._match(row) if isinstance(row, Item) else None
        self.panes.draw(opened, row, match, self.key_for)

    def redraw(self) -> None:
        super().redraw()
        if self.shell.opened and (news := self.shell.opened.take_news()):
            self.say(news, WARNING)

    def item(self) -> Item:
        row = self.subject
        if not isinstance(row, Item):
            here = "a summary" if row else "an empty list"
            raise MemcuratorError(f"That key works on a candidate, not on {here}.")
        return row

    def show_row(self, key: str) -> None:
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
        return row.subject is not None and row.subject.undecided

    async def do_approve(self, *, keep_both: bool = False) -> str | None:
        if isinstance(row := self.subject, SummaryItem):
            return self.move_on(self.review.choose_summary(row.key, "approved"))
        item = self.item()
        if item.is_passage:
            await self.do_edit()
        elif self.review.conflict(item) and not keep_both:
            await self._settle_conflict(item.key)
        else:
            return self.move_on(self.review.approve(item.key, keep_both=keep_both))
        return None

    async def do_keep_both(self) -> str | None:
        return await self.do_approve(keep_both=True)

    async def _settle_conflict(self, key: str) -> None:
        from memcurator.tui.dialogs.conflict import ConflictChoice

        review, item = self.review, self.review.item(key)
        match = review.matches(item)[0]

        def keep_stored() -> str:
            return self.move_on(review.reject(key, toggle=False))

        choices = {
            "Keep the stored entry, and reject the new one": keep_stored,
            "Replace it with the new one; its history is kept": lambda: self.move_on(
                review.merge(key, match, item.text)
            ),
            "Keep both": lambda: self.move_on(review.approve(key, keep_both=True)),
        }
        await self.app.push_screen(ConflictChoice(*view.sides(self.opened, item, match), choices))

    def do_approve_rest(self) -> str:
        shown = [row.subject for row in self.rows.rows if row.is_stop]
        if isinstance(self.subject, SummaryItem):
            summaries = (row for row in shown if isinstance(row, SummaryItem))
            return self.move_on(self.review.approve_summaries(summaries))
        if self.item().proposed.lead:
            raise MemcuratorError("Leads go one by one, since each needs your words.")
        items = (row for row in shown if isinstance(row, Item))
        return self.move_on(self.review.approve_category(items, self.item().category))

    def do_drop(self) -> str:
        if isinstance(row := self.subject, SummaryItem):
            return self.move_on(self.review.choose_summary(row.key, "rejected"))
        return self.move_on(self.review.reject(self.item().key))

    async def do_edit(self) -> None:
        from memcurator.tui.dialogs.form import entry_form, summary_form
        from memcurator.tui.dialogs.rewrite import from_evidence

        opened, review = self.opened, self.review
        if isinstance(row := self.subject, SummaryItem):
            accept = partial(self._accept_summary, row.key)
            await self.app.push_screen(
                summary_form(row.summary, accept, partial(review.edit_summary, row.key))
            )
            return
        item = review.editable(self.item().key)
        form = entry_form(
            "Word this lead, and approve it" if item.is_passage else "Edit, and approve",
            item.outcome,
            item.topic,
            review.lookup.memory,
            partial(self._accept, item.key),
            above=view.evidence(opened, item),
            keep=partial(review.edit, item.key),
            rewrite=from_evidence(self.model.curator, partial(opened.passages, item.key)),
            more_topics=review.topics(),
        )
        await self.app.push_screen(form)

    def _accept(self, key: str, text: str, topic: str) -> Outcome:
        message = self.review.edit(key, text, topic, approve=True)
        self.show_row(key)
        if self.review.conflict(self.review.item(key)):
            return self._settle_conflict(key)
        return self.move_on(message)

    def _accept_summary(self, key: str, title: str, text: str) -> str:
        return self.move_on(self.review.edit_summary(key, title, text, approve=True))

    async def do_edit_outside(self) -> str | None:
        """Saving a change there accepts it."""
        if isinstance(row := self.subject, SummaryItem):
            title, text = system.edit_summary_outside(self.app, row.summary)
            if (title, text.strip()) == (row.summary.title, row.summary.text):
                return "Nothing was changed."
            outcome: Outcome = self._accept_summary(row.key, title, text)
        else:
            item = self.review.editable(self.item().key)
            text = system.edit_outside(self.app, item.outcome)
            if one_line(text) == item.outcome:
                return "Nothing was changed."
            outcome = self._accept(item.key, text, item.topic)
        if isinstance(outcome, str):
            return f"Redacted what you typed. {outcome}" if secrets_in(text) else outcome
        return await outcome if outcome else None

    async def do_merge(self) -> None:
        from memcurator.tui.dialogs.rewrite import merge_form

        review, item = self.review, self.item()
        if item.proposed.revises:
            raise MemcuratorError("This changes a stored entry already: approve it or reject it.")
        if (match := self._match(item)) is None:
            raise MemcuratorError("Nothing like this is stored, so there is nothing to merge with.")
        replacing = match.relation == "conflict"
        form = merge_form(
            self.model.curator,
            "Replace the stored entry; its history is kept" if replacing else "Merge",
            review.to_merge(item.key, match),
            review.merge_offer(item.key, match),
            lambda text: self.move_on(review.merge(item.key, match, text)),
            above=view.comparison(match.text, item.text, marks=self.app.no_color),
            keep=lambda text: review.edit(item.key, text, item.topic),
        )
        await self.app.push_screen(form)

    async def do_add(self) -> None:
        from memcurator.tui.dialogs.form import entry_form
        from memcurator.tui.dialogs.rewrite import from_evidence

        form = entry_form(
            "Add an entry",
            "",
            "",
            self.review.lookup.memory,
            lambda text, topic: self.add(self.opened.by_hand(text, topic), approved=True),
            rewrite=from_evidence(self.model.curator, ()),
            more_topics=self.review.topics(),
        )
        await self.app.push_screen(form)

    async def do_open(self) -> None:
        from memcurator.extraction.rules import from_line
        from memcurator.tui.dialogs.transcript import TranscriptDialog

        opened, row = self.opened, self.subject
        evidence = next(iter(row.proposed.evidence), None) if isinstance(row, Item) else None
        key = next(iter(row.sessions), "") if row else ""
        session = opened.review.sessions.get(key, opened.session)

        async def show(transcript: Transcript) -> None:
            def take(turn: Turn, text: str) -> str:
                return self.add(from_line(transcript, turn.index, text), approved=False)

            await self.app.push_screen(TranscriptDialog(transcript, evidence, take))

        if transcript := opened.transcripts.at_hand.get(session.key):
            await show(transcript)
        else:
            await wait_for(self, "Reading", partial(opened.transcripts.read, session), show)

    def add(self, candidate: Candidate, *, approved: bool) -> str:
        message = self.review.add(candidate, approved=approved)
        self.show_row(candidate.key)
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
        before = self.review.work
        message = step()
        self.show_row(self.review.first_changed(before))
        return message

    def do_summary(self) -> None:
        """A model's summaries are listed already; an assembled one waits for this key."""
        if not self.review.decisions.summaries:
            raise MemcuratorError(view.why_no_summary(self.opened))
        if isinstance(self.subject, SummaryItem) or not self.review.summaries():
            self._shown = self._shown._replace(assembled=True)
        self.filter = ""
        self.draw()
        self.rows.seek(lambda row: isinstance(row.subject, SummaryItem))

    def do_other_match(self) -> None:
        item = self.item()
        if len(self.review.matches(item)) < 2:
            raise MemcuratorError("No other stored entry is similar.")
        self._compared[item.key] = self._compared.get(item.key, 0) + 1

    def do_more(self) -> str:
        weaker = len(self.review.shown(weak=True)) - len(self.review.shown())
        if not weaker:
            raise MemcuratorError("There are no weaker candidates.")
        self._shown = self._shown._replace(weak=not self._shown.weak)
        return f"{'Showing' if self._shown.weak else 'Hid'} {count(weaker, 'weaker candidate')}."

    def do_next(self, step: int = 1) -> None:
        if not self.rows.seek(self._is_open, step):
            raise MemcuratorError(f"All decided: {self.key_for('write')} previews the write.")

    def do_previous(self) -> None:
        self.do_next(-1)

    def do_next_view(self, step: int = 1) -> None:
        firsts = [row for above, row in pairwise(self.rows.rows) if above.subject is None]
        self.rows.seek(lambda row: row in firsts, step)

    def do_previous_view(self) -> None:
        self.do_next_view(-1)

    def do_pane(self) -> None:
        if not self.panes.is_tabbed:
            scroll = f"{self.key_for('details_down')} and {self.key_for('details_up')} scroll"
            raise MemcuratorError(f"Every pane is in sight at this size; {scroll} the evidence.")
        self.panes.next_tab()

    async def do_model(self) -> str | None:
        return await self.model.toggle()

    async def do_problems(self) -> None:
        if not self.problems():
            raise MemcuratorError("There are no warnings.")
        await self.show_text("Warnings", [Block(problem, "- ") for problem in self.problems()])

    async def do_write(self) -> None:
        from memcurator.tui.dialogs.preview import Preview, report

        shell, opened = self.shell, self.opened
        curator = shell.curator_of(opened)
        opened.refresh()
        news = opened.take_news()
        # Fixed now: what a model adds behind the preview is neither dismissed nor marked as seen.
        changes = {each: opened.review.changes(dismiss_rest=each) for each in (False, True)}

        def planned(dismiss: bool) -> Plan:
            return opened.plan(changes[dismiss])

        async def write(dismiss: bool, findings: int) -> None:
            written = opened.write(changes[dismiss])
            shell.opened = None
            await shell.go("inbox")
            await report(shell.main, curator, written, findings)

        caution = f"{news} {opened.elsewhere}".strip()
        preview = Preview(curator, planned, write, undecided=opened.dismissible, caution=caution)
        await self.app.push_screen(preview)


async def add_candidate(shell: Shell, opened: OpenReview, candidate: Candidate) -> None:
    """Open a review on a line that was picked elsewhere."""
    await shell.review(opened)
    screen = cast("ReviewScreen", shell.main)
    await screen.attempt(lambda: screen.add(candidate, approved=False))
