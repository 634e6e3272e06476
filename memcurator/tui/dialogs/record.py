"""One rule's record: each session that called for it, with the quote. A wrong one can be struck."""

from collections.abc import Callable, Iterator

from textual.content import Content
from textual.widget import Widget

from memcurator.inbox.record.record import Record
from memcurator.inbox.record.track import LEGEND, Use
from memcurator.tui import keys
from memcurator.tui.common_view import SPEAKERS
from memcurator.tui.dialogs.base import Dialog
from memcurator.tui.rules_view import strip
from memcurator.tui.text import KEY, MUTED, Block, Part, fit, line, remark
from memcurator.tui.widgets.lines import Pane, Rows


class RecordDialog(Dialog):
    KEYS = keys.RECORD + keys.MOVING

    def __init__(self, record: Record, place: str, struck: Callable[[], None]) -> None:
        super().__init__()
        self._record, self._place, self._struck = record, place, struck
        self.rows: Rows[Use] = Rows(_row)
        self.moved = self.rows
        self.details = Pane()

    def body(self) -> Iterator[Widget]:
        yield Widget(self.rows, self.details, classes="column solid")

    def standing(self) -> Part:
        return (LEGEND, MUTED)

    def draw(self) -> None:
        track = self._record.by_place[self._place]
        self.rows.fill(track.reported[::-1])
        self.rows.entitle(track.rule.text, line(strip(track), f" {track.summary}"))
        if use := self.rows.current:
            session, quote = use.reading.session, use.report.evidence
            self.details.entitle(session.title, f"{session.citation}, turn {quote.turn}")
            said = Block((quote.quote, "bold"), (f"> {SPEAKERS[quote.role]:<6}", KEY))
            self.details.show([said, Block(), remark(use.report.how, "")])

    def do_drop(self) -> str:
        use = self.rows.rows[self.rows.cursor]
        self._record.strike(use)
        self._struck()
        return "It counts again." if use.report.struck else "Struck: it no longer counts."


def _row(use: Use, width: int) -> Content:
    return fit((str(use), f"strike {MUTED}" if use.report.struck else ""), width)
