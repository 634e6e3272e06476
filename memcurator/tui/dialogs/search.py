"""Searching past sessions: the approved summaries, and beneath them all that was said."""

from collections.abc import Callable, Iterator
from pathlib import Path

from textual.content import Content
from textual.widget import Widget

from memcurator.curator import Curator
from memcurator.errors import MemcuratorError
from memcurator.inbox import piles
from memcurator.inbox.locate import transcript_of
from memcurator.model.draft import Evidence
from memcurator.model.progress import Progress
from memcurator.model.transcript import Transcript
from memcurator.recall.query import Query
from memcurator.recall.search import Hit, Past, Recall, summaries_with
from memcurator.text import count
from memcurator.tui import keys
from memcurator.tui.common_view import SPEAKERS, summary_blocks
from memcurator.tui.dialogs.base import Dialog, wait_for
from memcurator.tui.dialogs.opening import open_pile
from memcurator.tui.dialogs.transcript import TranscriptDialog
from memcurator.tui.keyed import Outcome
from memcurator.tui.text import MATCH, MUTED, Block, day, line, nothing_matches, remark, spread
from memcurator.tui.widgets.lines import Pane, Rows

HITS_SHOWN = 50
_LEAD_IN = 16
_LINES_AROUND = 20


class Search(Dialog):
    KEYS = keys.SEARCH + keys.MOVING

    def __init__(self, *, everywhere: bool) -> None:
        super().__init__()
        self.rows: Rows[Past | Hit] = Rows(self._row)
        self.moved = self.rows
        self.details = Pane()
        self._inbox = self.curator.inbox(everywhere=everywhere)
        self._recall: Recall | None = None
        self._asked = Query("")

    def body(self) -> Iterator[Widget]:
        yield Widget(self.rows, self.details, classes="split solid")

    def on_mount(self) -> None:
        def build(progress: Progress) -> Recall:
            self._inbox.refresh(progress)
            recall = self.curator.recall(self._inbox)
            recall.update(progress)
            return recall

        def show(recall: Recall) -> None:
            self._recall = recall
            self.refilter()

        self.in_background("Indexing", build, show)

    def filter_hint(self) -> str:
        return "search the summaries, and all that was said"

    def refilter(self) -> None:
        self._asked = Query(self.filter)
        if recall := self._recall:
            summaries = summaries_with(self.filter, recall.summarised)
            self.rows.fill([*summaries, *recall.said(self._asked, HITS_SHOWN)])
        self.rows.go_to(0)

    def draw(self) -> None:
        row, hits = self.rows.current, sum(isinstance(each, Hit) for each in self.rows.rows)
        self.rows.entitle(f"{count(len(self.rows.rows) - hits, 'summary')}, {count(hits, 'turn')}")
        self.rows.show([nothing_matches(self.filter)] if self.filter and self._recall else [])
        self.details.entitle(self._past().session.citation if row else "")
        if isinstance(row, Hit):
            self.details.show(self._said(row))
        else:
            self.details.show(summary_blocks(row.summary) if row and row.summary else [])

    def _row(self, row: Past | Hit, width: int) -> Content:
        if isinstance(row, Past):
            return spread(self._marked(row.title), (day(row.session.updated), MUTED), width)
        first = next(iter(self._asked.marks(row.sentence)), (0, 0))[0]
        text = f"..{row.sentence[first - _LEAD_IN :]}" if first > width // 2 else row.sentence
        said = line((f"{SPEAKERS[row.role]}: ", MUTED), self._marked(text[: width * 2]))
        return spread(said, (day(row.past.session.updated), MUTED), width)

    def _said(self, hit: Hit) -> list[Block]:
        """The turn from just before its match."""
        lines = hit.text.split("\n")
        at = next((at for at, it in enumerate(lines) if hit.sentence in " ".join(it.split())), 0)
        start = max(at - 1, 0)
        return [
            Block((hit.past.title, "bold")),
            remark(f"{hit.past.project}, turn {hit.turn}"),
            remark("..." if start else ""),
            *(Block(self._marked(text)) for text in lines[start : at + _LINES_AROUND]),
            remark("..." if lines[at + _LINES_AROUND :] else ""),
        ]

    def _marked(self, text: str) -> Content:
        content = line(text)
        for start, end in self._asked.marks(content.plain):
            content = content.stylize(MATCH, start, end)
        return content

    def _past(self) -> Past:
        if (row := self.rows.current) is None:
            raise MemcuratorError(f"{self.key_for('filter')} searches.")
        return row.past if isinstance(row, Hit) else row

    def _owner(self) -> Curator:
        place = self._past().place
        return self.curator.at(Path(place)) if place else self.curator

    async def _with_transcript(self, then: Callable[[Transcript], Outcome]) -> None:
        session = self._past().session
        await wait_for(self, "Reading", lambda progress: transcript_of(session, progress), then)

    async def do_open(self) -> None:
        row = self.rows.current
        place = Evidence(row.turn or 0, row.sentence) if isinstance(row, Hit) else None

        async def show(transcript: Transcript) -> None:
            def take(turn: int, text: str) -> Outcome:
                return self._propose(transcript, turn, text)

            await self.app.push_screen(TranscriptDialog(transcript, place, take))

        await self._with_transcript(show)

    async def do_add(self) -> None:
        if not isinstance(hit := self.rows.current, Hit):
            raise MemcuratorError(f"Search with {self.key_for('filter')}, then go to a match.")
        await self._with_transcript(lambda it: self._propose(it, hit.turn or 0, hit.sentence))

    async def _propose(self, transcript: Transcript, turn: int, text: str) -> None:
        owner, shell = self._owner(), self.shell
        review = owner.review(piles.of_transcript(owner.inbox(), transcript))
        message = piles.take_line(review, transcript, turn, text)
        await self.close(lambda: shell.review(owner, review, message))

    async def do_reopen(self) -> None:
        owner, shell = self._owner(), self.shell
        pile = piles.of_session(owner.inbox(), self._past().session.key)
        await self.close(lambda: open_pile(shell.main, owner, pile))
