"""Check a project's rules, and remember what was stale so that the context can mark it."""

from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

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
from memcurator.health.codebase.history import History
from memcurator.health.rules import Rules
from memcurator.model.changes import Change
from memcurator.model.health import TITLES, Finding
from memcurator.model.memory import Memory
from memcurator.model.progress import Progress
from memcurator.model.proposal import Proposal
from memcurator.review.queue import Queue
from memcurator.rulefiles.personal import Personal
from memcurator.store import Store
from memcurator.store.check_notes import (
    CheckNotes,
    judged_version,
    known_stale,
    load_notes,
    save_notes,
)

if TYPE_CHECKING:
    from memcurator.health.verify.task import Verifying

Warn = Callable[[str], None]


class Health:
    """`warn` is told of whatever could not be checked; by default that goes to the log."""

    def __init__(
        self,
        store: Store,
        root: Path,
        refresh: Callable[[], object] = list,
        ineffective: Callable[[Memory], Iterable[Finding]] = lambda memory: (),
    ) -> None:
        """`refresh` brings what agents are given up to date."""
        self.store, self._root = store, root
        self._refresh, self._ineffective = refresh, ineffective

    def check(
        self,
        memory: Memory | None = None,
        topics: Collection[str] | None = None,
        progress: Progress | None = None,
        warn: Warn | None = None,
    ) -> list[Finding]:
        """The findings that concern an entry, for the stored memory or for a planned one.

        With `topics`, only those that concern these topics.
        """
        rules = self.rules(memory, progress=progress)
        found = [*self._of_entries(rules, progress, warn), *_across(rules)]
        if topics is None:
            return self._standing([*found, *self._ineffective(rules.memory)], rules)
        ids = {entry.id for entry in rules.memory.live if entry.topic in topics}
        return self._standing([each for each in found if ids.intersection(each.ids)], rules)

    def audit(
        self, survey: Survey, progress: Progress | None = None, warn: Warn | None = None
    ) -> list[Finding]:
        """The findings that concern a line of a rule file."""
        rules = self.rules(survey=survey, progress=progress)
        return self._standing([*_of_lines(rules, warn or self._log), *_across(rules)], rules)

    def findings(
        self, rules: Rules, progress: Progress | None = None, warn: Warn | None = None
    ) -> list[Finding]:
        """Those of both, but for what the record has found."""
        found = [*self._of_entries(rules, progress, warn), *_of_lines(rules, warn or self._log)]
        return self._standing([*found, *_across(rules)], rules)

    def proposals(self, progress: Progress | None = None) -> list[Proposal]:
        """The rules that `verify` found outdated, and the findings."""
        from memcurator.health.tidy.proposals import withdraw_lapsed

        rules = self.rules(progress=progress)
        withdraw_lapsed(Queue(self.store), rules)
        return proposals.all_of(self._outdated(rules), self.findings(rules, progress), rules)

    def outdated_places(self) -> set[str]:
        """Of the rules that `verify` found outdated, and of the entries that cite deleted code."""
        verified = (place for each in self._outdated(self.rules()) for place in each.places)
        return known_stale(self.store).union(verified)

    def counts(self, progress: Progress | None = None, warn: Warn | None = None) -> counts.Counts:
        """Quick for as long as nothing changes."""
        rules = self.rules(progress=progress)

        def count() -> counts.Counts:
            findings, task = self.findings(rules, progress, warn), self.verifying(rules=rules)
            of_entries = sum(bool(each.ids) for each in findings)
            due = task.count_due() if rules.survey.checkout.git_dir else 0
            outdated = len(self._outdated(rules))
            return counts.Counts(of_entries, len(findings) - of_entries, outdated, due)

        found = counts.cached(self.store, rules.survey, count)
        more = self._standing(list(self._ineffective(rules.memory)), rules)
        return replace(found, findings=found.findings + len(more))

    def dismiss(self, finding: Finding, *, for_team: bool) -> tuple[Change, ...]:
        """Returns what is left to write. Only what the team can see is dismissed for it."""
        rules = self.rules()
        if for_team and proposals.is_shared(finding, rules):
            return (proposals.dismissal(finding),)
        rejected = replace(proposals.of(finding, rules), choice="rejected")
        Queue(self.store).finish([rejected])
        return rejected.rejecting

    def verifying(self, places: Sequence[str] = (), rules: Rules | None = None) -> "Verifying":
        from memcurator.health.verify.task import Verifying

        return Verifying(self.store, lambda: rules or self.rules(), places, self._refresh)

    def rules(
        self,
        memory: Memory | None = None,
        survey: Survey | None = None,
        progress: Progress | None = None,
    ) -> Rules:
        survey = survey or Survey(self._root)
        history = History(survey.root, self.store.home.cache, progress)
        personal = Personal(survey.root, self.store.folder)
        return Rules(memory or self.store.read(), survey, history, personal)

    def _outdated(self, rules: Rules) -> list[Proposal]:
        from memcurator.health.verify import verdicts

        return Queue(self.store).standing(verdicts.proposals(rules, verdicts.load(self.store)))

    def _of_entries(
        self, rules: Rules, progress: Progress | None, warn: Warn | None
    ) -> list[Finding]:
        memory, notes, warn = rules.memory, load_notes(self.store), warn or self._log
        pairs = overlaps.among(rules.entries, rules, progress)
        gone = self._standing(
            list(stale.find(rules.entries_about_code(), rules, notes, warn)), rules
        )
        if memory is self.store.read():
            notes.stale = {id: judged_version(memory.entries[id]) for it in gone for id in it.ids}
            self._save(notes, warn)
        return [
            *secret.find(memory.live),
            *conflicts.find(pairs, rules),
            *duplicates.find(pairs, rules),
            *imported.find(memory, rules.survey.files),
            *gone,
            *references.find(memory.live, memory),
            *oversize.find(memory.topics),
        ]

    def _standing(self, findings: list[Finding], rules: Rules) -> list[Finding]:
        """Those that are not dismissed, the most pressing first."""
        dismissed = Queue(self.store).turned_down | proposals.dismissed(rules.survey.root)
        standing = (each for each in findings if each.id not in dismissed)
        return sorted(standing, key=lambda each: list(TITLES).index(each.kind))

    def _save(self, notes: CheckNotes, warn: Warn) -> None:
        """The findings stand even where nothing can be written."""
        before = load_notes(self.store)
        try:
            if (notes := replace(notes, outdated=before.outdated)) != before:
                save_notes(self.store, notes)
            if notes.stale != before.stale:
                self._refresh()
        except (MemcuratorError, OSError) as error:
            warn(f"Stale entries could not be marked in the context: {error}")

    def _log(self, message: str) -> None:
        log.record(self.store.home, "health", message)


def _of_lines(rules: Rules, warn: Warn) -> list[Finding]:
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
        *stale.find(about_code, rules, CheckNotes(), warn),
        *unread.broken_imports(rules),
    ]


def _across(rules: Rules) -> Iterable[Finding]:
    return conflicts.find(overlaps.across(rules), rules)
