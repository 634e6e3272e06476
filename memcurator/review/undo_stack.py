"""Undo and redo for work that is staged and not yet written."""

from collections.abc import Callable
from typing import Generic, TypeVar

from memcurator.errors import MemcuratorError

State = TypeVar("State")


class UndoStack(Generic[State]):
    """A present state, and the labelled steps that led to it. States are immutable."""

    def __init__(self, state: State, keep: Callable[[State], None] = lambda _: None) -> None:
        """`keep` is given each new present state, to save it."""
        self.state, self._keep = state, keep
        self._past: list[tuple[str, State]] = []
        self._future: list[tuple[str, State]] = []

    def step(self, label: str, state: State) -> str:
        if state != self.state:
            self._past.append((label, self.state))
            self._future.clear()
            self._become(state)
        return label

    def undo(self) -> str:
        if not self._past:
            raise MemcuratorError("Nothing to undo here. History undoes what was written.")
        label, earlier = self._past.pop()
        self._future.append((label, self.state))
        self._become(earlier)
        return f"Undone: {label}"

    def redo(self) -> str:
        if not self._future:
            raise MemcuratorError("Nothing to redo.")
        label, later = self._future.pop()
        self._past.append((label, self.state))
        self._become(later)
        return label

    def amend(self, change: Callable[[State], State]) -> None:
        """Change every moment alike, for news that is not the user's step to undo."""
        self._past = [(label, change(state)) for label, state in self._past]
        self._future = [(label, change(state)) for label, state in self._future]
        self._become(change(self.state))

    def _become(self, state: State) -> None:
        self.state = state
        self._keep(state)
