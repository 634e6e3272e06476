"""A review's work on disk, which several windows may be adding to at once."""

from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from memcurator import state
from memcurator.model.memory import Memory, Summary
from memcurator.review.decisions import Decisions, Work
from memcurator.review.item import Choice, Item, SummaryItem

Rows = dict[str, Item | SummaryItem | None]  # None for one that was taken out


class _File(Struct, frozen=True, omit_defaults=True):
    items: tuple[Item, ...] = ()
    summaries: tuple[SummaryItem, ...] = ()
    # The first release saved a session's one summary so, and untouched items as well.
    summary: Summary | None = None
    summary_approved: bool = False


class Incoming(NamedTuple):
    """What others have saved since this window last looked."""

    agreed: Rows
    clashing: Rows  # this window has decided these otherwise, and has not saved that yet


class SavedWork:
    def __init__(self, path: Path, key: str) -> None:
        self.path, self._key = path, key
        self.last_seen: Work = {}

    def pull(self, ours: Work) -> Incoming:
        base, theirs = self.last_seen, self._load()
        self.last_seen = theirs
        unsaved = {key: row for key, row in ours.items() if row != base.get(key)}
        incoming = Incoming({}, {})
        for key in {**base, **theirs}:
            row = theirs.get(key)
            if row in (base.get(key), ours.get(key)):
                continue
            is_clash = key in unsaved or any(_is_twin(row, each) for each in unsaved.values())
            (incoming.clashing if is_clash else incoming.agreed)[key] = row
        return incoming

    def save(self, work: Work, memory: Memory) -> None:
        """The caller holds the store's lock, and has pulled since it took that."""
        if work:
            rows = Decisions().with_work(work)
            state.save_words(self.path, _File(rows.items, rows.summaries), memory)
        else:
            state.remove(self.path)
        self.last_seen = work

    def _load(self) -> Work:
        saved = state.load(self.path, _File) or _File()
        summaries = saved.summaries
        if saved.summary:
            choice: Choice = "approved" if saved.summary_approved else "undecided"
            summaries = (SummaryItem(self._key, saved.summary, choice),)
        return Decisions(saved.items, summaries).work


def _is_twin(one: Item | SummaryItem | None, other: Item | SummaryItem) -> bool:
    """One lesson, as the rules worded it in one window and as a model did in another."""
    if not (isinstance(one, Item) and isinstance(other, Item)):
        return False
    ours, theirs = one.proposed, other.proposed
    return ours.by != theirs.by and not set(ours.keys).isdisjoint(theirs.keys)
