"""Changes to stored memory that are staged and not yet written. They survive a restart."""

from collections.abc import Sequence

from msgspec.structs import replace

from memcurator import state
from memcurator.errors import Clash, InvalidChange, MemcuratorError
from memcurator.model.changes import Change
from memcurator.model.memory import Entry, Memory
from memcurator.review.undo_stack import UndoStack
from memcurator.store import Store, Written
from memcurator.store.plan import Plan, plan

Changes = tuple[Change, ...]


class Staging:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._path = store.folder / "staged.json"
        saved = state.load(self._path, tuple[Change, ...])
        self._steps = UndoStack[Changes](saved or ())
        self.stored = store.read()
        self.plan, self.obstacles = self._plan_around_obstacles()

    @property
    def changes(self) -> Changes:
        return self._steps.state

    @property
    def memory(self) -> Memory:
        """The store as it would be once the staged changes were written."""
        return self.plan.memory

    def refresh(self) -> None:
        """Follow what others have written."""
        if (stored := self.store.read()) is not self.stored:
            self.stored = stored
            self.plan, self.obstacles = self._plan_around_obstacles()

    def stage(self, label: str, changes: Sequence[Change]) -> str:
        try:
            alone = plan(self.memory, changes, "app")
        except InvalidChange as error:
            raise MemcuratorError(error.reason) from error
        if not alone.deltas:
            raise MemcuratorError("That would change nothing.")
        self._steps.step(label, self.changes + tuple(map(self._against_store, changes)))
        self._settle()
        return " ".join((f"{label}.", *alone.notes)) if alone.notes else label

    def undo(self) -> str:
        """With no step left to undo, this unstages the last change from before a restart."""
        try:
            label = self._steps.undo()
        except MemcuratorError:
            if not self.changes:
                raise
            self._steps = UndoStack(self.changes[:-1])
            label = "Unstaged one change"
        self._settle()
        return label

    def redo(self) -> str:
        label = self._steps.redo()
        self._settle()
        return label

    def stored_under(self, change: Change) -> Entry | None:
        """The entry that a change concerns, as the store has it now."""
        entry_id = getattr(change, "id", None) or getattr(change, "ids", ("",))[0]
        return self.stored.entries.get(entry_id)

    def can_insist(self, obstacle: InvalidChange) -> bool:
        """Whether all that stands in a change's way is a newer revision of its entry."""
        change = self.changes[obstacle.position]
        return isinstance(obstacle, Clash) and self._against_store(change) != change

    def resolve(self, obstacle: InvalidChange, *, insist: bool) -> None:
        """Make a change that no longer fits against the entry as it is now, or give it up."""
        changes = list(self.changes)
        if insist:
            changes[obstacle.position] = self._against_store(changes[obstacle.position])
        else:
            del changes[obstacle.position]
        self._steps.step("Settled a clash", tuple(changes))
        self._settle()

    def write(self) -> Written:
        written = self.store.apply(self.changes, "app")
        self._steps = UndoStack(())
        self.stored = self.store.read()
        self._settle()
        return written

    def _settle(self) -> None:
        self.plan, self.obstacles = self._plan_around_obstacles()
        if self.changes:
            state.save(self._path, self.changes)
        else:
            state.remove(self._path)

    def _against_store(self, change: Change) -> Change:
        """A revision must be the stored one, not one that staged changes would give."""
        if getattr(change, "rev", None) is None:
            return change
        entry = self.stored_under(change)
        return replace(change, rev=entry.rev if entry else None)

    def _plan_around_obstacles(self) -> tuple[Plan, list[InvalidChange]]:
        positions = list(range(len(self.changes)))
        obstacles: list[InvalidChange] = []
        while True:
            try:
                return plan(self.stored, [self.changes[at] for at in positions], "app"), obstacles
            except InvalidChange as error:
                obstacles.append(type(error)(positions.pop(error.position), error.reason))
