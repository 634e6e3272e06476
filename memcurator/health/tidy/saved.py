"""The proposals that wait for the user. Each decision is saved at once, for all windows."""

from collections.abc import Callable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from memcurator import state
from memcurator.errors import InvalidChange, MemcuratorError
from memcurator.health.tidy.proposal import Proposal
from memcurator.model.changes import Change
from memcurator.model.memory import Memory
from memcurator.store import Store, Written
from memcurator.store.plan import Plan, plan


class Saved(Struct, frozen=True, omit_defaults=True):
    proposals: tuple[Proposal, ...] = ()
    declined: tuple[Proposal, ...] = ()  # not to be offered again while their entries stand
    seen: tuple[str, ...] = ()  # the requests that were answered, while a run is unfinished


class Proposals:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._path = store.folder / "tidy.json"
        self.withdrawn = 0  # as last read: how many have entries that moved on

    def load(self) -> Saved:
        saved, memory = state.load(self._path, Saved) or Saved(), self.store.read()
        holding, declined = (
            tuple(each for each in proposals if each.holds_in(memory))
            for proposals in (saved.proposals, saved.declined)
        )
        self.withdrawn = len(saved.proposals) - len(holding)
        return replace(saved, proposals=holding, declined=declined)

    def update(self, change: Callable[[Saved], Saved]) -> None:
        with self.store.lock():
            state.save_words(self._path, change(self.load()), self.store.read())

    def decide(self, decided: Proposal) -> None:
        def with_it(saved: Saved) -> Saved:
            proposals = tuple(decided if it.key == decided.key else it for it in saved.proposals)
            if decided.choice == "approved":
                _plan(self.store.read(), proposals)
            return replace(saved, proposals=proposals)

        self.update(with_it)

    def plan(self, proposals: Sequence[Proposal]) -> Plan:
        return _plan(self.store.read(), proposals)

    def write(self, previewed: Sequence[Proposal]) -> Written:
        """The approved ones, as one change set."""

        def planned(memory: Memory) -> Plan:
            if not all(each.holds_in(memory) for each in previewed if each.choice == "approved"):
                raise MemcuratorError(
                    "An entry has changed since the preview. Nothing was written."
                )
            return _plan(memory, previewed)

        written = self.store.write(planned, "app")
        self.put_rejected_away()
        return written

    def put_rejected_away(self) -> None:
        def without(saved: Saved) -> Saved:
            rejected = tuple(each for each in saved.proposals if each.choice == "rejected")
            left = tuple(each for each in saved.proposals if each.choice != "rejected")
            return replace(saved, proposals=left, declined=saved.declined + rejected)

        self.update(without)


def _plan(memory: Memory, proposals: Sequence[Proposal]) -> Plan:
    """Entries are moved first, while all of them are still there to move."""
    approved = (each for each in proposals if each.choice == "approved")
    ordered = sorted(approved, key=lambda each: each.kind != "topic")
    changes: list[Change] = [change for each in ordered for change in each.changes]
    try:
        return plan(memory, changes, "app")
    except InvalidChange as error:
        raise MemcuratorError(f"That does not fit what is approved: {error.reason}.") from error
