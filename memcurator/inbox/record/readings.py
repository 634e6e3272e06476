"""What models have reported, a file for each session. It outlasts transcripts and drafts."""

from collections.abc import Callable
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from memcurator import state
from memcurator.model.draft import Report
from memcurator.model.memory import FORGOTTEN
from memcurator.model.transcript import Session
from memcurator.store import Store


class Reading(Struct, frozen=True, omit_defaults=True):
    """One session, with all that it grew into and all its forks."""

    id: str
    session: Session
    sessions: frozenset[str]  # their keys
    looked: frozenset[str] = frozenset()
    reports: tuple[Report, ...] = ()  # one for each rule and outcome
    told: dict[str, str] = {}  # by rule, the most forceful way in which the agent had it

    def joined(self, later: "Reading") -> "Reading":
        """What was reported or struck before stands."""
        reports: dict[tuple[str, str], Report] = {}
        for report in self.reports + later.reports:
            reports.setdefault((report.rule, report.outcome), report)
        sessions, looked = self.sessions | later.sessions, self.looked | later.looked
        told = self.told | later.told
        return Reading(self.id, self.session, sessions, looked, tuple(reports.values()), told)


class Readings:
    def __init__(self, store: Store) -> None:
        self._store, self._folder = store, store.folder / "record"

    def all(self) -> list[Reading]:
        """The earliest session first."""
        found = filter(None, map(self._load, self._folder.glob("*.json")))
        return sorted(found, key=lambda each: (each.session.started, each.id))

    def update(self, id: str, change: Callable[[Reading | None], Reading]) -> None:
        path = self._folder / f"{id}.json"
        with self._store.lock():
            state.save_words(path, change(self._load(path)), self._store.read())

    def _load(self, path: Path) -> Reading | None:
        """`forget` marks a rule's words or its quote. The rest of a report may give them away."""
        reading = state.load(path, Reading)
        reports = reading.reports if reading else ()
        left = tuple(each for each in reports if FORGOTTEN not in each.text + each.evidence.quote)
        if reading and len(left) < len(reports):
            state.save_words(path, reading := replace(reading, reports=left), self._store.read())
        return reading
