"""The record of a project: each report under the rule that its own has become."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec.structs import replace

from memcurator import state
from memcurator.errors import MemcuratorError
from memcurator.inbox.record.readings import Reading, Readings
from memcurator.inbox.record.rules import SharedRules, reworded_among
from memcurator.inbox.record.track import STRIP_LENGTH, TOLD, Track, Use
from memcurator.language.markdown import marker
from memcurator.matching import compare
from memcurator.model.draft import Draft
from memcurator.model.history import FileDelta
from memcurator.model.ids import completed
from memcurator.model.rule import Rule
from memcurator.text import fingerprint, letters
from memcurator.told import told_to


class Record:
    """As things stood when it was made, or when it last changed them."""

    def __init__(self, rules: SharedRules) -> None:
        self.rules, self._store, self._kept = rules, rules.store, Readings(rules.store)
        self._read()

    def at(self, place: str) -> Track:
        """By an entry's id or its start, or by FILE:LINE."""
        entries = self._store.read().entries
        place = (
            self.rules.files.at(place).place if ":" in place else completed(place, entries, "entry")
        )
        if place not in self.by_place:
            raise MemcuratorError(f"{place} is personal, pruned or no rule, so no model sees it")
        return self.by_place[place]

    def at_start(self, fitting: set[str]) -> set[str]:
        """The entries that are `fitting`, and the files that the sessions' agents load."""
        return fitting.union(
            *map(self.rules.loaded_by, {it.session.format for it in self.readings})
        )

    def add(self, draft: Draft) -> None:
        """Take in a model's fresh draft. Hooks keep what they told only for a while."""
        session, looked = (
            draft.session,
            frozenset(draft.looked).union(it.rule for it in draft.reports),
        )
        loaded = self.rules.loaded_by(session.format)
        routes = [(rule.id, "file") for rule in self.rules.all if rule.file in loaded]
        routes += [(each.id, each.route) for each in told_to(self._store.home, session.id)]
        told = {id: route for route in TOLD for id, its in routes if its == route and id in looked}
        id = fingerprint(session.format, draft.opening or session.id)
        new = Reading(id, session, frozenset([session.key]), looked, draft.reports, told)
        self._kept.update(id, lambda old: (old or new).joined(new))
        self._changed()

    def strike(self, use: Use) -> None:
        """The report no longer counts; or if it was struck, it counts again."""

        def marked(latest: Reading | None) -> Reading:
            old, new = latest or use.reading, replace(use.report, struck=not use.report.struck)
            return replace(
                old, reports=tuple(new if it == use.report else it for it in old.reports)
            )

        self._kept.update(use.reading.id, marked)
        self._changed()

    def _changed(self) -> None:
        self._read()
        needed = {it.rule.id: len(it.uses) for it in self.tracks if it.rule.entry and it.uses}
        state.save(self._store.folder / "needed.json", needed)  # for the start context

    def _read(self) -> None:
        self.readings = readings = self._kept.all()
        heirs = self._heirs()
        reported: dict[str, list[Use]] = defaultdict(list)
        looked: dict[str, list[Reading]] = defaultdict(list)
        for reading in readings:
            for report in reading.reports:
                if rule := heirs.get(report.rule):
                    reported[rule.id].append(Use(rule, reading, report))
            for id in {heirs[id].id for id in reading.looked if id in heirs}:
                looked[id].append(reading)
        recent = readings[-STRIP_LENGTH:]
        self.tracks = [Track(it, reported[it.id], looked[it.id], recent) for it in self.rules.all]
        self.by_place = {place: track for track in self.tracks for place in track.places}

    def _heirs(self) -> dict[str, Rule]:
        """What each id stands for now: after a merge, a rewording, or a move to or from a file."""
        entries, rules = self._store.read().entries, self.rules.all
        heirs = {Rule("", rule.text).id: rule for rule in rules} | {it.id: it for it in rules}
        for entry in entries.values():
            last, as_line = entry, Rule("", entry.text).id
            while last.merged_into in entries:
                last = entries[last.merged_into]
            if heir := heirs.get(last.id) or heirs.get(as_line):
                anchors = (each.anchor for each in entry.sources if each.imported_from)
                for id in (entry.id, as_line, *anchors):
                    heirs.setdefault(id, heir)
        said = {it.rule: (it.text, each) for each in self.readings for it in each.reports}
        for id in said.keys() - heirs.keys():
            text, reading = said[id]
            # A rule that stood beside the one that has gone is not its rewording, however alike.
            newer = {rule.text: rule for rule in rules if rule.id not in reading.looked}
            if words := reworded_among(text, newer) or self._edited_into(text, newer):
                heirs[id] = newer[words]
        return heirs

    def _edited_into(self, text: str, others: Iterable[str]) -> str:
        """Our own edits are in the history, however little of a line they left."""
        deltas = (delta for each in self._store.history() for delta in each.deltas)
        hunks = (hunk for it in deltas if isinstance(it, FileDelta) for hunk in it.hunks)
        words = ""
        for old, new in ((it.before.splitlines(), it.after.splitlines()) for it in hunks):
            pairs = zip(old, new, strict=True) if len(old) == len(new) else ()
            words = next((now for was, now in pairs if _holds(words or text, was)), words)
        fitting = (each for each in others if _holds(each, words))
        return next((each for each in fitting if compare(text, each) != "conflict"), "")


def _holds(text: str, line: str) -> bool:
    own = letters(line.strip().removeprefix(marker(line.strip())))
    return bool(own) and own in letters(text)
