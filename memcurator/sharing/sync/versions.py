"""Whether a difference in the files is someone's change, or only a checkout of the past."""

from collections.abc import Iterable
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
        self._agreed_at = state.commit
        self._seen: dict[str, set[str]] = {}
        for each in others:
            for entry_id, trail in each.trails.items():
                self._seen.setdefault(entry_id, set()).update(trail)

    def seen(self, entry_id: str, version: str) -> bool:
        """Whether this store has had that version, in any checkout and any export."""
        return version in self._seen.get(entry_id, ())

    def is_change(self, entry_id: str, version: str, file: Path) -> bool:
        """`file` is the one that holds this version, or that lacks the entry."""
        base, arrivals = self._state.base(entry_id), self._git.arrivals
        if version == base or (version == ABSENT and file in self._git.left_out):
            return False
        if version != ABSENT and not self.seen(entry_id, version):
            return True
        if base is None:
            return version == ABSENT and entry_id in self._seen and (entry_id, ABSENT) in arrivals()
        # A removal, or a return to earlier words. An old branch or a stash looks just the same.
        if self._by_hand(entry_id, version, file):
            return True
        return (entry_id, base) in arrivals() and (entry_id, version) in arrivals(self._agreed_at)

    def follows(self, entry_id: str, theirs: str, ours: str) -> bool:
        """Whether the files' version was made from the store's, rather than beside it."""
        base, arrivals = self._state.base(entry_id), self._git.arrivals
        if ours != base:
            return (entry_id, ours) in arrivals("" if base is None else self._agreed_at)
        # An export that was stashed or discarded before a pull never reached its author.
        committed = (self._git.lines_at(self._agreed_at) or {}).get(entry_id)
        lost = committed and committed.version != ours and (entry_id, ours) not in arrivals()
        return not (lost and (entry_id, theirs) in arrivals(self._agreed_at))

    def _by_hand(self, entry_id: str, version: str, file: Path) -> bool:
        git = self._git
        if (head := git.lines_at(git.head)) is None:
            return git.lines_at(self._agreed_at) is None  # git has never had a say in these files
        if version != version_of(head.get(entry_id)):
            return True
        # It may have been exported and taken out again before git ever saw it.
        made = git.committed_here(self._agreed_at)
        if made is not None and version == version_of(made.get(entry_id)):
            return True
        return git.head == self._agreed_at and not git.merge and file in self._modified

    @cached_property
    def _modified(self) -> set[Path]:
        """The files whose entries are not those of the last commit."""
        now, head = (
            {(line.path, line.id, line.version) for line in lines}
            for lines in (self._now, (self._git.lines_at(self._git.head) or {}).values())
        )
        return {path for path, *_ in now ^ head}
