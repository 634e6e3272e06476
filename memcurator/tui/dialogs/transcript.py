"""A whole transcript, searchable, in which a line can be turned into a candidate."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from textual.content import Content
from textual.widget import Widget

from memcurator.errors import MemcuratorError
from memcurator.inbox.excerpt import turn_of
from memcurator.language.markdown import without_markup
from memcurator.language.words import fold
from memcurator.model.draft import Evidence
from memcurator.model.transcript import Transcript, Turn
from memcurator.text import count, one_line
from memcurator.tui import keys
from memcurator.tui.common_view import SPEAKERS
from memcurator.tui.dialogs.base import Dialog
from memcurator.tui.keyed import Outcome
from memcurator.tui.system import copy
from memcurator.tui.text import KEY, MATCH, MUTED, Part, line
from memcurator.tui.widgets.lines import Rows

GUTTER = 11
_STYLES = {"human": "bold", "agent": ""}


class Piece(NamedTuple):
    """As much of one line of a turn as fits the window."""

    turn: Turn
    whole: str
    start: int
    end: int
    opens_turn: bool


class TranscriptDialog(Dialog):
    KEYS = keys.TRANSCRIPT + keys.MOVING
    DEFAULT_CLASSES = "-full"

    def __init__(
        self,
        transcript: Transcript,
        evidence: Evidence | None,
        take: Callable[[int, str], Outcome],
    ) -> None:
        super().__init__()
        self._transcript, self._evidence, self._take = transcript, evidence, take
        self._width = 0
        self.rows = Rows(self._draw_piece).add_class("box")
        self.moved = self.rows

    def body(self) -> Iterator[Widget]:
        yield self.rows

    def applies(self, action: str) -> bool:
        return bool(self.filter) or action not in ("next", "previous")

    def filter_hint(self) -> str:
        return "search"

    def standing(self) -> Part:
        piece, total = self.rows.current, count(len(self._transcript.turns), "turn")
        return (f"Turn {piece.turn.index}; {total} in all" if piece else "", MUTED)

    def draw(self) -> None:
        self.rows.entitle(self._transcript.session.title, self._transcript.session.citation)
        width = max(self.app.size.width - GUTTER - 5, 10)
        if width == self._width:
            return
        self._width, here = width, self.rows.current
        self.rows.fill([piece for turn in self._transcript.turns for piece in _pieces(turn, width)])
        if here:
            self._go_to(here.turn, here.whole[here.start : here.end])
        elif self._evidence and (turn := turn_of(self._transcript, self._evidence)):
            self._go_to(turn, self._evidence.quote)

    def refilter(self) -> None:
        if self.filter and not (self.rows.current and self._is_hit(self.rows.current)):
            self.do_next()

    def do_next(self, step: int = 1) -> None:
        if not self.filter:
            raise MemcuratorError(f"{self.key_for('filter')} starts a search.")
        if not self.rows.seek(self._is_hit, step):
            raise MemcuratorError(f'"{self.filter}" is not in this transcript.')

    def do_previous(self) -> None:
        self.do_next(-1)

    def do_copy(self) -> str:
        return copy(self.app, self._piece().whole)

    async def do_add(self) -> None:
        piece = self._piece()
        await self.close(lambda: self._take(piece.turn.index, piece.whole))

    def _piece(self) -> Piece:
        if self.rows.current is None:
            raise MemcuratorError("This transcript has no turns.")
        return self.rows.current

    def _go_to(self, turn: Turn, text: str) -> None:
        opening = one_line(text.strip().partition("\n")[0])[:30]
        own = [(at, piece) for at, piece in enumerate(self.rows.rows) if piece.turn is turn]
        found = [at for at, piece in own if _starts_in(piece, opening)]
        found = found or [at for at, piece in own if opening in without_markup(piece.whole)]
        self.rows.go_to(next(iter(found or [at for at, _ in own]), 0))
        self.rows.call_after_refresh(self.rows.centre)

    def _is_hit(self, piece: Piece) -> bool:
        return _starts_in(piece, self.filter)

    def _draw_piece(self, piece: Piece, width: int) -> Content:
        turn = piece.turn
        label = f"{turn.index:<5}{SPEAKERS[turn.role]}" if piece.opens_turn else ""
        text = line((piece.whole[piece.start : piece.end], _STYLES.get(turn.role, MUTED)))
        if self.filter and (span := _span_of(self.filter, text.plain)):
            text = text.stylize(MATCH, *span)
        return line((f"{label:<{GUTTER}}", KEY if turn.role == "human" else MUTED), text)


def _starts_in(piece: Piece, wanted: str) -> bool:
    """A match may run on past the point where the line was wrapped."""
    return fold(wanted) in fold(piece.whole[piece.start : piece.end + len(wanted) - 1])


def _span_of(wanted: str, text: str) -> tuple[int, int] | None:
    """Folding changes lengths, so each folded letter remembers where it came from."""
    letters = [(at, letter) for at, character in enumerate(text) for letter in fold(character)]
    wanted = fold(wanted)
    start = "".join(letter for _, letter in letters).find(wanted)
    if start < 0 or not wanted:
        return None
    return letters[start][0], letters[start + len(wanted) - 1][0] + 1


def _pieces(turn: Turn, width: int) -> Iterator[Piece]:
    opens = True
    for whole in filter(str.strip, turn.text.expandtabs(4).split("\n")):
        start = 0
        while start < len(whole):
            end = start + _fitting(whole[start : start + width + 1], width)
            yield Piece(turn, whole, start, end, opens)
            start, opens = end, False


def _fitting(text: str, width: int) -> int:
    """How many characters fit in `width` cells, ending at a space if one is near."""
    fits = min(len(text), width)
    if not text.isascii():
        fits = max(len(Content(text).truncate(width).plain.rstrip()), 1)
    if fits >= len(text.rstrip()):
        return len(text)
    return text.rfind(" ", fits // 2, fits + 1) + 1 or fits
