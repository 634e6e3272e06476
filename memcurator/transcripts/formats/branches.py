"""Conversations stored as a tree, in which rewinds, edits and retries leave dead branches."""

from collections.abc import Mapping
from itertools import pairwise

from memcurator.transcripts.builder import Builder


def path_to(leaf: str, parents: Mapping[str, str]) -> list[str]:
    """The ids from the root to a leaf. The walk ends at a missing parent, or on a loop."""
    path: dict[str, None] = {}
    while leaf in parents and leaf not in path:
        path[leaf] = None
        leaf = parents[leaf]
    return list(path)[::-1]


class Branches:
    """Finds rewound turns.

    Hooks and parallel tools fork the parent links too, and the links can dangle or loop. So a
    branch counts as abandoned only when a later human prompt starts from the same place.
    """

    def __init__(self, session: Builder) -> None:
        self.replayed = False
        self._session = session
        self._branch_of: dict[str, int] = {}
        self._parents = [0]  # of each branch; every prompt starts one, and 0 is the trunk
        self._prompts: dict[str | None, list[int]] = {}  # the branches that start at a record
        self._prompt_ids: dict[str, int] = {}
        self._abandoned: set[int] = set()
        self._runs = [(0, 0)]  # the turn from which each branch holds
        self._current = 0
        self._latest = "none yet"
        self._linked = False

    def __contains__(self, uuid: str) -> bool:
        return uuid in self._branch_of

    def follow(self, uuid: str, parent: str | None) -> None:
        if parent == self._latest:  # nearly always
            self._linked = True
        elif (branch := self._branch_of.get(parent or "", self._current)) != self._current:
            self._enter(branch, len(self._session.turns))
        if uuid in self._branch_of:
            self.replayed = True
        if uuid != "REDACTED":  # what secret scanners leave of some ids
            self._branch_of[uuid] = self._current
            self._latest = uuid

    def fork(self, uuid: str, parent: str | None, position: int, by_human: bool) -> None:
        if uuid not in self._branch_of:
            return
        if uuid not in self._prompt_ids:
            siblings = self._prompts.setdefault(parent, [])
            # With no parent, it is a rewind only when a lone first prompt is sent again.
            restarts = not parent and siblings == [len(self._parents) - 1] and self._linked
            rewinds = by_human and (restarts or parent in self._branch_of)
            if rewinds:
                self._abandoned.update(siblings)
                siblings.clear()
            self._prompt_ids[uuid] = len(self._parents)
            siblings.append(len(self._parents))
            self._parents.append(0 if rewinds and restarts else self._current)
        self._branch_of[uuid] = self._prompt_ids[uuid]
        self._enter(self._prompt_ids[uuid], position)

    def _enter(self, branch: int, position: int) -> None:
        self._current = branch
        self._runs.append((position, branch))

    def drop_abandoned(self) -> None:
        branch = len(self._parents) - 1
        while branch:  # the user may have gone back to a branch, and carried on there
            self._abandoned.discard(branch)
            branch = self._parents[branch]
        for branch, parent in enumerate(self._parents):
            if parent in self._abandoned:
                self._abandoned.add(branch)
        for (start, branch), (end, _) in pairwise([*self._runs, (len(self._session.turns), 0)]):
            if branch in self._abandoned:
                self._session.drop(range(start, end))
        if self.replayed:
            self._drop_replayed()

    def _drop_replayed(self) -> None:
        seen: dict[str, str] = {}
        for turn in self._session.turns:
            earlier = seen.get(turn.anchor)
            if earlier is None:
                seen[turn.anchor] = turn.text
            elif turn.anchor and earlier.startswith(turn.text):
                self._session.drop([turn.index])
