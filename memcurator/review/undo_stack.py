"""Undo and redo for work that is staged and not yet written."""

from collections.abc import Callable
from typing import Generic, TypeVar

from memcurator.errors import MemcuratorError

State = TypeVar("State")


class UndoStack(Generic[State]):
    """A present state, and the labelled steps that led to it. States are immutable."""

    def __init__(self, state: State, keep: Callable[[State], None] = lambda _: None) -> None:
        """`keep` is given the state after each step, undo and redo, to save it."""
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
        nothing = "Nothing to undo here. History undoes what was written."
        return f"Undone: {self._move(self._past, self._future, nothing)}"

    def redo(self) -> str:
        return self._move(self._future, self._past, "Nothing to redo.")

    def amend(self, change: Callable[[State], State], *, present: bool = True) -> None:
        """Change every moment alike, for news that is not the user's step to undo."""
        self._past = [(label, change(state)) for label, state in self._past]
        self._future = [(label, change(state)) for label, state in self._future]
        if present:
            self.state = change(self.state)

    def start_over(self, state: State) -> None:
        self.state, self._past, self._future = state, [], []

    def _move(
        self, source: list[tuple[str, State]], way_back: list[tuple[str, State]], nothing: str
    ) -> str:
        while source and source[-1][1] == self.state:  # news has since made it no step at all
            source.pop()
        if not source:
            raise MemcuratorError(nothing)
        label, state = source.pop()
        way_back.append((label, self.state))
        self._become(state)
        return label

    def _become(self, state: State) -> None:
        self.state = state
        self._keep(state)
