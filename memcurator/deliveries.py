"""When each entry reached an agent, how often and by which route.

The counts lie beside each store, apart from its history, and hold ids but no text. A delivery is
one line added to a log, so a hook takes no lock. A long log is folded into totals.
"""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from memcurator import clock, state
from memcurator.activity import append_line, load_lines
from memcurator.files import locked
from memcurator.told import ROUTES

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from memcurator.store import Store

LOG_FILE = "deliveries.log"
TOTALS_FILE = "deliveries.json"
MAX_LOG_BYTES = 1_000_000
MAX_COUNTED = 100_000  # entries in one store; those delivered longest ago make way


class Delivered:
    """One entry's deliveries."""

    def __init__(self, first: str, last: str, routes: dict[str, int]) -> None:
        self.first = first  # a stamp, as is `last`
        self.last = last
        self.routes = routes  # how often by each of ROUTES that was used

    @property
    def count(self) -> int:
        return sum(self.routes.values())

    def add(self, other: "Delivered") -> None:
        self.first, self.last = min(self.first, other.first), max(self.last, other.last)
        for route, times in other.routes.items():
            self.routes[route] = self.routes.get(route, 0) + times


def load_deliveries(store: "Store") -> dict[str, Delivered]:
    """By entry id. One that was never delivered is absent; a global one counts in all projects."""
    folders = (store.folder, store.home.global_store)
    return _summed(*(counts for folder in folders for counts in _counts(folder, LOG_FILE)))


def note_given(store: "Store", route: str, ids: Collection[str]) -> None:
    entries = store.read().entries
    shared = {each for each in ids if entries[each].topic.startswith("global/")}
    note_delivered(store.home.global_store, route, shared)
    note_delivered(store.folder, route, set(ids) - shared)


def note_delivered(folder: Path, route: str, ids: Collection[str]) -> None:
    """`folder` is that of the store which holds the entries."""
    if not ids:
        return
    if append_line(folder / LOG_FILE, " ".join([clock.stamp(), route, *ids])) > MAX_LOG_BYTES:
        _fold(folder)


def _fold(folder: Path) -> None:
    folding = f"{LOG_FILE}.folding"
    with locked(folder / TOTALS_FILE), suppress(FileNotFoundError):  # another hook has done it
        os.replace(folder / LOG_FILE, folder / folding)
        totals = _summed(*_counts(folder, folding))
        kept = sorted(totals, key=lambda entry_id: totals[entry_id].last)[-MAX_COUNTED:]
        state.save_plain(folder / TOTALS_FILE, {each: vars(totals[each]) for each in kept})
        os.unlink(folder / folding)


def _counts(folder: Path, log: str) -> list[Iterator[tuple[str, Delivered]]]:
    return [_totals(folder / TOTALS_FILE), _logged(folder / log)]


def _totals(path: Path) -> Iterator[tuple[str, Delivered]]:
    with suppress(AttributeError, TypeError):  # missing or damaged: counting starts again
        for entry_id, fields in state.load_plain(path).items():
            yield entry_id, Delivered(**fields)


def _logged(path: Path) -> Iterator[tuple[str, Delivered]]:
    for words in map(str.split, load_lines(path)):
        if len(words) > 2 and words[1] in ROUTES and words[0].endswith("Z"):
            at, route, *ids = words
            yield from ((entry_id, Delivered(at, at, {route: 1})) for entry_id in ids)


def _summed(*sources: Iterator[tuple[str, Delivered]]) -> dict[str, Delivered]:
    totals: dict[str, Delivered] = {}
    for source in sources:
        for entry_id, delivered in source:
            if entry_id in totals:
                totals[entry_id].add(delivered)
            else:
                totals[entry_id] = delivered
    return totals
