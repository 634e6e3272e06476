"""The record of a project: each report under the rule that its own has become."""

from collections import defaultdict
from collections.abc import Sequence

from rapidfuzz import fuzz

from memcurator import state
from memcurator.inbox.record.readings import Reading, Readings
from memcurator.inbox.record.track import STRIP_LENGTH, Track, Use, side_of_trigger
from memcurator.matching import compare
from memcurator.model.draft import Draft
from memcurator.model.rule import Rule
from memcurator.store import Store
from memcurator.text import wording

_REWORDED = 70  # of 100: how alike the words of a line must stay for it to be the same rule


class Record:
    """As things stood when it was made, or when it was last changed."""

    def __init__(self, store: Store, rules: Sequence[Rule]) -> None:
        self.store, self._rules, self._kept = store, rules, Readings(store)
        self._read()

    def add(self, draft: Draft) -> None:
        self._kept.add(draft)
        self._changed()

    def strike(self, use: Use) -> None:
        """The report no longer counts; or if it was struck, it counts again."""
        self._kept.strike(use.reading, use.report, not use.report.struck)
        self._changed()

    def _changed(self) -> None:
        self._read()
        needed = {it.rule.entry.id: len(it.uses) for it in self.tracks if it.rule.entry and it.uses}
        state.save(self.store.folder / "needed.json", needed)  # for the start context

    def _read(self) -> None:
        self.readings = readings = self._kept.all()
        heirs = self._heirs(readings)
        reported: dict[str, list[Use]] = defaultdict(list)
        looked: dict[str, list[Reading]] = defaultdict(list)
        for reading in readings:
            for report in reading.reports:
                if rule := heirs.get(report.rule):
                    side = side_of_trigger(rule, reading)
                    reported[rule.id].append(Use(reading, report, side, ""))
            ids = (*reading.looked, *(report.rule for report in reading.reports))
            for id in {heirs[id].id for id in ids if id in heirs}:
                looked[id].append(reading)
        recent = readings[-STRIP_LENGTH:]
        self.tracks = [Track(it, reported[it.id], looked[it.id], recent) for it in self._rules]
        self.by_place = {track.rule.place: track for track in self.tracks}

    def _heirs(self, readings: Sequence[Reading]) -> dict[str, Rule]:
        """What each id stands for today: after a merge, a rewording, or a move between homes."""
        entries = self.store.read().entries
        heirs = {rule.id: rule for rule in self._rules}
        for id in entries.keys() - heirs.keys():
            entry = entries[id]
            while entry.merged_into in entries:
                entry = entries[entry.merged_into]
            if entry.id in heirs:
                heirs[id] = heirs[entry.id]
        gone = {it.rule: (it.text, each) for each in readings for it in each.reports}
        for id in gone.keys() - heirs.keys():
            text, reading = gone[id]
            if heir := _successor(text, self._rules, set(reading.looked)):
                heirs[id] = heir
        return heirs


def _successor(text: str, rules: Sequence[Rule], beside: set[str]) -> Rule | None:
    """A rule that stood beside the one that has gone is not its rewording, however alike."""

    def likeness(rule: Rule) -> float:
        score = fuzz.token_sort_ratio(wording(text), wording(rule.text))
        return score if rule.id not in beside or score == 100 else 0

    best = max(rules, key=likeness, default=None)
    is_alike = best and likeness(best) >= _REWORDED and compare(text, best.text) != "conflict"
    return best if is_alike else None
