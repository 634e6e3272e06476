"""The details beside a review's list: four panes when there is room, else one with tabs."""

from textual.widget import Widget

from memcurator.model.draft import Match
from memcurator.review.item import Item, SummaryItem
from memcurator.review.open_review import OpenReview
from memcurator.tui.common_view import authorship
from memcurator.tui.screens import review_view as view
from memcurator.tui.screens.review_view import KeyFor
from memcurator.tui.shell import NARROW_BELOW
from memcurator.tui.text import HEADING, MUTED, Block, line
from memcurator.tui.widgets.lines import Pane

TABS = ("Evidence", "Similar", "Summary")
SHORT, TALL = 30, 44
_FRAME = 4  # a pane's borders, padding and scrollbar


class DetailPanes(Widget):
    def __init__(self, main: Pane) -> None:
        self._candidate, self._main = Pane(id="candidate"), main
        self._similar, self._summary = Pane(id="similar"), Pane(id="summary")
        self._tab = 0
        super().__init__(self._candidate, main, self._similar, self._summary)

    @property
    def is_tabbed(self) -> bool:
        return self.app.size.width < NARROW_BELOW or self.app.size.height < SHORT

    @property
    def _look(self) -> view.Look:
        width = self.app.size.width
        width = width if width < NARROW_BELOW else width // 2
        return view.Look(width - _FRAME, self.app.no_color)

    def next_tab(self) -> None:
        self._tab = (self._tab + 1) % len(TABS)

    def draw(
        self,
        opened: OpenReview,
        row: Item | SummaryItem | None,
        match: Match | None,
        key_for: KeyFor,
    ) -> None:
        self.display = row is not None
        if row is None:
            return
        summary = next(
            (each for each in opened.review.summaries() if each.key in row.sessions), None
        )
        beside = isinstance(row, Item) and not self.is_tabbed
        has_room = match is None or self.app.size.height >= TALL
        self._candidate.display = beside
        self._similar.display = beside and match is not None
        self._summary.display = beside and has_room and summary is not None
        if isinstance(row, SummaryItem):
            self._main.entitle("Summary", authorship(row.summary))
            self._main.show(view.summary(opened, row, key_for))
        elif beside:
            self._candidate.entitle("Lead" if row.is_passage else row.category.title())
            self._candidate.show(view.candidate(opened, row, key_for))
            self._main.entitle("Evidence", view.quotes_counted(row))
            self._main.show(view.evidence(opened, row))
            counted = view.matches_counted(opened, row, match, key_for)
            self._similar.entitle("Similar memory", counted)
            self._similar.show(view.similar(opened, row, match, key_for, self._look))
            self._summary.entitle("Summary", authorship(summary.summary) if summary else "")
            self._summary.show(view.summary(opened, summary, key_for))
        else:
            titles = (
                (f"[{name}] ", HEADING) if at == self._tab else (f"{name} ", MUTED)
                for at, name in enumerate(TABS)
            )
            self._main.entitle(line(*titles).rstrip(), key_for("pane"))
            self._main.show(self._tab_blocks(opened, row, summary, match, key_for))

    def _tab_blocks(
        self,
        opened: OpenReview,
        item: Item,
        summary: SummaryItem | None,
        match: Match | None,
        key_for: KeyFor,
    ) -> list[Block]:
        if TABS[self._tab] == "Summary":
            return view.summary(opened, summary, key_for)
        if TABS[self._tab] == "Similar":
            return view.similar(opened, item, match, key_for, self._look)
        brief = view.in_brief(opened, item, match, key_for, self._look)
        return [*brief, Block(), *view.evidence(opened, item)]
