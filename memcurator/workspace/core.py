"""One project's parts, wired together. Every write goes through here."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from memcurator import log
from memcurator.checkout import Checkout
from memcurator.config import load_settings
from memcurator.curation.plan import Plan, plan
from memcurator.curation.undo import plan_undo
from memcurator.errors import MemcuratorError
from memcurator.home import Home
from memcurator.model.changes import Change
from memcurator.model.history import ChangeSet, Route
from memcurator.model.memory import Memory
from memcurator.project import Project, Registry
from memcurator.store import Store

if TYPE_CHECKING:
    from memcurator.matching.semantic import Embedder


class Written(Struct, frozen=True):
    change_set: ChangeSet | None  # None when there was nothing to change
    ids: tuple[str, ...]  # for each change, the entry that it concerned, or ""
    notes: tuple[str, ...]  # what the user should be told: a redaction, a folded repeat


class Workspace:
    def __init__(self, folder: Path, home: Home | None = None, **flags: object) -> None:
        self.home = home or Home()
        self.settings = load_settings(self.home, **flags)
        self.checkout = Checkout(folder)
        self.root = self.checkout.root
        self.project = Registry(self.home).open(self.checkout)
        self.folder = self.home.project(self.project.id)
        self.store = Store(self.home, self.project.id)

    def memory(self) -> Memory:
        return self.store.read()

    def earlier_projects(self) -> list[Project]:
        """Where the memory may be, if this checkout has lost it by moving."""
        return Registry(self.home).earlier(self.checkout, self.project)

    def embedder(self, *, progress: bool = True) -> "Embedder | None":
        """The model for matching by meaning, if the settings ask for it."""
        if not self.settings.semantic:
            return None
        from memcurator.matching.semantic import load_embedder

        return load_embedder(self.home, progress=progress)

    def apply(self, changes: Sequence[Change], route: Route) -> Written:
        """Store the changes as one change set, all or nothing."""
        return self.write(lambda memory: plan(memory, changes, route), route)

    def undo(self, wanted: str = "", route: Route = "cli") -> Written:
        """Revert a change set; by default the latest that has not been."""
        target = self.store.change_set(wanted) if wanted else self.store.last_undoable()
        return self.write(lambda memory: plan_undo(memory, target), route, undoes=target.id)

    def plan_undo(self, wanted: str) -> Plan:
        return plan_undo(self.memory(), self.store.change_set(wanted))

    def write(self, make: Callable[[Memory], Plan], route: Route, undoes: str = "") -> Written:
        """Plan against the store as it is under the lock, and commit that."""
        with self.store.transaction() as transaction:
            planned = make(transaction.memory)
            change_set = transaction.commit(planned.deltas, route, undoes=undoes)
        notes = [*planned.notes, *(self._deliver() if change_set else ())]
        return Written(change_set, planned.ids, tuple(notes))

    def _deliver(self) -> list[str]:
        """Bring what agents read up to date. The write stands even if this fails."""
        from memcurator.workspace.context import refresh_context

        try:
            refresh_context(self)
            if not self.settings.auto_export:
                return []
            from memcurator.workspace.exchange import auto_export

            return auto_export(self)
        except (MemcuratorError, OSError) as error:
            log.record(self.home, "delivery", str(error))
            return [f"Saved, but not yet delivered to agents: {error}"]
