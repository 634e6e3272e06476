"""Framed lists and text that draw only their visible lines, so that size costs nothing."""

from collections.abc import Callable, Sequence
from itertools import takewhile
from typing import Generic, TypeVar

from textual import events
from textual.content import Content
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.visual import Visual

from memcurator.tui.text import KEY, Block, Part, line

Row = TypeVar("Row")


class Pane(ScrollView, can_focus=False, inherit_bindings=False):
    """Wrapped paragraphs."""

    ALLOW_SELECT = False

    def __init__(self, blocks: Sequence[Block] = (), *, id: str | None = None) -> None:
        super().__init__(id=id)
        self._blocks = blocks
        self._lines: list[Content] = []
        self._titles = (Content(""), Content(""))

    @property
    def room(self) -> int:
        return self.scrollable_content_region.width

    @property
    def plain(self) -> str:
        return "\n".join(line(block.gutter, block.body).plain for block in self._blocks)

    def entitle(self, title: Part, subtitle: Part = "") -> None:
        if (titles := (line(title), line(subtitle))) != self._titles:
            self.border_title, self.border_subtitle = self._titles = titles

    def show(self, blocks: Sequence[Block]) -> None:
        if blocks != self._blocks:
            self.scroll_to(y=0, animate=False, immediate=True)
        self._blocks = blocks
        self._lay_out()

    def move(self, lines: int) -> None:
        self.scroll_to(y=self.scroll_y + lines, animate=False, immediate=True)

    def on_resize(self) -> None:
        self._lay_out()

    def render_line(self, y: int) -> Strip:
        content = self._line_at(y + self.scroll_offset.y)
        padded = content.pad_right(max(self.room - content.cell_length, 0)).truncate(self.room)
        strips = Visual.to_strips(self, padded, self.room, 1, self.visual_style, pad=True)
        return strips[0] if strips else Strip.blank(self.room, self.rich_style)

    def _line_at(self, number: int) -> Content:
        return self._lines[number] if number < len(self._lines) else Content("")

    def _height(self) -> int:
        return len(self._lines)

    def _lay_out(self) -> None:
        if self.room:
            self._lines = [each for block in self._blocks for each in block.lines(self.room)]
        self.virtual_size = Size(0, self._height())
        self.refresh()


class Rows(Pane, Generic[Row]):
    """A list with a cursor and a range. While it is empty it shows its paragraphs instead."""

    class Resized(Message):
        pass

    class Clicked(Message):
        def __init__(self, rows: Pane, twice: bool) -> None:
            super().__init__()
            self.rows = rows
            self.twice = twice

    def __init__(
        self,
        draw: Callable[[Row, int], Content],
        *,
        is_stop: Callable[[Row], bool] = lambda row: True,
        continues: Callable[[Row], int] = lambda row: 0,
        id: str | None = None,
    ) -> None:
        super().__init__(id=id)
        self._continues = continues  # how many lines below its stop a wrapped row is
        self._draw = draw
        self._is_stop = is_stop  # headings are not
        self.rows: Sequence[Row] = ()
        self.cursor = 0
        self.range_start: int | None = None

    @property
    def current(self) -> Row | None:
        row = self.rows[self.cursor] if self.rows else None
        return row if row is not None and self._is_stop(row) else None

    @property
    def selected(self) -> list[Row]:
        return [self.rows[at] for at in self._range() if self._is_stop(self.rows[at])]

    def fill(self, rows: Sequence[Row], identify: Callable[[Row], object] | None = None) -> None:
        """Replace the rows. With `identify` the cursor stays on its row, wherever that now is."""
        before, cursor = self.current, self.cursor
        if identify and before is not None:
            wanted = identify(before)
            cursor = next((at for at, row in enumerate(rows) if identify(row) == wanted), cursor)
        if len(rows) != len(self.rows):
            self.range_start = None
        self.rows = rows
        self._lay_out()
        self.go_to(cursor)

    def move(self, lines: int) -> None:
        self.go_to(self.cursor + lines, backwards=lines < 0)

    def go_to(self, wanted: int, *, backwards: bool = False) -> None:
        """Put the cursor on the nearest row that can take it."""
        wanted = max(min(wanted, len(self.rows) - 1), 0)
        ways = [range(wanted, len(self.rows)), range(min(wanted, len(self.rows) - 1), -1, -1)]
        stops = (at for way in (ways[::-1] if backwards else ways) for at in way)
        self.cursor = next((at for at in stops if self._is_stop(self.rows[at])), 0)
        self._keep_cursor_in_sight()
        self.refresh()

    def seek(self, wanted: Callable[[Row], bool], step: int = 1) -> bool:
        """Go to the next row of a kind, wrapping around; says whether there is one."""
        total = len(self.rows)
        for distance in range(1, total + 1):
            at = (self.cursor + step * distance) % total
            if self._is_stop(self.rows[at]) and wanted(self.rows[at]):
                self.go_to(at)
                return True
        return False

    def centre(self) -> None:
        self.scroll_to(y=self.cursor - self.size.height // 3, animate=False, immediate=True)

    def toggle_range(self) -> None:
        self.range_start = self.cursor if self.range_start is None else None
        self.refresh()

    def on_resize(self) -> None:
        self.call_later(self._keep_cursor_in_sight)
        self.post_message(self.Resized())

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset and (at := offset.y + self.scroll_offset.y) < len(self.rows):
            self.go_to(at - self._continues(self.rows[at]))
            self.post_message(self.Clicked(self, twice=event.chain > 1))

    def _range(self) -> range:
        start = self.cursor if self.range_start is None else self.range_start
        return range(min(start, self.cursor), min(max(start, self.cursor) + 1, len(self.rows)))

    def _keep_cursor_in_sight(self) -> None:
        if self.room:
            above = min(2, self.size.height // 3)
            wrapped = takewhile(self._continues, self.rows[self.cursor + 1 : self.cursor + 20])
            below = min(len(list(wrapped)) + above // 2, self.size.height - above - 1)
            around = Region(0, max(self.cursor - above, 0), 1, above + 1 + below)
            self.scroll_to_region(around, animate=False, immediate=True, force=True, x_axis=False)

    def _height(self) -> int:
        return len(self.rows) or super()._height()

    def _line_at(self, number: int) -> Content:
        if not self.rows:
            return super()._line_at(number)
        if number >= len(self.rows):
            return Content("")
        row = self.rows[number]
        drawn = self._draw(row, self.room - 2)
        stop = number - self._continues(row)
        if stop not in self._range() or not self._is_stop(self.rows[stop]):
            return line("  ", drawn)
        marked = line(
            ("> " if number == self.cursor else "| " if number == stop else "  ", KEY), drawn
        )
        marked = marked.pad_right(max(self.room - marked.cell_length, 0))
        return marked if self.has_class("-idle") else marked.stylize_before("bold on $cursor")
