"""The details beside a review's list: four panes when there is room, else one with tabs."""

from textual.widget import Widget

from memcurator.model.draft import Match
from memcurator.review.item import Item
from memcurator.review.open_review import OpenReview
from memcurator.tui.screens import review_view as view
from memcurator.tui.screens.review_view import KeyFor
from memcurator.tui.shell import NARROW_BELOW
from memcurator.tui.text import HEADING, MUTED, Block, line
from memcurator.tui.widgets.lines import Pane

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

    def draw(
        self, opened: OpenReview, row: Item | str | None, match: Match | None, key_for: KeyFor
    ) -> None:
        beside = isinstance(row, Item) and not self.is_tabbed
        has_room = match is None or self.app.size.height >= TALL
        self._candidate.display = beside
        self._similar.display = beside and match is not None
        self._summary.display = beside and has_room and bool(opened.review.decisions.summary)
        if not isinstance(row, Item):
            self._show_summary(self._main, opened)
        elif beside:
            self._candidate.entitle(row.category.title())
            self._candidate.show(view.candidate(opened, row))
            self._main.entitle("Evidence", view.quotes_counted(row))
            self._main.show(view.evidence(opened, row))
            counted = view.matches_counted(opened, row, match, key_for)
            self._similar.entitle("Similar memory", counted)
            self._similar.show(view.similar(opened, row, match, key_for, marks=self.app.no_color))
            self._show_summary(self._summary, opened)
        else:
            self._draw_tabs(opened, row, match, key_for)

    def _draw_tabs(
        self, opened: OpenReview, item: Item, match: Match | None, key_for: KeyFor
    ) -> None:
        titles = (
            (f"[{name}] ", HEADING) if at == self._tab else (f"{name} ", MUTED)
            for at, name in enumerate(TABS)
        )
        self._main.entitle(line(*titles).rstrip(), key_for("pane"))
        if TABS[self._tab] == "Summary":
            self._main.show(view.summary(opened))
        elif TABS[self._tab] == "Similar":
            self._main.show(view.similar(opened, item, match, key_for, marks=self.app.no_color))
        else:
            nearest = view.nearest(item, match, marks=self.app.no_color)
            evidence = view.evidence(opened, item)
            self._main.show(
                [*view.candidate(opened, item, brief=True), *nearest, Block(), *evidence]
            )

    def _show_summary(self, pane: Pane, opened: OpenReview) -> None:
        pane.entitle("Summary", view.summary_author(opened))
        pane.show(view.summary(opened))
