"""A review's rows at one moment: what is on offer, with the user's work in its place."""

from collections.abc import Mapping

from msgspec import Struct

from memcurator.review.item import Item, SummaryItem

# The rows that the user has touched, by key. This is what is undone, saved and merged.
Work = Mapping[str, Item | SummaryItem]


class Decisions(Struct, frozen=True, omit_defaults=True):
    items: tuple[Item, ...] = ()
    summaries: tuple[SummaryItem, ...] = ()

    @property
    def rows(self) -> tuple[Item | SummaryItem, ...]:
        return (*self.items, *self.summaries)

    @property
    def work(self) -> Work:
        return {row.key: row for row in self.rows if not row.untouched}

    def with_work(self, work: Work) -> "Decisions":
        """An item that is no longer offered takes the place of those that quote the same words."""
        items = {key: row for key, row in work.items() if isinstance(row, Item)}
        summaries = {key: row for key, row in work.items() if isinstance(row, SummaryItem)}
        offered = {offer.key for offer in self.items}
        withdrawn = (item for item in items.values() if item.key not in offered)
        covering = {key: item for item in withdrawn for key in item.proposed.keys}

        def in_place_of(offer: Item) -> Item:
            if offer.key in items or not covering:
                return offer
            return next((covering[key] for key in offer.proposed.keys if key in covering), offer)

        items = {item.key: item for item in map(in_place_of, self.items)} | items
        summaries = {summary.key: summary for summary in self.summaries} | summaries
        return Decisions(tuple(items.values()), tuple(summaries.values()))


def changed(work: Work, rows: Mapping[str, Item | SummaryItem | None]) -> Work:
    """The work with these rows put in. None, or a row that is as it was offered, takes one out."""
    return {key: row for key, row in {**work, **rows}.items() if row and not row.untouched}
