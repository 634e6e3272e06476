"""Check a project's rules, and remember what was stale so that the context can mark it."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from memcurator import log
from memcurator.errors import MemcuratorError
from memcurator.health import (
    conflicts,
    counts,
    duplicates,
    imported,
    overlaps,
    oversize,
    proposals,
    references,
    secret,
    stale,
    unread,
)
from memcurator.health.audit.survey import Survey
from memcurator.health.rules import Rules, Warn
from memcurator.health.tidy.proposals import withdraw_lapsed
from memcurator.health.verify import verdicts
from memcurator.health.verify.task import Verifying
from memcurator.model.changes import Change
from memcurator.model.health import TITLES, Finding
from memcurator.model.history import EntryDelta
from memcurator.model.memory import Memory
from memcurator.model.progress import Progress
from memcurator.model.proposal import Proposal
from memcurator.review.queue import Queue
from memcurator.rulefiles.plan import Batch
from memcurator.store import Store
from memcurator.store.check_notes import (
    CheckNotes,
    judged_version,
    known_stale,
    load_notes,
    save_notes,
)


class Health:
    def __init__(
        self,
        store: Store,
        root: Path,
        refresh: Callable[[], object] = list,
        ineffective: Callable[[], Iterable[Finding]] = list,
    ) -> None:
        """`refresh` brings what agents are given up to date. `ineffective` reads the record."""
        self.store, self._root = store, root
        self._refresh, self._ineffective = refresh, ineffective

    def rules(
        self,
        progress: Progress | None = None,
        warn: Warn | None = None,
        memory: Memory | None = None,
        survey: Survey | None = None,
    ) -> Rules:
        """`warn` is told of whatever could not be checked; by default that goes to the log."""
        warn = warn or partial(log.record, self.store.home, "health")
        survey = survey or Survey(self._root)
        return Rules(self.store, memory or self.store.read(), survey, progress, warn)

    def check(
        self,
        memory: Memory | None = None,
        topics: Collection[str] | None = None,
        progress: Progress | None = None,
        warn: Warn | None = None,
    ) -> list[Finding]:
        """The findings that concern an entry, of the stored memory or of a planned one."""
        rules = self.rules(progress, warn, memory)
        found = [*self._of_entries(rules), *_across(rules)]
        if topics is None:
            return self._standing([*found, *self._ineffective()])
        ids = {entry.id for entry in rules.memory.live if entry.topic in topics}
        return self._standing(each for each in found if ids.intersection(each.ids))

    def preview(self, batch: Batch, progress: Progress) -> list[Finding]:
        """In the topics that it writes to. Its files are not yet as they will be."""
        entries = (it.after for it in batch.plan.deltas if isinstance(it, EntryDelta))
        topics, names = {it.topic for it in entries if it}, {it.name for it in batch.rewrites}
        return [
            each
            for each in (self.check(batch.plan.memory, topics, progress) if topics else ())
            if names.isdisjoint(rule.file for rule in each.rules)
            if not (names and each.kind == "source-changed")
        ]

    def audit(
        self, survey: Survey, progress: Progress | None = None, warn: Warn | None = None
    ) -> list[Finding]:
        """The findings that concern a line of a rule file."""
        rules = self.rules(progress, warn, survey=survey)
        return self._standing([*_of_lines(rules), *_across(rules)])

    def findings(self, rules: Rules) -> list[Finding]:
        """Those of both, but for what the record has found."""
        return self._standing([*self._of_entries(rules), *_of_lines(rules), *_across(rules)])

    def proposals(self, progress: Progress | None = None) -> list[Proposal]:
        """The rules that `verify` found outdated, and the findings."""
        rules = self.rules(progress)
        withdraw_lapsed(Queue(self.store), rules)
        return proposals.all_of(self._outdated(rules), self.findings(rules), rules)

    def outdated_places(self) -> set[str]:
        """Of the rules that `verify` found outdated, and of the entries that cite deleted code."""
        verified = (place for each in self._outdated(self.rules()) for place in each.places)
        return set(verified) | known_stale(self.store)

    def counts(self, progress: Progress | None = None, warn: Warn | None = None) -> counts.Counts:
        """Quick for as long as nothing changes."""
        rules = self.rules(progress, warn)

        def count() -> counts.Counts:
            findings, task = self.findings(rules), self.verifying(rules=rules)
            of_entries = sum(bool(each.ids) for each in findings)
            due = task.count_due() if rules.survey.checkout.git_dir else 0
            outdated = len(self._outdated(rules))
            return counts.Counts(of_entries, len(findings) - of_entries, outdated, due)

        found = counts.cached(self.store, rules.survey, count)
        return replace(found, findings=found.findings + len(self._standing(self._ineffective())))

    def dismiss(self, finding: Finding, *, for_team: bool) -> tuple[Change, ...]:
        """Returns what is left to write. Only what the team can see is dismissed for it."""
        rules = self.rules()
        if for_team and proposals.is_shared(finding, rules):
            return (proposals.dismissal(finding),)
        rejected = replace(proposals.of(finding, rules), choice="rejected")
        Queue(self.store).finish([rejected])
        return rejected.rejecting

    def verifying(self, places: Sequence[str] = (), rules: Rules | None = None) -> Verifying:
        return Verifying(self.store, lambda: rules or self.rules(), places, self._refresh)

    def _outdated(self, rules: Rules) -> list[Proposal]:
        known = self.verifying(rules=rules).recheck()
        return Queue(self.store).standing(verdicts.proposals(rules, known))

    def _of_entries(self, rules: Rules) -> list[Finding]:
        memory, pairs = rules.memory, overlaps.among(rules.entries, rules, rules.progress)
        return [
            *secret.find(memory.live),
            *conflicts.find(pairs, rules),
            *duplicates.find(pairs, rules),
            *imported.find(memory, rules.survey.files),
            *self._stale_entries(rules),
            *references.find(memory),
            *oversize.find(memory.topics),
        ]

    def _stale_entries(self, rules: Rules) -> list[Finding]:
        """Those of the stored memory are noted, and stand even where nothing can be written."""
        notes, entries = load_notes(self.store), rules.memory.entries
        found = self._standing(stale.find(rules.entries_about_code(), rules, notes))
        if rules.memory is self.store.read():
            before = load_notes(self.store)  # `verify` may have saved its own meanwhile
            marked = {id: judged_version(entries[id]) for each in found for id in each.ids}
            try:
                if (notes := replace(notes, stale=marked, outdated=before.outdated)) != before:
                    save_notes(self.store, notes)
                if marked != before.stale:
                    self._refresh()
            except (MemcuratorError, OSError) as error:
                rules.warn(f"Stale entries could not be marked in the context: {error}")
        return found

    def _standing(self, findings: Iterable[Finding]) -> list[Finding]:
        """Those that are not dismissed, the most pressing first."""
        dismissed = Queue(self.store).turned_down | proposals.dismissed(self._root)
        standing = (each for each in findings if each.id not in dismissed)
        return sorted(standing, key=lambda each: list(TITLES).index(each.kind))


def _of_lines(rules: Rules) -> list[Finding]:
    survey, lines = rules.survey, overlaps.comparable_lines(rules)
    pairs = [*overlaps.among(lines, rules), *overlaps.within_longer(lines, rules)]
    # Only git can tell what once existed.
    about_code = rules.lines_about_code() if survey.checkout.git_dir else ()
    return [
        *(finding for file in survey.rule_files() for finding in secret.in_file(file)),
        *unread.cuts(survey),
        *unread.unseen(survey),
        *conflicts.find(pairs, rules),
        *duplicates.find(pairs, rules),
        *stale.find(about_code, rules, CheckNotes()),
        *unread.broken_imports(rules),
    ]


def _across(rules: Rules) -> Iterable[Finding]:
    return conflicts.find(overlaps.across(rules), rules)
