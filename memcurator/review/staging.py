"""Changes to stored memory that are staged and not yet written.

They survive a restart, and all windows on a project share them: each step first takes in what the
others have staged, under the store's lock.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from memcurator import state
from memcurator.errors import InvalidChange, MemcuratorError
from memcurator.model.changes import Change, Merge, Split
from memcurator.model.ids import new_id
from memcurator.model.memory import FORGOTTEN, Entry, Memory
from memcurator.review.undo_stack import UndoStack
from memcurator.store import Store, Written
from memcurator.store.plan import Plan, plan
from memcurator.text import count, fingerprint


class Staged(Struct, frozen=True):
    key: str
    change: Change
    revisions: dict[str, int] = {}  # of each stored entry that it names, as the user saw them


class Obstacle(NamedTuple):
    """Why a staged change no longer fits."""

    staged: Staged
    reason: str
    changed: list[Entry]  # as they are now. With any, the change could be made all the same

    @property
    def intent(self) -> str:
        change = self.staged.change
        return f"{type(change).__name__.lower()} {_text(change)}".strip()


class _File(Struct, frozen=True):
    staged: tuple[Staged, ...]


Pending = tuple[Staged, ...]


class Staging:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._path = store.folder / "staged.json"
        self._last_seen: Pending = ()
        self._steps = UndoStack[Pending](())
        self.stored = store.read()
        self._take_in(self.stored)
        self._plan()

    @property
    def pending(self) -> Pending:
        return self._steps.state

    @property
    def memory(self) -> Memory:
        """The store as it would be once the staged changes were written."""
        return self.plan.memory

    def refresh(self) -> None:
        """Follow what others have staged and written."""
        stored, pending = self.stored, self.pending
        self._take_in(self.store.read())
        if self.stored is not stored or self.pending != pending:
            self._plan()

    def stage(self, label: str, changes: Sequence[Change]) -> str:
        try:
            alone = plan(self.memory, changes, "app")
        except InvalidChange as error:
            raise MemcuratorError(error.reason) from error
        if not alone.deltas:
            raise MemcuratorError("That would change nothing.")
        new = tuple(_held_against(self.stored, change) for change in changes)
        self._step(lambda: self._steps.step(label, self.pending + new))
        return " ".join((f"{label}.", *alone.notes)) if alone.notes else label

    def undo(self) -> str:
        """With no step left to undo, this unstages the last change from before a restart."""

        def undo() -> str:
            try:
                return self._steps.undo()
            except MemcuratorError:
                if not self.pending:
                    raise
                self._steps.start_over(self.pending[:-1])
                return "Unstaged one change"

        return self._step(undo)

    def redo(self) -> str:
        return self._step(self._steps.redo)

    def resolve(self, obstacles: Iterable[Obstacle], *, insist: bool) -> str:
        """Give these up. With `insist`, keep those that can be made against what is there now."""
        outcomes = {
            staged.key: _held_against(self.stored, staged.change) if insist and changed else None
            for staged, _, changed in obstacles
        }

        def settled() -> Pending:
            return tuple(filter(None, (outcomes.get(each.key, each) for each in self.pending)))

        label = f"Settled {count(len(outcomes), 'change')} that went out of date"
        return self._step(lambda: self._steps.step(label, settled()))

    def write(self, previewed: Pending) -> Written:
        """What another window has staged since the preview stays staged."""

        def planned(memory: Memory) -> Plan:
            self._take_in(memory)
            result, obstacles = _plan_around_obstacles(memory, previewed)
            if obstacles or _without(previewed, self.pending):
                self._plan()
                raise InvalidChange(0, "memory has changed since the preview")
            return result

        written = self.store.write(planned, "app")
        self._step(lambda: self._steps.start_over(_without(self.pending, previewed)))
        return written

    def _step(self, change: Callable[[], str | None]) -> str:
        with self.store.lock():
            self._take_in(self.store.read())
            try:
                return change() or ""
            finally:
                self._save()
                self._plan()

    def _save(self) -> None:
        if self.pending:
            state.save_words(self._path, _File(self.pending), self.stored)
        else:
            state.remove(self._path)
        self._last_seen = self.pending

    def _take_in(self, stored: Memory) -> None:
        before, saved = self._last_seen, self._load()
        gone, new = _without(before, saved), _without(saved, before)
        self._steps.amend(lambda pending: _without(pending, gone) + new)
        if stored.forgotten != self.stored.forgotten:  # an undo step may still hold the words
            self._steps.start_over(saved)
        self._last_seen, self.stored = saved, stored

    def _load(self) -> Pending:
        saved = state.load(self._path, _File | tuple[Change, ...])  # type: ignore[arg-type]
        if isinstance(saved, _File):
            pending = saved.staged
        else:  # the first release saved the bare changes
            changes: tuple[Change, ...] = saved or ()
            pending = tuple(Staged(fingerprint(repr(it)), it[1]) for it in enumerate(changes))
        return tuple(each for each in pending if FORGOTTEN not in _text(each.change))

    def _plan(self) -> None:
        self.plan, self.obstacles = _plan_around_obstacles(self.stored, self.pending)


def _without(pending: Pending, others: Pending) -> Pending:
    keys = {each.key for each in others}
    return tuple(each for each in pending if each.key not in keys)


def _text(change: Change) -> str:
    return getattr(change, "text", None) or ""


def _named_ids(change: Change) -> list[str]:
    if isinstance(change, Split):
        return [entry_id for ids in change.into.values() for entry_id in ids]
    return list(change.ids) if isinstance(change, Merge) else [getattr(change, "id", "")]


def _held_against(stored: Memory, change: Change) -> Staged:
    """A change's own `rev` holds one entry, and may count changes that are only staged."""
    entries = filter(None, map(stored.entries.get, _named_ids(change)))
    bare = replace(change, rev=None) if hasattr(change, "rev") else change
    return Staged(new_id(), bare, {entry.id: entry.rev for entry in entries})


def _changed(stored: Memory, staged: Staged) -> list[Entry]:
    revisions = staged.revisions
    if (rev := getattr(staged.change, "rev", None)) is not None:
        revisions = {_named_ids(staged.change)[0]: rev}
    entries = filter(None, map(stored.entries.get, revisions))
    return [entry for entry in entries if entry.rev != revisions[entry.id]]


def _plan_around_obstacles(stored: Memory, pending: Pending) -> tuple[Plan, list[Obstacle]]:
    fitting, obstacles = [], []
    for staged in pending:
        changed = _changed(stored, staged)
        if any(entry.pruned for entry in changed):
            obstacles.append(Obstacle(staged, "its entry has been pruned or merged", []))
        elif changed:
            obstacles.append(Obstacle(staged, "its entry has changed", changed))
        else:
            fitting.append(staged)
    while True:
        try:
            return plan(stored, [each.change for each in fitting], "app"), obstacles
        except InvalidChange as error:
            obstacles.append(Obstacle(fitting.pop(error.position), error.reason, []))
