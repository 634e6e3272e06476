"""When each entry reached an agent, how often and by which route.

The counts lie beside each store, apart from its history, and hold ids but no text. A delivery is
one line added to a log, so a hook takes no lock. A long log is folded into totals.
"""

from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from memcurator import clock, state
from memcurator.activity import append_line, load_lines
from memcurator.files import locked
from memcurator.told import ROUTES

LOG_FILE = "deliveries.log"
TOTALS_FILE = "deliveries.json"
MAX_LOG_BYTES = 1_000_000
MAX_COUNTED = 100_000  # entries in one store; those delivered longest ago make way


class Delivered:
    """One entry's deliveries."""

    def __init__(self, first: str, last: str, routes: dict[str, int]) -> None:
        self.first, self.last = first, last  # stamps
        self.routes = routes  # how often by each of ROUTES that was used

    @property
    def count(self) -> int:
        return sum(self.routes.values())


def load_deliveries(*folders: Path) -> dict[str, Delivered]:
    """By entry id. One that was never delivered is absent; a global one counts in all projects."""
    return _summed([folder / LOG_FILE for folder in folders])


def note_delivered(folder: Path, route: str, ids: Collection[str]) -> None:
    """`folder` is that of the store which holds the entries."""
    log, folding = folder / LOG_FILE, folder / f"{LOG_FILE}.folding"
    if ids and append_line(log, " ".join([clock.stamp(), route, *ids])) > MAX_LOG_BYTES:
        with locked(folder / TOTALS_FILE), suppress(FileNotFoundError):  # another hook has done it
            log.replace(folding)
            kept = sorted(_summed([folding]).items(), key=lambda pair: pair[1].last)[-MAX_COUNTED:]
            state.save_plain(folder / TOTALS_FILE, {key: vars(each) for key, each in kept})
            folding.unlink()


def _summed(logs: list[Path]) -> dict[str, Delivered]:
    totals: dict[str, Delivered] = {}
    for entry_id, more in (pair for log in logs for pair in _counts(log)):
        if (total := totals.setdefault(entry_id, more)) is not more:
            total.first, total.last = min(total.first, more.first), max(total.last, more.last)
            total.routes |= {it: total.routes.get(it, 0) + n for it, n in more.routes.items()}
    return totals


def _counts(log: Path) -> Iterator[tuple[str, Delivered]]:
    """The totals beside a log, and then its lines."""
    with suppress(AttributeError, TypeError):  # missing or damaged: counting starts again
        for entry_id, fields in state.load_plain(log.with_name(TOTALS_FILE)).items():
            yield entry_id, Delivered(**fields)
    for words in map(str.split, load_lines(log)):
        if len(words) > 2 and words[1] in ROUTES and words[0].endswith("Z"):
            at, route, *ids = words
            yield from ((entry_id, Delivered(at, at, {route: 1})) for entry_id in ids)
