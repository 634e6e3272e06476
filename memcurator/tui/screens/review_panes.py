"""The details beside a review's list: four panes when there is room, else one with tabs."""

from typing import TYPE_CHECKING

from textual.widget import Widget

from memcurator.curation.item import Item
from memcurator.model.draft import Match
from memcurator.tui.app import NARROW_BELOW
from memcurator.tui.screens import review_view as view
from memcurator.tui.text import HEADING, MUTED, Block, line
from memcurator.tui.widgets.lines import Pane

if TYPE_CHECKING:
    from memcurator.tui.screens.review import ReviewScreen

TABS = ("Evidence", "Similar", "Summary")
SHORT, TALL = 30, 44


class DetailPanes(Widget):
    def __init__(self, main: Pane) -> None:
        self._candidate, self._main = Pane(id="candidate"), main
        self._similar, self._summary = Pane(id="similar"), Pane(id="summary")
        self._tab = 0
        super().__init__(self._candidate, main, self._similar, self._summary)

    @property
    def is_tabbed(self) -> bool:
        return self.app.size.width < NARROW_BELOW or self.app.size.height < SHORT

    def next_tab(self) -> None:
        self._tab = (self._tab + 1) % len(TABS)

    def draw(self, screen: "ReviewScreen", row: Item | str | None, match: Match | None) -> None:
        sitting, beside = screen.sitting, isinstance(row, Item) and not self.is_tabbed
        has_room = match is None or self.app.size.height >= TALL
        self._candidate.display = beside
        self._similar.display = beside and match is not None
        self._summary.display = beside and has_room and bool(sitting.review.decisions.summary)
        if not isinstance(row, Item):
            self._show_summary(self._main, screen)
        elif beside:
            self._candidate.entitle(row.category.title())
            self._candidate.show(view.candidate(sitting, row))
            self._main.entitle("Evidence", view.quotes_counted(row))
            self._main.show(view.evidence(sitting, row))
            counted = view.matches_counted(sitting, row, match, screen.key_for)
            self._similar.entitle("Similar memory", counted)
            self._similar.show(self._comparison(screen, row, match))
            self._show_summary(self._summary, screen)
        else:
            self._draw_tabs(screen, row, match)

    def _draw_tabs(self, screen: "ReviewScreen", item: Item, match: Match | None) -> None:
        sitting = screen.sitting
        titles = (
            (f"[{name}] ", HEADING) if at == self._tab else (f"{name} ", MUTED)
            for at, name in enumerate(TABS)
        )
        self._main.entitle(line(*titles).rstrip(), screen.key_for("pane"))
        if TABS[self._tab] == "Summary":
            self._main.show(view.summary(sitting))
        elif TABS[self._tab] == "Similar":
            self._main.show(self._comparison(screen, item, match))
        else:
            nearest = view.nearest(item, match, marks=self.app.no_color)
            evidence = view.evidence(sitting, item)
            self._main.show(
                [*view.candidate(sitting, item, brief=True), *nearest, Block(), *evidence]
            )

    def _comparison(self, screen: "ReviewScreen", item: Item, match: Match | None) -> list[Block]:
        return view.similar(screen.sitting, item, match, screen.key_for, marks=self.app.no_color)

    def _show_summary(self, pane: Pane, screen: "ReviewScreen") -> None:
        pane.entitle("Summary", view.summary_author(screen.sitting))
        pane.show(view.summary(screen.sitting))
