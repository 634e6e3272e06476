"""The queue's decisions as one plan, and the writing of that as one change set."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec.structs import replace

from memcurator.errors import InvalidChange, MemcuratorError
from memcurator.model.changes import Add, Change, Cite, Edit, Merge, Split
from memcurator.model.history import Route
from memcurator.model.ids import new_id
from memcurator.model.memory import Memory
from memcurator.model.proposal import IMPORT, TEAM, YOURS, Choice, Option, Proposal
from memcurator.review.queue import Queue, Rows, moved_on
from memcurator.rulefiles.plan import Batch
from memcurator.store import Written
from memcurator.store.plan import Plan

Obstacles = dict[str, str]  # a proposal's id, and why it no longer fits


class Staged:
    """Nothing here is written until `write`. After `refresh` it is as the queue and store are."""

    def __init__(self, queue: Queue, root: Path) -> None:
        self.queue, self.store, self._root = queue, queue.store, root
        self._plan_all()

    @property
    def memory(self) -> Memory:
        """The store as it would be once all was written."""
        return self.batch.plan.memory

    def refresh(self) -> None:
        """Follow other apps, other writers and the rule files."""
        is_same = self.stored is self.store.read() and self._touched is self.queue.touched
        if not is_same or self.batch.is_outdated:
            self._plan_all()

    def stage(self, label: str, *edits: Sequence[Change], earlier: Rows | None = None) -> str:
        """The user's own edits, each of which stands or falls as a whole.

        `earlier` is what becomes of those that they replace.
        """
        self.refresh()
        own = [self.approved(self.own_edit(label, changes), changes) for changes in edits]
        rows = dict(earlier or {}) | {each.id: each for each in own}
        before, after = self.batch, self._fitted(rows)
        if (after.plan.memory, after.rewrites) == (before.plan.memory, before.rewrites):
            raise MemcuratorError("That would change nothing.")
        message = self.queue.step(label, rows)
        self.refresh()
        news = [note for note in after.plan.notes if note not in before.plan.notes]
        return " ".join((f"{message}.", *news)) if news else message

    def put(self, label: str, *proposals: Proposal, without: Iterable[str] = ()) -> str:
        """One step. It is refused if it does not fit what is staged already."""
        self.refresh()
        rows = dict.fromkeys(without) | {each.id: each for each in proposals}
        self._fitted(rows)
        return self.queue.step(label, rows)

    def approved(
        self, proposal: Proposal, changes: Iterable[Change], choice: Choice = "approved"
    ) -> Proposal:
        """With these changes chosen, and held against the entries as the user now sees them."""
        chosen = tuple(self._held(each) for each in changes if not self._is_moot(each))
        named = [*proposal.revisions, *(id for each in chosen for id in _entries_of(each))]
        entries = filter(None, map(self.stored.entries.get, named))
        revisions = {entry.id: entry.rev for entry in entries}
        return replace(proposal, choice=choice, chosen=chosen, revisions=revisions)

    def alone(self, changes: Sequence[Change]) -> Plan:
        """What these would do to the store and the files as they now are."""
        return Batch(self.store, self._root, list(map(self._held, changes)), "app").plan

    def preview(self, closing: Sequence[Change]) -> Batch:
        """`closing` is what else the write should note, such as that a session is reviewed."""
        return self._batch(self.decided, closing) if closing else self.batch

    def write(self, previewed: Sequence[Proposal], batch: Batch) -> Written:
        """The undecided among `previewed` were dismissed. What was decided since stays staged."""
        self.refresh()
        now = {each.id: each for each in self.decided}
        if any(now.get(each.id) != each for each in previewed if not each.undecided):
            raise MemcuratorError("Something has changed since the preview. Nothing was written.")
        written = batch.write()
        self.queue.finish(previewed)
        self.refresh()
        return written

    def _fitted(self, rows: Rows) -> Batch:
        others = [each for each in self.decided if each.id not in rows]
        decided = [each for each in rows.values() if each and not each.undecided]
        batch, obstacles = self._planned([*others, *decided])
        if refused := next((obstacles[id] for id in rows if id in obstacles), ""):
            raise MemcuratorError(refused[0].upper() + refused[1:])
        return batch

    def _plan_all(self) -> None:
        self.stored, self._touched = self.store.read(), self.queue.touched
        decided = [each for each in self._touched.values() if not each.undecided]
        self.batch, self.obstacles = self._planned(decided)
        self.decided = [each for each in decided if each.id not in self.obstacles]

    def _planned(self, proposals: Sequence[Proposal]) -> tuple[Batch, Obstacles]:
        """Of all that still fit."""
        obstacles = {
            each.id: "its entry has changed since you decided"
            for each in proposals
            if each.choice != "rejected" and moved_on(each, self.stored)
        }
        while True:
            fitting = [each for each in proposals if each.id not in obstacles]
            try:
                return self._batch(fitting), obstacles
            except InvalidChange as error:
                owners = [each.id for each in fitting for _ in _writes(each)]
                obstacles[owners[error.position]] = error.reason

    def _batch(self, proposals: Sequence[Proposal], closing: Sequence[Change] = ()) -> Batch:
        changes = [change for each in proposals for change in _writes(each)]
        is_import = all(each.origin in (IMPORT, TEAM) for each in proposals)
        route: Route = "import" if proposals and is_import else "app"
        batch = Batch(self.store, self._root, [*changes, *closing], route)
        assert batch.plan  # planning is what finds a change at fault
        return batch

    def own_edit(self, label: str, changes: Sequence[Change]) -> Proposal:
        """An edit of an entry goes by that entry's words."""
        entries = (self.memory.entries.get(id) for each in changes for id in _entries_of(each))
        text = next((entry.text for entry in entries if entry), label)
        return Proposal(new_id(), YOURS, text, (Option(label, tuple(changes)),), YOURS)

    def _is_moot(self, change: Change) -> bool:
        """An entry that is being merged into another needs no new topic."""
        is_move = isinstance(change, Edit) and change.topic and not (change.text or change.when)
        entries = map(self.memory.entries.get, _entries_of(change) if is_move else ())
        return any(entry and entry.merged_into for entry in entries)

    def _held(self, change: Change) -> Change:
        if isinstance(change, Add):  # so that later edits can refer to the entry
            return replace(change, id=change.id or new_id())
        if not (hasattr(change, "rev") and (named := _entries_of(change))):
            return change
        stored = self.stored.entries.get(named[0])
        return replace(change, rev=stored.rev if stored else None)


def _writes(proposal: Proposal) -> tuple[Change, ...]:
    return proposal.rejecting if proposal.choice == "rejected" else proposal.chosen


def _entries_of(change: Change) -> list[str]:
    """Those whose words it relies on. One more source suits an entry whatever it now says."""
    if isinstance(change, Split):
        return [id for ids in change.into.values() for id in ids]
    if isinstance(change, Merge):
        return list(change.ids)
    return [] if isinstance(change, Add | Cite) else [getattr(change, "id", "")]
