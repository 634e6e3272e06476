"""One project's parts, wired together. What is slow to import waits until it is asked for."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property, partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from memcurator import log, told
from memcurator.agents.context.loaded import LoadedText
from memcurator.agents.context.refresh import refresh_after_write, refresh_context
from memcurator.agents.context.start import context
from memcurator.config import Provider, load_settings
from memcurator.deliveries import Delivered, load_deliveries
from memcurator.errors import Blocked, MemcuratorError
from memcurator.git import Checkout
from memcurator.home import Home
from memcurator.inbox.inbox import Inbox, Row
from memcurator.known_agents import AGENTS
from memcurator.llm.consent import Consent
from memcurator.model.changes import Change
from memcurator.model.draft import Candidate, Verdict
from memcurator.model.health import Finding
from memcurator.model.history import Route
from memcurator.model.memory import Entry, Memory
from memcurator.model.progress import Progress
from memcurator.model.proposal import IMPORT, TEAM, Proposal
from memcurator.project import Project, Registry
from memcurator.review.queue import Queue
from memcurator.review.staged import Staged
from memcurator.rulefiles.loading import LoadedFile
from memcurator.rulefiles.personal import Personal
from memcurator.rulefiles.plan import Batch
from memcurator.store import Store, Written
from memcurator.store.forget import WARNING, forget, states_of
from memcurator.store.plan import parse_changes
from memcurator.text import fingerprint

if TYPE_CHECKING:
    from memcurator.health.audit.effects import Effects
    from memcurator.health.audit.survey import Survey
    from memcurator.health.check import Health
    from memcurator.health.tidy.task import Tidying
    from memcurator.inbox.record.advice import Advice
    from memcurator.inbox.record.record import Record
    from memcurator.llm.job import Job
    from memcurator.llm.task import Result, Task
    from memcurator.matching.semantic import Embedder
    from memcurator.recall.search import Recall
    from memcurator.review.lookup import MemoryLookup
    from memcurator.review.review import Pile, Review
    from memcurator.sharing.places import Places
    from memcurator.triggers.backtest import Backtest


class Curator:
    """One project's memory. Failures raise MemcuratorError, or Blocked if it is the store's.

    The public API is `folder` and the first five methods. The rest serves our own front ends, and
    may change between releases.
    """

    def __init__(
        self, folder: str | PathLike[str] = ".", home: Home | None = None, **flags: object
    ) -> None:
        self.home = home or Home()
        self.settings = load_settings(self.home, **flags)
        self.checkout = Checkout(Path(folder))
        self.project = Registry(self.home).open(self.checkout)
        self.store = Store(self.home, self.project.id, self._after_write, self.checkout.head)
        self._flags, self._others = flags, {self.checkout.root: self}
        self.queue = Queue(self.store)
        self._carry_over()

    def entries(self) -> list[Entry]:
        """The live entries, the global ones among them."""
        return self.store.read().live

    def extract(self, transcript: str | PathLike[str], session_id: str = "") -> list[Candidate]:
        """A transcript's shortlist, best first. This stores no entry and calls no model."""
        from memcurator.inbox.locate import load_transcript
        from memcurator.inbox.offers import offers

        inbox = self.inbox()
        draft = inbox.draft_by_rules(load_transcript(inbox, str(transcript), session_id))
        return [candidate for candidate, _ in offers(self.lookup(progress=True), draft)]

    def match(self, texts: Iterable[str]) -> list[Verdict]:
        """How each text stands to the store, with its three nearest entries."""
        from memcurator.matching import Matcher

        return Matcher(self.entries()).match(list(texts))

    def apply(self, changes: Iterable[Mapping[str, object]]) -> str | None:
        """Store changes, written as for `memcurator apply`, all or nothing.

        Returns the change set's id, or None if they changed nothing.
        """
        batch = msgspec.json.encode({"changes": [dict(change) for change in changes]})
        change_set = self.batch(parse_changes(batch.decode()), "api").write().change_set
        return change_set.id if change_set else None

    def context(self, query: str = "", max_chars: int | None = None) -> str:
        """The text that a new session is given."""
        return context(self.store, self.settings, query, max_chars, root=self.checkout.root).text

    def inbox(self, *, everywhere: bool = False) -> Inbox:
        return Inbox(self.store, self.project, self.checkout, self.settings, everywhere)

    @cached_property
    def staged(self) -> Staged:
        return Staged(self.queue, self.checkout.root)

    def proposals(self, progress: Progress = lambda done, total: None) -> list[Proposal]:
        """All that waits but the sessions' lessons, the most valuable first."""
        from memcurator.sharing import team

        found = [
            *team.proposals(self.places()),
            *self.advice().proposals(),
            *self.health().proposals(progress),
            *self.queue.kept(),
        ]
        distinct = {each.id: each for each in found}  # tidying may say more about a finding
        return sorted(self.queue.standing(distinct.values()), key=lambda each: -each.worth)

    def tidying(self) -> "Tidying":
        from memcurator.health.tidy.task import Tidying

        return Tidying(self.queue, self.health().rules)

    def best(self, progress: Progress, *, unassigned: bool = False) -> "Pile":
        """One short queue of all that waits."""
        from memcurator.inbox.piles import best_lessons
        from memcurator.review.piles import best_first

        lessons = best_lessons(self.inbox(), progress, unassigned=unassigned)
        return best_first(() if unassigned else self.proposals(progress), lessons)

    def import_pile(self, proposals: Sequence[Proposal]) -> "Pile":
        """What is left undecided goes on waiting in the Inbox."""
        from memcurator.review.piles import of_origin
        from memcurator.sharing.importing import to_keep

        self.queue.keep(kept := to_keep(self.places(), proposals))
        return of_origin(IMPORT, list({each.id: each for each in (*proposals, *kept)}.values()))

    def review(self, pile: "Pile") -> "Review":
        from memcurator.review.closeness import stated_in
        from memcurator.review.review import Review

        return Review(pile, self.staged, self.lookup, cache(lambda: stated_in(self.checkout.root)))

    def preview(self, opened: str = "", dismissed: Sequence[Proposal] = ()) -> Batch:
        """All that is decided, as one change set. `opened` is the session under review, if any."""
        from memcurator.inbox.piles import closing

        self.staged.refresh()
        return self.staged.preview(closing(self.inbox(), self.staged, opened, dismissed))

    def write(self, decided: Sequence[Proposal], previewed: Batch) -> Written:
        from memcurator.sharing import team

        written = self.staged.write(decided, previewed)
        if any(each.origin in (IMPORT, TEAM) for each in decided):
            team.settle(self.places())
        return written

    def effects(self, batch: Batch, survey: "Survey | None" = None) -> "Effects":
        """What the agents would load, and lose, if it were written."""
        from memcurator.health.audit.effects import Effects

        survey, memory = survey or self.survey(), batch.plan.memory
        return Effects(survey, batch.given, batch.rewrites, self.personal(), memory)

    def verifying(self, places: Sequence[str] = ()) -> "Task[int]":
        return self.health().verifying(places)

    def triggering(self, places: Sequence[str] = ()) -> "Task[list[Proposal]]":
        from memcurator.inbox.triggering import Triggering

        return Triggering(self.inbox(), places)

    def is_personal(self, *places: str) -> bool:
        """Whether any of these rules must be kept from models and from the team."""
        personal, entries = self.personal(), self.store.read().entries | self.staged.memory.entries
        files = (personal.files.path_of(it.rpartition(":")[0]) for it in places if ":" in it)
        stored = (entries[place] for place in places if place in entries)
        return any(map(personal.file_of, files)) or any(map(personal.file_of, stored))

    def health(self) -> "Health":
        from memcurator.health.check import Health

        refresh = partial(refresh_context, self.store)
        return Health(self.store, self.checkout.root, refresh, self._ineffective)

    def _ineffective(self) -> Iterable[Finding]:
        from memcurator.inbox.record.advice import ineffective

        return ineffective(self.record()) if (self.store.folder / "record").is_dir() else ()

    def survey(self, folder: Path | None = None, only: str = "") -> "Survey":
        """What each agent loads at the start, or `only` one does, with our own context."""
        from memcurator.health.audit.survey import Survey

        def given(agent: str, files: list[LoadedFile], memory: Memory | None) -> str:
            if not AGENTS[agent].has_hook("session-start"):
                return ""
            loaded = LoadedText(files, root := self.checkout.root)
            return context(self.store, self.settings, loaded=loaded, memory=memory, root=root).text

        return Survey(folder or self.checkout.root, only, given)

    def record(self) -> "Record":
        from memcurator.inbox.knowledge import record_of

        return record_of(self.inbox())

    def advice(self) -> "Advice":
        from memcurator.inbox.record.advice import Advice

        return Advice(self.record(), self.backtest, self.fitting_ids)

    def overview(self, record: "Record") -> dict[str, str]:
        """How each rule file is doing, and memory."""
        from memcurator.inbox.record.track import overview

        outdated = self.health().outdated_places()
        return overview(record.tracks, outdated, record.at_start(self.fitting_ids()))

    def batch(self, changes: Sequence[Change], route: Route) -> Batch:
        """Changes to entries and to rule files, to preview or to write."""
        return Batch(self.store, self.checkout.root, changes, route)

    def personal(self) -> Personal:
        return Personal(self.checkout.root, self.store.folder)

    def places(self) -> "Places":
        from memcurator.sharing.places import Places

        return Places(self.store, self.checkout)

    def consent(self) -> Consent:
        return Consent(self.home, self.project.id, self.settings)

    def job(
        self, task: "Task[Result]", provider: Provider, progress: Progress = lambda *_: None
    ) -> "Job[Result]":
        """The task, planned for a model. Nothing is sent until it is run."""
        from memcurator.llm.job import Job

        job, personal = Job(task, provider, self.store, self.settings, progress), self.personal()
        personal.all_held_back(self.store.read())  # its notes then name every such file
        job.notice = " ".join([job.notice, *personal.notes])
        return job

    def lookup(self, *, progress: bool = False) -> "MemoryLookup":
        from memcurator.review.lookup import MemoryLookup

        return MemoryLookup(self.store.read(), self.embedder(progress=progress))

    def embedder(self, *, progress: bool = True) -> "Embedder | None":
        """The model for matching by meaning, if the settings ask for it."""
        if not self.settings.semantic:
            return None
        from memcurator.matching.semantic import load_embedder

        return load_embedder(self.home, progress=progress)

    def backtest(self, progress: Progress = lambda done, total: None) -> "Backtest":
        """For testing triggers on this project's sessions, as the inbox last found them."""
        from memcurator.inbox.knowledge import backtest_of

        return backtest_of(self.inbox(), progress)

    def memories(self, *, everywhere: bool) -> tuple[list[tuple[Project, Memory]], list[str]]:
        """This project's and perhaps every other's, and a warning for each that cannot be read."""
        found, warnings = [(self.project, self.store.read())], []
        for project in Registry(self.home).projects() if everywhere else ():
            try:
                if project.id != self.project.id:
                    found.append((project, Store(self.home, project.id).read()))
            except Blocked as error:
                warnings.append(f"{project.name} was not searched. {error}")
        return found, warnings

    def recall(self, inbox: Inbox) -> "Recall":
        """Over the sessions that the inbox last found."""
        from memcurator.recall.search import Past, Recall

        rows = [row for row in inbox.all_rows(others=False) if row.size]
        searched = rows if inbox.everywhere else [row for row in rows if row.mine]
        pasts = [Past(it.session, it.title, it.project, it.place, size=it.size) for it in searched]
        (_, memory), *others = self.memories(everywhere=inbox.everywhere)[0]
        here = msgspec.structs.replace(self.project, places=[self.checkout.place])
        projects = [(here, memory), *others]
        return Recall(self.store, projects, pasts, [row.session.key for row in rows])

    def deliveries(self) -> dict[str, Delivered]:
        return load_deliveries(self.store.folder, self.home.global_store)

    def fitting_ids(self, memory: Memory | None = None) -> set[str]:
        """The entries that fit the start context."""
        return context(self.store, self.settings, memory=memory).ids

    def at(self, folder: Path) -> "Curator":
        """The curator of another folder. This run's flags, such as --llm, hold there too."""
        if folder not in self._others:
            self._others[folder] = Curator(folder, self.home, **self._flags)
        return self._others[folder]

    def owner_of(self, row: Row) -> "Curator":
        """Where a session's lessons belong: in its own project, else in this one."""
        return self if row.mine or not row.place else self.at(Path(row.place))

    def notices(self) -> list[str]:
        """Where the memory may be, if this checkout has moved or has parted from another."""
        return Registry(self.home).notices(self.checkout, self.project)

    def forget(self, entry_id: str) -> list[str]:
        """Erase an entry, also from what agents read. Returns what the user should be told."""
        from memcurator.sharing.backups import written_backups
        from memcurator.sharing.exporting import reexport_all

        states = states_of(self.store, entry_id)
        triggers = (trigger for entry in states for trigger in entry.when)
        awaited = [it for trigger in triggers for it in trigger.patterns.get("unless_ran", ())]
        told.erase(self.home, {entry.id for entry in states}, awaited)
        notes, was_global = forget(self.store, entry_id, written_backups)
        for affected in [self, *(self._other_projects() if was_global else ())]:
            try:
                affected.queue.drop_erased()
                affected.record()  # reading it drops the reports that have lost their words
                refresh_context(affected.store)
                notes += reexport_all(affected.places())
            except (MemcuratorError, OSError) as error:
                name = affected.project.name
                notes.append(f"The exported files of {name} may still hold the text: {error}")
        return [*notes, WARNING]

    def _carry_over(self) -> None:
        """What an earlier release left beside the store. A blocked store is for the caller."""
        root, answers = self.checkout.root, self.home.data / "answers.json"
        with suppress(Blocked, OSError):
            if b'"uploads"' in answers.read_bytes():
                from memcurator.migrations import convert_answers

                convert_answers(answers)
        audit = f"audit-{fingerprint(str(root))}.json"
        names = "reviews/*.json", "staged.json", "tidy.json", audit
        if old := [path for name in names for path in sorted(self.store.folder.glob(name))]:
            from memcurator.migrations import carry_over

            with suppress(Blocked):
                carry_over(self.queue, root, old)

    def _other_projects(self) -> Iterator["Curator"]:
        registry = Registry(self.home)
        for project in registry.projects():
            for place in map(Path, project.places if project.id != self.project.id else ()):
                if place.is_dir() and registry.find(Checkout(place)) == project:
                    yield self.at(place)
                    break

    def _after_write(self) -> list[str]:
        """Bring what agents read up to date. The write stands even if this fails."""
        try:
            notes = refresh_after_write(self.store, self.settings)
            if not self.settings.auto_export:
                return notes
            from memcurator.sharing.exporting import auto_export

            return notes + auto_export(self.places(), self.settings.auto_export)
        except (MemcuratorError, OSError) as error:
            log.record(self.home, "delivery", str(error))
            return [f"Saved, but not yet delivered to agents: {error}"]
