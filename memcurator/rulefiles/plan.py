"""One plan, and one change set, for changes to entries and to rule files alike."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from memcurator.errors import InvalidChange
from memcurator.model.changes import Change, FileChange
from memcurator.model.history import Route
from memcurator.rulefiles.personal import Personal
from memcurator.store import Store, Written
from memcurator.store.plan import Plan, plan
from memcurator.store.rewrites import delta_of
from memcurator.text_file import Rewrite


class Batch:
    """Made from the files as they are now. If they change after that, `write` refuses.

    Raises InvalidChange for the first change at fault, or Clash if its subject has moved on.
    """

    def __init__(self, store: Store, root: Path, changes: Sequence[Change], route: Route) -> None:
        self._store, self._root, self._route, self.given = store, root, route, changes
        self._changes = list(changes)  # and then those by which entries follow their lines
        self._lines = [at for at, it in enumerate(changes) if isinstance(it, FileChange)]
        self.rewrites: list[Rewrite] = []
        if self._lines:
            from memcurator.rulefiles.revision import Revision  # it loads the parser

            revision = Revision(root, changes)
            self.rewrites = revision.rewrites
            self._changes += revision.followers(store.read(), self._planned().memory)

    @cached_property
    def plan(self) -> Plan:
        """For a preview. The deltas of files come first."""
        planned, memory = self._planned(), self._store.read()
        files = (delta_of(rewrite, memory) for rewrite in self.rewrites)
        ids = planned.ids[: len(self.given)]
        return replace(planned, deltas=(*files, *planned.deltas), ids=ids)

    @property
    def is_outdated(self) -> bool:
        return not all(rewrite.is_current for rewrite in self.rewrites)

    def write(self) -> Written:
        Personal(self._root, self._store.folder).note(self._changes)
        with self._as_given():
            written = self._store.apply(self._changes, self._route, self.rewrites)
        return replace(written, ids=written.ids[: len(self.given)])

    def _planned(self) -> Plan:
        with self._as_given():
            return plan(self._store.read(), self._changes, self._route)

    @contextmanager
    def _as_given(self) -> Iterator[None]:
        """A change that follows a line is the line's fault."""
        try:
            yield
        except InvalidChange as error:
            if error.position < len(self.given):
                raise
            raise type(error)(self._lines[0], error.reason) from error
