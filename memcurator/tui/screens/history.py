"""Every write, latest first. Any of them can be undone, and a range gives its changelog."""

from collections.abc import Iterator

from textual.content import Content
from textual.widget import Widget

from memcurator.errors import MemcuratorError
from memcurator.model.history import ChangeSet
from memcurator.review.effects import effects, tally
from memcurator.sharing import changelog
from memcurator.text import count
from memcurator.tui import keys
from memcurator.tui.common_view import delta_blocks
from memcurator.tui.dialogs.changelog import Changelog
from memcurator.tui.dialogs.simple import Question
from memcurator.tui.screens.base import COMMON, MainScreen
from memcurator.tui.text import (
    MUTED,
    WARNING,
    Block,
    day_and_time,
    has_words,
    line,
    nothing_matches,
    remark,
    spread,
)
from memcurator.tui.widgets.lines import Rows


class HistoryScreen(MainScreen):
    NAME = "history"
    KEYS = keys.HISTORY + COMMON

    def __init__(self) -> None:
        super().__init__()
        self.rows: Rows[ChangeSet] = Rows(self._row)
        self._history: list[ChangeSet] = []
        self._undone: set[str] = set()

    def body(self) -> Iterator[Widget]:
        yield Widget(self.rows, self.details, classes="split")

    def enter(self) -> None:
        store = self.curator.store
        self._history, self._undone = store.history()[::-1], store.undone()
        self.refilter()
        self.rows.go_to(0)

    def refilter(self) -> None:
        query = self.filter
        self.rows.fill(
            [each for each in self._history if not query or has_words(_words(each), query)]
        )

    def applies(self, action: str) -> bool:
        return bool(self.rows.rows) or action in ("help", "quit")

    def copied(self) -> str:
        return changelog.markdown(self.rows.selected[::-1], self.curator.personal())

    def draw(self) -> None:
        empty = "Nothing has been written yet. Every write will be here, and can be undone."
        self.rows.show([nothing_matches(self.filter) if self.filter else Block(empty, " ")])
        self.rows.entitle(count(len(self.rows.rows), "change set"))
        current = self.rows.current
        self.details.entitle(f"Change set {current.id}" if current else "Changes")
        self.details.show(delta_blocks(current.deltas) if current else [])

    def _row(self, change_set: ChangeSet, width: int) -> Content:
        when = (f"{day_and_time(change_set.at):<13}", MUTED)
        undone = ("undone " if change_set.id in self._undone else "", WARNING)
        what = line(when, "undo: " if change_set.undoes else "", tally(change_set.deltas))
        return spread(what, line(undone, (change_set.route, MUTED)), width)

    def _current(self) -> ChangeSet:
        if self.rows.current is None:
            raise MemcuratorError("There is no change set here.")
        return self.rows.current

    async def do_open(self) -> None:
        self._current()
        await self.app.push_screen(Changelog(self.rows.selected[::-1]))

    async def do_undo(self) -> None:
        target, curator = self._current(), self.curator
        planned = curator.store.plan_undo(target.id)

        def undo() -> str:
            written = curator.store.undo(target.id, "app")
            self.enter()
            return " ".join(["Undone. Undoing this in turn brings it back.", *written.notes])

        blocks = [remark(note, WARNING) for note in planned.notes]
        blocks += delta_blocks(planned.deltas)
        await self.app.push_screen(Question(f"Undo change set {target.id}?", blocks, undo))


def _words(change_set: ChangeSet) -> str:
    texts = (f"{each.topic} {each.text}" for each in effects(change_set.deltas))
    return " ".join([change_set.id, change_set.route, *texts])
