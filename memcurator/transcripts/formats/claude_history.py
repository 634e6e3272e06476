"""The two ways in which Claude Code's file order differs from what was said: rewinds and queues."""

import re
from itertools import pairwise

from msgspec import Struct

from memcurator.transcripts.builder import Builder

MAX_QUEUED = 20

_COMMAND = re.compile(r"/[\w:-]+(?:\s|$)")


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


class _Queued(Struct):
    text: str
    positions: range
    absorbed: bool = False


class Queue:
    """Messages typed while the agent worked. Some are recorded nowhere else.

    Each is taken as said when it is queued, and withdrawn if it arrives again as a record of its
    own. The lines that empty the queue seldom say which message they mean.
    """

    def __init__(self, session: Builder) -> None:
        self._session = session
        self._waiting: list[_Queued] = []

    def apply(self, operation: str, text: str) -> None:
        text = text.strip()
        if operation == "enqueue" and text and not _COMMAND.match(text):
            start = len(self._session.turns)
            by_human = self._session.prompt(text)
            positions = range(start, len(self._session.turns))
            if by_human:
                self._waiting = [*self._waiting[-MAX_QUEUED:], _Queued(text, positions)]
            else:
                self._session.drop(positions)
        elif operation == "popAll":  # taken back for editing
            for queued in self._waiting[::-1]:
                if queued.text == text or not (text or queued.absorbed):
                    self._withdraw(queued)
        elif operation in ("remove", "dequeue"):
            for queued in self._waiting:
                if text in ("", queued.text):
                    queued.absorbed = operation == "remove"

    def delivered(self, text: str, mid_turn: bool) -> None:
        """Several queued messages can arrive as the lines of one."""
        if not self._waiting:
            return
        lines = f"\n{text.strip()}\n"
        for queued in self._waiting[::-1]:
            if (mid_turn or not queued.absorbed) and f"\n{queued.text}\n" in lines:
                self._withdraw(queued)
                lines = lines.replace(f"\n{queued.text}\n", "\n", 1)

    def end_turn(self) -> None:
        """What the last turn absorbed can no longer arrive again."""
        if self._waiting:
            self._waiting = [queued for queued in self._waiting if not queued.absorbed]

    def _withdraw(self, queued: _Queued) -> None:
        self._session.drop(queued.positions)
        self._waiting.remove(queued)
