"""A project's store and the global one, read and written as one memory."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

from msgspec import Struct
from msgspec.structs import replace

from memcurator import clock, log, text_file
from memcurator.errors import MemcuratorError
from memcurator.files import locked
from memcurator.home import Home
from memcurator.model.changes import Change
from memcurator.model.history import ChangeSet, Route
from memcurator.model.ids import completed, new_id
from memcurator.model.memory import Memory
from memcurator.store import halves, rewrites
from memcurator.store.file import Snapshot, StoreFile
from memcurator.store.plan import Plan, plan
from memcurator.store.undo import plan_undo
from memcurator.store.undo_copies import UndoCopies
from memcurator.text_file import Rewrite


class Written(Struct, frozen=True):
    change_set: ChangeSet | None  # None when there was nothing to change
    ids: tuple[str, ...]  # for each change, the entry that it concerned, or ""
    notes: tuple[str, ...]  # what the user should be told: a redaction, a folded repeat


class _State:
    """Both files at one moment."""

    def __init__(self, own: Snapshot, shared: Snapshot) -> None:
        self.own, self.shared = own, shared
        # A crash can leave a moved entry in both files. The project's copy is the one that counts.
        entries = (*shared.tables.entries.values(), *own.tables.entries.values())
        self.memory = Memory(
            entries={entry.id: entry for entry in entries},
            sessions={record.session.key: record for record in own.tables.sessions.values()},
            rejections={record.id: record for record in own.tables.rejections.values()},
            aliases={alias.old: alias.new for alias in shared.tables.aliases.values()},
            forgotten=own.meta.forgotten + shared.meta.forgotten,
        )


class Store:
    """Safe to share between threads and processes. Reading takes no lock and creates no file."""

    def __init__(
        self,
        home: Home,
        project_id: str,
        after_write: Callable[[], list[str]] = list,
        head: Callable[[], str] = str,
    ) -> None:
        """`after_write` brings derived files up to date, and returns notes for the user.

        `head` gives the commit that the project is at, by which new entries are dated.
        """
        self.home = home
        self.project_id = project_id
        self.folder = home.project(project_id)
        self._after_write, self._head = after_write, head
        self.own = StoreFile(self.folder)
        self.shared = StoreFile(home.global_store)
        self._undo_copies = UndoCopies(self.folder)
        self.files = {"project": self.own, "global": self.shared}
        self._state: _State | None = None
        self._reading = threading.Lock()

    def read(self) -> Memory:
        """The same object for as long as nothing has changed."""
        return self._current().memory

    def _current(self) -> _State:
        with self._reading:
            # An entry that moves between the files could slip between two reads, so read
            # until the first file is seen to have stood still.
            own = self.own.snapshot()
            while True:
                shared = self.shared.snapshot()
                if self._state and (self._state.own, self._state.shared) == (own, shared):
                    return self._state
                earlier, own = own, self.own.snapshot()
                if own is earlier:
                    self._state = _State(own, shared)
                    return self._state

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Always the global file first, so that no two writers wait for each other."""
        with locked(self.shared.path), locked(self.own.path):
            yield

    def apply(
        self, changes: Sequence[Change], route: Route, files: Sequence[Rewrite] = ()
    ) -> Written:
        """Store the changes, and rewrite the files, as one change set: all or nothing."""
        head = self._head()
        return self.write(lambda memory: plan(memory, changes, route, head), route, files=files)

    def undo(self, wanted: str = "", route: Route = "cli") -> Written:
        """Revert a change set; by default the latest that has not been."""
        target = self.change_set(wanted) if wanted else self.last_undoable()
        files = self._undo_copies.reversal(target, self.read())
        written = self.write(lambda now: plan_undo(now, target), route, target.id, files.rewrites)
        return replace(written, notes=(*files.notes, *written.notes))

    def plan_undo(self, wanted: str) -> Plan:
        memory, target = self.read(), self.change_set(wanted)
        planned, files = plan_undo(memory, target), self._undo_copies.reversal(target, memory)
        deltas = (*(rewrites.delta_of(file, memory) for file in files.rewrites), *planned.deltas)
        return replace(planned, deltas=deltas, notes=(*files.notes, *planned.notes))

    def write(
        self,
        make: Callable[[Memory], Plan],
        route: Route,
        undoes: str = "",
        files: Sequence[Rewrite] = (),
    ) -> Written:
        """The one write path: plan against the store as it is under the lock, and commit that."""
        with self.lock():
            state = self._current()
            planned = make(state.memory)
            if undoes and undoes in self.undone():
                raise MemcuratorError(f"change set {undoes} has already been undone")
            files = [file for file in files if file.before.data != file.after.data]
            deltas = (*(rewrites.delta_of(file, state.memory) for file in files), *planned.deltas)
            # An undo is logged even if it could revert nothing, so that the next one moves on.
            if not deltas and not undoes:
                return Written(None, planned.ids, planned.notes)
            now, latest = clock.now(), max(state.own.meta.serial, state.shared.meta.serial)
            serial = max(int(now.timestamp() * 1_000_000), latest + 1)
            change_set = ChangeSet(
                new_id(), clock.stamp(now), route, self.project_id, deltas, undoes, serial
            )
            self._commit(change_set, state, files)
        return Written(change_set, planned.ids, (*planned.notes, *self._after_write()))

    def _commit(self, change_set: ChangeSet, state: _State, files: Sequence[Rewrite]) -> None:
        text_file.check(files)
        written: dict[StoreFile, Snapshot] = {}
        try:
            self._undo_copies.keep(change_set, files, state.memory)
            for is_global, part in halves.in_order(change_set):
                file, base = (self.shared, state.shared) if is_global else (self.own, state.own)
                file.write(base, part)
                written[file] = base
            text_file.write(files)  # last, so that no line leaves a file before it is in the log
        except MemcuratorError:
            self._undo_copies.drop(change_set)
            # Stopping at the first failure to roll back leaves a duplicate at worst.
            with suppress(OSError):
                for done, before in reversed(written.items()):
                    done.roll_back(before)
            raise
        for file in written:
            try:
                file.back_up()
            except OSError as error:
                log.record(self.home, "backup", f"cannot back up {file.path}: {error.strerror}")

    def history(self) -> list[ChangeSet]:
        """This project's change sets and the global ones, oldest first."""
        state = self._current()
        own, shared = self.own.change_sets(state.own), self.shared.change_sets(state.shared)
        return halves.joined(own, shared, self.project_id)

    def change_set(self, wanted: str) -> ChangeSet:
        """By its id, or by the start of it."""
        by_id = {change_set.id: change_set for change_set in self.history()}
        return by_id[completed(wanted, by_id, "change set")]

    def undone(self) -> set[str]:
        """The ids of the change sets that have been undone and not redone."""
        return _undone([change_set for change_set in self.history() if change_set.deltas])

    def last_undoable(self) -> ChangeSet:
        """This project's latest change set that stands, so that repeated undos walk back."""
        history = self.history()
        tried = _undone(history)
        for change_set in reversed(history):
            own = change_set.project == self.project_id
            if own and change_set.deltas and not change_set.undoes and change_set.id not in tried:
                return change_set
        raise MemcuratorError("there is nothing to undo")


def _undone(history: Sequence[ChangeSet]) -> set[str]:
    undone: set[str] = set()
    for change_set in reversed(history):
        if change_set.undoes and change_set.id not in undone:
            undone.add(change_set.undoes)
    return undone
