"""What models have reported, a file for each session. It outlasts transcripts and drafts."""

from collections.abc import Callable
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from memcurator import state
from memcurator.files import locked
from memcurator.model.draft import Draft, Report
from memcurator.model.memory import FORGOTTEN
from memcurator.model.transcript import Session
from memcurator.store import Store
from memcurator.text import fingerprint


class Reading(Struct, frozen=True, omit_defaults=True):
    """One session, with all that it grew into and all its forks."""

    id: str
    session: Session
    looked: tuple[str, ...] = ()
    reports: tuple[Report, ...] = ()  # one for each rule and outcome


class Readings:
    def __init__(self, store: Store) -> None:
        self._store, self._folder = store, store.folder / "record"

    def all(self) -> list[Reading]:
        """The earliest session first."""
        found = filter(None, map(self._load, self._folder.glob("*.json")))
        return sorted(found, key=lambda each: (each.session.started, each.id))

    def add(self, draft: Draft) -> None:
        """Take in a model's fresh draft. What was reported or struck before stands."""

        def joined(old: Reading) -> Reading:
            reports = {(each.rule, each.outcome): each for each in old.reports + draft.reports}
            reports |= {(each.rule, each.outcome): each for each in old.reports}
            looked = sorted({*old.looked, *draft.looked})
            return replace(old, looked=tuple(looked), reports=tuple(reports.values()))

        self._update(Reading(reading_id(draft), draft.session), joined)

    def strike(self, reading: Reading, report: Report, struck: bool) -> None:
        def marked(old: Reading) -> Reading:
            new = replace(report, struck=struck)
            return replace(old, reports=tuple(new if x == report else x for x in old.reports))

        self._update(reading, marked)

    def _update(self, reading: Reading, change: Callable[[Reading], Reading]) -> None:
        path = self._folder / f"{reading.id}.json"
        with locked(self._folder / "record"):
            state.save_words(path, change(self._load(path) or reading), self._store.read())

    def _load(self, path: Path) -> Reading | None:
        """`forget` marks a rule's words or its quote. The rest of a report may give them away."""
        reading = state.load(path, Reading)
        reports = reading.reports if reading else ()
        left = tuple(each for each in reports if FORGOTTEN not in each.text + each.evidence.quote)
        if reading and len(left) < len(reports):
            state.save_words(path, reading := replace(reading, reports=left), self._store.read())
        return reading


def reading_id(draft: Draft) -> str:
    return fingerprint(draft.session.format, draft.opening or draft.session.id)
