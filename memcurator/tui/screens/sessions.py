"""The two tiers of recall: approved summaries, and beneath them what was said in every session."""

from collections.abc import Callable, Iterator
from pathlib import Path

from textual.widget import Widget

from memcurator.curator import Curator
from memcurator.errors import MemcuratorError
from memcurator.extraction.rules import from_line
from memcurator.inbox.locate import transcript_of
from memcurator.model.changes import Summarize, Unsummarize
from memcurator.model.draft import Evidence
from memcurator.model.memory import Memory, Summary
from memcurator.model.progress import Progress
from memcurator.model.transcript import Transcript
from memcurator.recall.query import Query
from memcurator.recall.search import Hit, Past, Recall, summaries_with, summarised
from memcurator.review.review import typed_summary
from memcurator.text import count
from memcurator.tui import keys, system
from memcurator.tui.common_view import authorship
from memcurator.tui.dialogs.base import wait_for
from memcurator.tui.keyed import Outcome
from memcurator.tui.screens import sessions_view as view
from memcurator.tui.screens.base import COMMON
from memcurator.tui.screens.opening import open_kept
from memcurator.tui.screens.staged import StagedScreen
from memcurator.tui.text import Block, Part, nothing_matches
from memcurator.tui.widgets.lines import Rows

HITS_SHOWN = 50
ALL_PROJECTS = "All projects"


class SessionsScreen(StagedScreen):
    NAME = "sessions"
    KEYS = keys.SESSIONS + COMMON

    def __init__(self) -> None:
        super().__init__()
        self.rows: Rows[view.Row] = Rows(
            lambda row, width: view.row(row, self._asked, width),
            is_stop=lambda row: not isinstance(row, str),
        )
        self._asked = Query("")
        self._project = ""  # this one; or ALL_PROJECTS, or another's name
        self._recall: Recall | None = None
        self._is_indexed = False
        self._listed: Memory | None = None

    def body(self) -> Iterator[Widget]:
        yield Widget(self.rows, self.details, classes="split")

    def enter(self) -> None:
        self.staging.refresh()
        self._is_indexed = False
        self.refilter()

    def whereabouts(self) -> str:
        return self._project or super().whereabouts()

    def filter_hint(self) -> str:
        return "search the summaries, and all that was said"

    async def do_filter(self) -> None:
        await super().do_filter()
        self._index()

    def _index(self) -> None:
        """Only once the user searches, as the first time reads every transcript."""
        if self._is_indexed:
            return
        self._is_indexed, inbox = True, self.curator.inbox(everywhere=bool(self._project))

        def build(progress: Progress) -> Recall:
            inbox.refresh(progress)
            recall = Recall(inbox)
            recall.update(progress)
            return recall

        def show(recall: Recall) -> None:
            self._recall = recall
            self._fill()

        self.in_background("Indexing", build, show)

    def refilter(self) -> None:
        self._asked = Query(self.filter)
        if self.filter or self._project:
            self._index()
        self._fill()
        self.rows.go_to(0)

    def _fill(self) -> None:
        self._listed, curator, recall = self.staging.memory, self.curator, self._recall
        project = "" if self._project == ALL_PROJECTS else self.whereabouts()
        pasts = summarised(self._listed, curator.project.name, curator.checkout.place)
        if recall and self._project:
            pasts += [past for past in recall.summarised if not self._is_ours(past)]
        pasts = [past for past in pasts if project in ("", past.project)]
        hits = recall.said(self._asked, HITS_SHOWN, self._project and project) if recall else []
        said: list[view.Row] = ["Said in sessions", *hits] if hits else []
        self.rows.fill([*summaries_with(self.filter, pasts), *said])

    def standing(self) -> Part:
        return self.staged()

    def applies(self, action: str) -> bool:
        row = self.rows.current
        return {
            "write": bool(self._listed and self.staging.pending),
            "undo": bool(self._listed and self.staging.pending),
            "add": isinstance(row, Hit),
            "edit": isinstance(row, Past),
            "drop": isinstance(row, Past),
            "open": row is not None,
            "reopen": row is not None,
        }.get(action, True)

    def draw(self) -> None:
        if self._listed is not self.staging.memory:
            self._fill()
        empty = (
            f"No summary is approved yet. In a review, {self.key_for('summary')} goes to one. "
            f"{self.key_for('filter')} searches what was said in every session."
        )
        self.rows.show([nothing_matches(self.filter) if self.filter else Block(empty, " ")])
        summaries, hits = (sum(isinstance(r, kind) for r in self.rows.rows) for kind in (Past, Hit))
        self.rows.entitle(count(summaries, "summary"), count(hits, "turn") if hits else "")
        row = self.rows.current
        if isinstance(row, Past) and row.summary:
            memory = self.staging.memory if self._is_ours(row) else None
            self.details.entitle("Summary", authorship(row.summary))
            self.details.show(view.summary(row, memory, self._asked))
        else:
            self.details.entitle("Said" if row else "Summary")
            self.details.show(view.said(row, self._asked) if isinstance(row, Hit) else [])

    def _is_ours(self, past: Past) -> bool:
        return past.place in ("", self.curator.checkout.place)

    def _owner(self, past: Past) -> Curator:
        return self.curator if self._is_ours(past) else self.curator.at(Path(past.place))

    def _past(self) -> Past:
        row = self.rows.current
        if row is None or isinstance(row, str):
            raise MemcuratorError("There is no summary here.")
        return row.past if isinstance(row, Hit) else row

    def _own_summary(self) -> Summary:
        past = self._past()
        if past.summary is None:
            raise MemcuratorError("This was said in a session; only a summary can be changed.")
        if not self._is_ours(past):
            raise MemcuratorError(f"Open memcurator in {past.place} to change its summaries.")
        return past.summary

    def do_next_view(self, step: int = 1) -> None:
        own = self.curator.project.name
        others = {*Recall(self.curator.inbox(everywhere=True)).projects} - {own}
        projects = ["", ALL_PROJECTS, *sorted(others)]
        at = projects.index(self._project) if self._project in projects else 0
        self._project = projects[(at + step) % len(projects)]
        if at == 0 or not self._project:  # the index spans this project, or all
            self._recall, self._is_indexed = None, False
        self.refilter()

    def do_previous_view(self) -> None:
        self.do_next_view(-1)

    async def _with_transcript(self, then: Callable[[Transcript], Outcome]) -> None:
        session = self._past().session
        await wait_for(self, "Reading", lambda progress: transcript_of(session, progress), then)

    async def do_open(self) -> None:
        from memcurator.tui.dialogs.transcript import TranscriptDialog

        row, past = self.rows.current, self._past()
        place = Evidence(row.turn or 0, row.sentence) if isinstance(row, Hit) else None

        async def show(transcript: Transcript) -> None:
            dialog = TranscriptDialog(
                transcript,
                place,
                lambda turn, text: self._propose(past, transcript, turn.index, text),
            )
            await self.app.push_screen(dialog)

        await self._with_transcript(show)

    async def do_add(self) -> None:
        hit = self.rows.current
        if not isinstance(hit, Hit):
            raise MemcuratorError(f"Search with {self.key_for('filter')}, then go to a match.")
        await self._with_transcript(
            lambda transcript: self._propose(hit.past, transcript, hit.turn or 0, hit.sentence)
        )

    async def _propose(self, past: Past, transcript: Transcript, turn: int, text: str) -> None:
        from memcurator.tui.screens.review import add_candidate

        opened = self._owner(past).reviews().open_session(transcript)
        await add_candidate(self.shell, opened, from_line(transcript, turn, text))

    async def do_edit(self) -> None:
        from memcurator.tui.dialogs.form import summary_form

        await self.app.push_screen(summary_form(self._own_summary(), self._reword))

    def do_edit_outside(self) -> str:
        return self._reword(*system.edit_summary_outside(self.app, self._own_summary()))

    def _reword(self, title: str, text: str) -> str:
        change = Summarize(self._past().session, typed_summary(title, text))
        return self.stage(("Edited the summary", [change]))

    def do_drop(self) -> str:
        self._own_summary()
        change = Unsummarize(self._past().session.key)
        return self.stage(("Removed the summary; its entries stay", [change]))

    async def do_reopen(self) -> None:
        past = self._past()
        await open_kept(self, self._owner(past), past.session.key)
