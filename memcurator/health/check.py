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
    dismissals,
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
from memcurator.model.rule import Rule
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

_MOST_LOOKUPS = 200  # past this many, pairing the whole store is quicker than looking each one up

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

        With `topics`, only those that concern these topics, and quickly enough for a preview.
        """
        rules = self.rules(memory, progress=progress, patient=topics is None)
        found = self._of_entries(rules, topics, progress, warn or self._log)
        more = self._ineffective(rules.memory) if topics is None else ()
        return self._standing([*found, *_across(rules, topics), *more], rules)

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
        of_entries = self._of_entries(rules, None, progress, warn or self._log)
        return self._standing(
            [*of_entries, *_of_lines(rules, warn or self._log), *_across(rules)], rules
        )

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
            return counts.Counts(
                of_entries, len(findings) - of_entries, len(self._outdated(rules)), due
            )

        found = counts.cached(self.store, rules.survey, count)
        more = self._standing(list(self._ineffective(rules.memory)), rules)
        return replace(found, findings=found.findings + len(more))

    def dismiss(self, finding: Finding, *, for_team: bool) -> tuple[Change, ...]:
        """Returns what is left to write. Only what the team can see is dismissed for it."""
        rules = self.rules()
        if for_team and dismissals.is_shared(finding, rules):
            return (dismissals.dismissal(finding),)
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
        *,
        patient: bool = True,
    ) -> Rules:
        survey = survey or Survey(self._root)
        history = History(survey.root, self.store.home.cache, progress, patient=patient)
        return Rules(
            memory or self.store.read(), survey, history, Personal(survey.root, self.store.folder)
        )

    def _outdated(self, rules: Rules) -> list[Proposal]:
        from memcurator.health.verify import verdicts

        return Queue(self.store).standing(verdicts.proposals(rules, verdicts.load(self.store)))

    def _of_entries(
        self, rules: Rules, topics: Collection[str] | None, progress: Progress | None, warn: Warn
    ) -> list[Finding]:
        memory, judged = rules.memory, _within(rules.entries, topics)
        if topics is not None and len(judged) <= _MOST_LOOKUPS:
            pairs = overlaps.between(rules.entries, judged, rules)
        else:
            places = {rule.place for rule in judged}
            pairs = overlaps.among(rules.entries, rules, progress)
            pairs = [it for it in pairs if it.first.place in places or it.second.place in places]

        notes = load_notes(self.store)
        gone = list(stale.find(_within(rules.entries_about_code(), topics), rules, notes, warn))
        if topics is None and memory is self.store.read():
            ids = (finding.ids[0] for finding in self._standing(gone, rules))
            self._save(
                replace(notes, stale={id: judged_version(memory.entries[id]) for id in ids}), warn
            )
        entries, by_topic = [rule.entry for rule in judged if rule.entry], memory.topics
        return [
            *secret.find(entries),
            *conflicts.find(pairs, rules),
            *duplicates.find(pairs, rules),
            *(imported.find(memory, rules.survey.files) if topics is None else ()),
            *gone,
            *references.find(entries, memory),
            *oversize.find(by_topic, [it for it in by_topic if topics is None or it in topics]),
        ]

    def _standing(self, findings: list[Finding], rules: Rules) -> list[Finding]:
        """Those that are not dismissed, the most pressing first."""
        dismissed = Queue(self.store).turned_down | dismissals.dismissed(rules.survey.root)
        kinds = list(TITLES)
        return sorted(
            (it for it in findings if it.id not in dismissed), key=lambda it: kinds.index(it.kind)
        )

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


def _within(entries: Iterable[Rule], topics: Collection[str] | None) -> list[Rule]:
    return [it for it in entries if topics is None or (it.entry and it.entry.topic in topics)]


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


def _across(rules: Rules, topics: Collection[str] | None = None) -> Iterable[Finding]:
    """Entries that a rule file contradicts."""
    entries = _within(rules.entries, topics)
    lines = overlaps.comparable_lines(rules) if entries else []
    return conflicts.find(overlaps.between(entries, lines, rules), rules)
