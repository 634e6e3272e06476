"""The two tiers of recall: approved summaries, and beneath each its entries and turns."""

from collections.abc import Iterator

from textual.content import Content
from textual.widget import Widget

from memcurator.errors import MemcuratorError
from memcurator.inbox.locate import transcript_of
from memcurator.model.changes import Summarize, Unsummarize
from memcurator.model.memory import Memory, SessionRecord, Summary
from memcurator.model.transcript import Transcript
from memcurator.review.filters import find_summaries
from memcurator.review.review import typed_summary
from memcurator.text import count
from memcurator.tui import keys, system
from memcurator.tui.common_view import authorship, summary_blocks
from memcurator.tui.dialogs.base import wait_for
from memcurator.tui.screens.base import COMMON
from memcurator.tui.screens.opening import open_kept
from memcurator.tui.screens.staged import StagedScreen
from memcurator.tui.text import (
    MUTED,
    Block,
    Part,
    day,
    heading,
    line,
    nothing_matches,
    remark,
    spread,
)
from memcurator.tui.widgets.lines import Rows

Row = tuple[SessionRecord, Summary]


class SessionsScreen(StagedScreen):
    NAME = "sessions"
    KEYS = keys.SESSIONS + COMMON

    def __init__(self) -> None:
        super().__init__()
        self.rows: Rows[Row] = Rows(_row)
        self._listed: Memory | None = None

    def body(self) -> Iterator[Widget]:
        yield Widget(self.rows, self.details, classes="split")

    def enter(self) -> None:
        self.staging.refresh()

    def refilter(self) -> None:
        self._listed = self.staging.memory
        self.rows.fill(find_summaries(self._listed, self.filter))

    def standing(self) -> Part:
        return self.staged()

    def applies(self, action: str) -> bool:
        if action in ("write", "undo"):
            return bool(self._listed and self.staging.pending)
        return bool(self.rows.rows) or action in ("help", "quit")

    def draw(self) -> None:
        if self._listed is not self.staging.memory:
            self.refilter()
        empty = f"No summary is approved yet. In a review, {self.key_for('summary')} goes to one."
        self.rows.show([nothing_matches(self.filter) if self.filter else Block(empty, " ")])
        self.rows.entitle(count(len(self.rows.rows), "summary"))
        row = self.rows.current
        self.details.entitle("Summary", authorship(row[1]) if row else "")
        self.details.show(_details(row, self.staging.memory) if row else [])

    def _current(self) -> Row:
        if self.rows.current is None:
            raise MemcuratorError("There is no summary here.")
        return self.rows.current

    async def do_open(self) -> None:
        from memcurator.tui.dialogs.transcript import TranscriptDialog

        session = self._current()[0].session

        async def show(transcript: Transcript) -> None:
            await self.app.push_screen(TranscriptDialog(transcript))

        await wait_for(self, "Reading", lambda progress: transcript_of(session, progress), show)

    async def do_edit(self) -> None:
        from memcurator.tui.dialogs.form import summary_form

        await self.app.push_screen(summary_form(self._current()[1], self._reword))

    def do_edit_outside(self) -> str:
        return self._reword(*system.edit_summary_outside(self.app, self._current()[1]))

    def _reword(self, title: str, text: str) -> str:
        change = Summarize(self._current()[0].session, typed_summary(title, text))
        return self.stage(("Edited the summary", [change]))

    def do_drop(self) -> str:
        change = Unsummarize(self._current()[0].session.key)
        return self.stage(("Removed the summary; its entries stay", [change]))

    async def do_reopen(self) -> None:
        await open_kept(self, self.curator, self._current()[0].session.key)


def _row(row: Row, width: int) -> Content:
    record, summary = row
    when = day(record.session.updated or record.approved)
    return spread(summary.title, (f"{'auto ' * summary.automatic}{when}", MUTED), width)


def _details(row: Row, memory: Memory) -> list[Block]:
    record, summary = row
    session = record.session
    origin = ", ".join(filter(None, [session.citation, session.branch]))
    blocks = [*summary_blocks(summary), remark(origin), Block(), heading("Entries that it gave")]
    given = [
        block
        for entry in memory.live
        for source in entry.sources
        if source.session == session.key
        for block in (
            Block(line(entry.text, (f"  {entry.topic}", "$primary")), "- "),
            Block((f'"{source.quote}"', f"italic {MUTED}"), "  ", most=2),
        )
    ]
    return blocks + (given or [remark("None.")])
