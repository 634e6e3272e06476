"""Whether a difference in the files is someone's change, or only a checkout of the past."""

from collections.abc import Container, Iterable
from functools import cached_property
from pathlib import Path

from memcurator.sharing.exports.line import ABSENT, Line, version_of
from memcurator.sharing.sync.git_history import GitHistory
from memcurator.sharing.sync.state import SyncState


class Versions:
    def __init__(
        self, state: SyncState, others: Iterable[SyncState], git: GitHistory, now: list[Line]
    ) -> None:
        """`now` is what the working files hold."""
        self._state, self._git, self._now = state, git, now
        self._seen: dict[str, set[str]] = {}
        for each in others:
            for entry_id, trail in each.trails.items():
                self._seen.setdefault(entry_id, set()).update(trail)

    def seen(self, entry_id: str, version: str) -> bool:
        """Whether this store has had that version, in any checkout and any export."""
        return version in self._seen.get(entry_id, ())

    def is_change(self, entry_id: str, version: str, file: Path) -> bool:
        """`file` is the one that holds this version, or that lacks the entry."""
        base = self._state.base(entry_id)
        if version == base or (version == ABSENT and file in self._git.left_out):
            return False
        if version != ABSENT and not self.seen(entry_id, version):
            return True
        if base is None:
            gone = version == ABSENT and entry_id in self._seen
            return gone and (entry_id, ABSENT) in self._history
        # A removal, or a return to earlier words. An old branch or a stash looks just the same.
        if self._by_hand(entry_id, version, file):
            return True
        return (entry_id, base) in self._history and (entry_id, version) in self._since_agreed

    def follows(self, entry_id: str, theirs: str, ours: str) -> bool:
        """Whether the files' version was made from the store's, rather than beside it."""
        base = self._state.base(entry_id)
        if ours != base:
            return (entry_id, ours) in (self._history if base is None else self._since_agreed)
        # An export that was stashed or discarded before a pull never reached its author.
        committed = (self._at_agreement or {}).get(entry_id)
        lost = committed and committed.version != ours and (entry_id, ours) not in self._history
        return not (lost and (entry_id, theirs) in self._since_agreed)

    def _by_hand(self, entry_id: str, version: str, file: Path) -> bool:
        head = self._head
        if head is None:
            return self._at_agreement is None  # git has never had a say in these files
        if version != version_of(head.get(entry_id)):
            return True
        # It may have been exported and taken out again before git ever saw it.
        made = self._committed_here
        if made is not None and version == version_of(made.get(entry_id)):
            return True
        stayed = self._git.head == self._state.commit and not self._git.merge
        return stayed and file in self._modified

    @cached_property
    def _committed_here(self) -> dict[str, Line] | None:
        return self._git.committed_here(self._state.commit)

    @cached_property
    def _modified(self) -> set[Path]:
        """The files whose entries are not those of the last commit."""
        now, head = (
            {(line.path, line.id, line.version) for line in lines}
            for lines in (self._now, (self._head or {}).values())
        )
        return {path for path, *_ in now ^ head}

    @cached_property
    def _at_agreement(self) -> dict[str, Line] | None:
        return self._git.lines_at(self._state.commit)

    @cached_property
    def _head(self) -> dict[str, Line] | None:
        return self._git.lines_at(self._git.head)

    @cached_property
    def _history(self) -> Container[tuple[str, str]]:
        return self._git.arrivals()

    @cached_property
    def _since_agreed(self) -> Container[tuple[str, str]]:
        return self._git.arrivals(self._state.commit)
