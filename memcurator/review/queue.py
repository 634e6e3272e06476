"""The one queue: proposals that wait, what the user has made of them, and the undoing of that.

It lives on disk and nowhere else. Every step reads it afresh under the store's lock, so a second
app and a restart see the same decisions and undo the same steps.
"""

import sys
from bisect import bisect_left
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Generic, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from memcurator import state
from memcurator.errors import MemcuratorError
from memcurator.model.memory import FORGOTTEN, Memory
from memcurator.model.proposal import Proposal
from memcurator.store import Store

STEPS_KEPT = 200

Rows = Mapping[str, Proposal | None]  # by id; None for one that is as it was offered
Contents = TypeVar("Contents")


class Step(Struct, frozen=True):
    label: str
    rows: dict[str, Proposal | None]  # as they are on its other side
    places: dict[str, int] = {}  # and where they stand there, since one may build on another


class Work(Struct, frozen=True, omit_defaults=True):
    touched: dict[str, Proposal] = {}  # decided or edited, in that order
    undo: tuple[Step, ...] = ()
    redo: tuple[Step, ...] = ()
    turned_down: tuple[str, ...] = ()

    def with_rows(self, rows: Rows, places: Mapping[str, int]) -> "Work":
        """Those with no place go last."""
        touched = [(id, each) for id, each in self.touched.items() if id not in rows]
        for id in sorted(rows, key=lambda id: places.get(id, sys.maxsize)):
            if row := rows[id]:
                touched.insert(places.get(id, len(touched)), (id, row))
        return replace(self, touched=dict(touched))

    def step_back_from(self, label: str, rows: Rows) -> Step:
        places = {id: at for at, id in enumerate(self.touched) if id in rows}
        return Step(label, {id: self.touched.get(id) for id in rows}, places)

    def without(self, ids: Collection[str]) -> "Work":
        """As if these had never been touched."""

        gone = [at for at, id in enumerate(self.touched) if id in ids]

        def thinned(steps: tuple[Step, ...]) -> tuple[Step, ...]:
            left = (
                Step(
                    step.label,
                    {id: row for id, row in step.rows.items() if id not in ids},
                    {id: at - bisect_left(gone, at) for id, at in step.places.items()},
                )
                for step in steps
            )
            return tuple(step for step in left if step.rows)

        work = self.with_rows(dict.fromkeys(ids), {})
        return replace(work, undo=thinned(work.undo), redo=thinned(work.redo))


class Queue:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._work = _File(store.folder / "queue.json", Work, Work())
        self._kept = _File(store.folder / "proposals.json", dict[str, Proposal], {})

    @property
    def touched(self) -> dict[str, Proposal]:
        """The same object for as long as nothing has changed."""
        return self._work.read().touched

    @property
    def turned_down(self) -> set[str]:
        return set(self._work.read().turned_down)

    def kept(self, origin: str = "") -> list[Proposal]:
        """Those that would be costly to make again, for as long as they hold."""
        wanted = (each for each in self._kept.read().values() if origin in ("", each.origin))
        return self.standing(wanted)

    def standing(self, proposals: Iterable[Proposal]) -> list[Proposal]:
        """Less those that were turned down, and those whose entries have moved on."""
        memory, turned_down = self.store.read(), self.turned_down
        return [it for it in proposals if it.id not in turned_down and not moved_on(it, memory)]

    def keep(self, proposals: Iterable[Proposal]) -> None:
        with self.store.lock():
            waiting = self.standing([*self.kept(), *map(self._cleared, proposals)])
            self._kept.write(_unerased(waiting))

    def withdraw(self, ids: Collection[str]) -> None:
        with self.store.lock():
            if not (kept := self._kept.read()).keys().isdisjoint(ids):
                self._kept.write({id: each for id, each in kept.items() if id not in ids})

    def step(self, label: str, rows: Rows) -> str:
        """One thing that the user did, which undo takes back whole."""
        with self.store.lock():
            work, label = self._work.read(), self.store.read().safe_text(label)
            rows = {id: each and self._cleared(each) for id, each in rows.items()}
            if _is_erased(rows):
                raise MemcuratorError("That holds words that were erased with `forget`.")
            if (back := work.step_back_from(label, rows)).rows != rows:
                undo = (*work.undo, back)[-STEPS_KEPT:]
                amended = {  # a decision that stands keeps its place
                    id: at
                    for id, at in back.places.items()
                    if (row := rows[id]) and row.choice == work.touched[id].choice
                }
                self._work.write(replace(work.with_rows(rows, amended), undo=undo, redo=()))
        return label

    def undo(self) -> Step:
        with self.store.lock():
            if not (work := self._work.read()).undo:
                raise MemcuratorError("Nothing to undo here. History undoes what was written.")
            *rest, step = work.undo
            redo = (*work.redo, work.step_back_from(step.label, step.rows))
            self._work.write(
                replace(work.with_rows(step.rows, step.places), undo=tuple(rest), redo=redo)
            )
        return step

    def redo(self) -> Step:
        with self.store.lock():
            if not (work := self._work.read()).redo:
                raise MemcuratorError("Nothing to redo.")
            *rest, step = work.redo
            undo = (*work.undo, work.step_back_from(step.label, step.rows))
            self._work.write(
                replace(work.with_rows(step.rows, step.places), undo=undo, redo=tuple(rest))
            )
        return step

    def finish(self, written: Collection[Proposal]) -> None:
        """These leave the queue, unless another app has decided one otherwise meanwhile."""
        with self.store.lock():
            work = self._work.read()
            ids = {each.id for each in written if work.touched.get(each.id, each) == each}
            refused = (it.id for it in written if it.choice == "rejected" and not it.rejecting)
            answered = filter(None, (each.dismisses for each in written))
            turned_down = dict.fromkeys([*work.turned_down, *ids.intersection(refused), *answered])
            self._work.write(replace(work.without(ids), turned_down=tuple(turned_down)))
        self.withdraw(ids)

    def drop_erased(self) -> None:
        """`forget` leaves a mark where its words stood. The rest could give them away."""
        with self.store.lock():
            if _is_erased(work := self._work.read()):
                touched = _unerased(work.touched.values())
                self._work.write(Work(touched, turned_down=work.turned_down))
            self._kept.write(_unerased(self._kept.read().values()))

    def _cleared(self, proposal: Proposal) -> Proposal:
        return msgspec.convert(state.cleared(proposal, self.store.read()), Proposal)


def moved_on(proposal: Proposal, memory: Memory) -> list[str]:
    """The ids of the entries that are no longer as it assumes."""
    revisions = proposal.revisions.items()
    return [id for id, rev in revisions if getattr(memory.entries.get(id), "rev", None) != rev]


class _File(Generic[Contents]):
    """Decoded again only when it has changed."""

    def __init__(self, path: Path, shape: type[Contents], empty: Contents) -> None:
        self._path, self._shape, self._empty = path, shape, empty
        self._version, self._contents = 0, empty

    def read(self) -> Contents:
        if (version := state.version(self._path)) != self._version:
            self._contents = state.load(self._path, self._shape) or self._empty
            self._version = version
        return self._contents

    def write(self, contents: Contents) -> None:
        if contents == self._empty:
            state.remove(self._path)
        else:
            state.save(self._path, contents)


def _is_erased(value: object) -> bool:
    return FORGOTTEN.encode() in msgspec.json.encode(value)


def _unerased(proposals: Iterable[Proposal]) -> dict[str, Proposal]:
    return {each.id: each for each in proposals if not _is_erased(each)}
