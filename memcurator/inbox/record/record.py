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
        files, entries = self.rules.files, self._store.read().entries
        place = files.at(place).place if ":" in place else completed(place, entries, "entry")
        if place not in self.by_place:
            raise MemcuratorError(f"{place} is personal, pruned or no rule, so no model sees it")
        return self.by_place[place]

    def at_start(self, fitting: set[str]) -> set[str]:
        """The entries that are `fitting`, and the files that the sessions' agents load."""
        agents = {reading.session.format for reading in self.readings}
        return fitting.union(*map(self.rules.loaded_by, agents))

    def add(self, draft: Draft) -> None:
        """Take in a model's fresh draft. Hooks keep what they told only for a while."""
        session, loaded = draft.session, self.rules.loaded_by(draft.session.format)
        looked = frozenset(draft.looked).union(report.rule for report in draft.reports)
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
            reports = tuple(new if each == use.report else each for each in old.reports)
            return replace(old, reports=reports)

        self._kept.update(use.reading.id, marked)
        self._changed()

    def _changed(self) -> None:
        self._read()
        needed = {it.rule.id: len(it.uses) for it in self.tracks if it.rule.entry and it.uses}
        state.save(self._store.folder / "needed.json", needed)  # for the start context

    def _read(self) -> None:
        self.readings = readings = self._kept.all()
        heirs = self._heirs()
        ids = {id: heir.id for id, heir in heirs.items()}
        reported: dict[str, list[Use]] = defaultdict(list)
        looked: dict[str, list[Reading]] = defaultdict(list)
        for reading in readings:
            for report in reading.reports:
                if rule := heirs.get(report.rule):
                    reported[rule.id].append(Use(rule, reading, report))
            for id in filter(None, set(map(ids.get, reading.looked))):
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
        lines = {rule.id: rule for rule in rules if rule.file}
        for id in said.keys() - heirs.keys() - entries.keys():
            text, reading = said[id]
            # A rule that stood beside the one that has gone is not its rewording, however alike.
            newer = {lines[each].text: lines[each] for each in lines.keys() - reading.looked}
            if words := reworded_among(text, newer) or self._edited_into(text, newer):
                heirs[id] = newer[words]
        return heirs

    def _edited_into(self, text: str, others: Iterable[str]) -> str:
        """Our own edits are in the history, however little of a line they left."""
        hunks = (
            hunk for _, it in self.rules.past if isinstance(it, FileDelta) for hunk in it.hunks
        )
        words = ""
        for old, new in ((it.before.splitlines(), it.after.splitlines()) for it in hunks):
            pairs = zip(old, new, strict=True) if len(old) == len(new) else ()
            words = next((now for was, now in pairs if _holds(words or text, was)), words)
        fitting = (each for each in sorted(others) if _holds(each, words))
        return next((each for each in fitting if compare(text, each) != "conflict"), "")


def _holds(text: str, line: str) -> bool:
    own = letters(line.strip().removeprefix(marker(line.strip())))
    return bool(own) and own in letters(text)
