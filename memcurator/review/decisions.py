"""The state of a review at one moment: all that must be kept for it to be resumed."""

from collections.abc import Collection, Sequence

from msgspec import Struct
from msgspec.structs import replace

from memcurator.inbox.settled import Settled
from memcurator.model.changes import Change, Mark
from memcurator.model.memory import Memory, Summary
from memcurator.review.item import Item


class Decisions(Struct, frozen=True, omit_defaults=True):
    items: tuple[Item, ...] = ()
    summary: Summary | None = None
    summary_approved: bool = False

    @property
    def summary_touched(self) -> bool:
        return self.summary_approved or bool(self.summary and self.summary.author == "user")

    @property
    def touched(self) -> bool:
        return self.summary_touched or not all(item.untouched for item in self.items)

    def resuming(self, saved: "Decisions", memory: Memory) -> "Decisions":
        """These offers with the user's earlier work in place, less what has been written since."""
        settled = Settled(memory)
        kept = [item for item in saved.items if not item.untouched]
        kept = [item for item in kept if item.is_own or not settled.decided(item.proposed.keys)]
        by_key = {key: item for item in kept for key in item.proposed.keys}
        in_place = (
            next((by_key[key] for key in offer.proposed.keys if key in by_key), offer)
            for offer in self.items
        )
        items = {item.key: item for item in (*in_place, *kept)}
        return replace(saved if saved.summary_touched else self, items=tuple(items.values()))

    def left_after(self, written: Sequence[Change]) -> "Decisions":
        """The work that a write leaves open: what was reworded, say, but not yet decided."""
        seen = {key for change in written if isinstance(change, Mark) for key in change.seen}
        items = (item for item in self.items if item.undecided and item.key not in seen)
        done = any(isinstance(change, Mark) and change.state for change in written)
        return Decisions(tuple(items), None if done or self.summary_approved else self.summary)

    def with_news(
        self, fresh: Sequence[Item], summary: Summary | None, held: Collection[str]
    ) -> "Decisions":
        """A fresh item takes the place of one that quotes the same words, unless that is held."""
        items = list(self.items)
        for new in fresh:
            keys = set(new.proposed.keys)
            same = (
                at
                for at, item in enumerate(self.items)
                if items[at] is item and item.key not in held and keys & set(item.proposed.keys)
            )
            at = next(same, len(items))
            items[at : at + 1] = [new]
        drafted = self.summary if self.summary_touched else summary or self.summary
        return replace(self, items=tuple(items), summary=drafted)
