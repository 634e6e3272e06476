"""What Memory and Audit share: each rule's flags and record, and the model's tasks on rules."""

from collections.abc import Callable
from functools import partial
from typing import Any

from memcurator.errors import MemcuratorError
from memcurator.inbox.record.record import Record
from memcurator.inbox.record.track import Track
from memcurator.llm.task import Task
from memcurator.model.progress import Progress
from memcurator.model.proposal import Proposal
from memcurator.review.piles import of_origin
from memcurator.review.queue import moved_on
from memcurator.review.review import Review
from memcurator.review.staged import Staged
from memcurator.tui import rules_view
from memcurator.tui.dialogs.simple import which
from memcurator.tui.screens.base import MainScreen
from memcurator.tui.text import WARNING, Block, Part, hints, line


class RulesScreen(MainScreen):
    def __init__(self) -> None:
        super().__init__()
        self.record: Record | None = None
        self.doing: dict[str, str] = {}  # how each rule file is doing, and memory
        self.flags: dict[str, list[Proposal]] = {}  # what is proposed for each rule, by its place
        self.flagged: list[Proposal] = []
        self._review: Review | None = None

    @property
    def staged(self) -> Staged:
        return self.curator.staged

    @property
    def is_checked(self) -> bool:
        return self._review is not None

    def places(self) -> list[str]:
        """Those of the rules in the range, the one under the cursor first."""
        raise NotImplementedError

    def all_places(self) -> list[str]:
        """What the model is asked about when no range is chosen. None stands for every rule."""
        return []

    def concerns(self, proposal: Proposal) -> bool:
        raise NotImplementedError

    def reload(self) -> None:
        """The flags, the record or what is staged has changed."""

    def applies(self, action: str) -> bool:
        if action in ("fix", "approve"):
            return bool(self.proposed())
        return bool(self.flagged) if action == "next" else super().applies(action)

    def check(self) -> None:
        """Findings may need git's history, so they follow what is listed."""

        def look(progress: Progress) -> tuple[Record, dict[str, str], Review]:
            curator, record = self.curator, self.curator.record()
            proposals = list(filter(self.concerns, curator.proposals(progress)))
            doing = curator.overview(record) if any(it.looked for it in record.tracks) else {}
            return record, doing, curator.review(of_origin("", proposals))

        def show(found: tuple[Record, dict[str, str], Review]) -> None:
            self.record, self.doing, self._review = found
            self.changed([])

        self.in_background("Checking", look, show)

    def follow(self) -> None:
        if not self.shell.model.jobs:
            self.check()

    def changed(self, ids: list[str]) -> None:
        self.staged.refresh()
        self.flags, self.flagged = {}, []
        if self._review:
            self._review.refresh()
            undecided = (each for each in self._review.rows.values() if each.undecided)
            memory = self.staged.memory
            self.flagged = [
                it for it in undecided if self.concerns(it) and not moved_on(it, memory)
            ]
        for proposal in self.flagged:
            for place in proposal.places:
                self.flags.setdefault(place, []).append(proposal)
        self.reload()

    def done(self, message: str) -> str:
        """A step has been taken."""
        self.rows.range_start = None
        self.changed([])
        return message

    def track(self, place: str) -> Track | None:
        return self.record.by_place.get(place) if self.record else None

    def proposed(self) -> list[Proposal]:
        """The first flag of each rule in the range."""
        firsts = (self.flags[place][0] for place in self.places() if place in self.flags)
        return list({each.id: each for each in firsts}.values())

    def standing(self) -> Part:
        flagged = f"{len(self.flagged):,} flagged; {self.key_for('next')} goes to the next. "
        return line(super().standing(), (flagged * bool(self.flagged), WARNING))

    def about(self, place: str) -> list[Block]:
        """A rule's flags, with the keys that act on the first, and how it has fared."""
        blocks, flags = [], self.flags.get(place, [])
        for proposal in flags:
            blocks += rules_view.flag(proposal, place)
            if proposal is flags[0]:
                first = proposal.options[0].label if proposal.options else ""
                fix = "chooses what to do" if proposal.must_choose and first else first
                blocks.append(Block(hints(self.key_for, fix=fix, approve="keeps it as it is")))
        return [*blocks, *rules_view.fared(self.track(place), self.key_for)]

    def _flags_here(self) -> tuple[Review, list[Proposal]]:
        if self._review and (proposed := self.proposed()):
            return self._review, proposed
        raise MemcuratorError(f"Nothing here is flagged; {self.key_for('next')} finds what is.")

    def settled(self, message: str) -> str:
        """Having dealt with a flag, go on to the next."""
        self.done(message)
        if self.flagged and not self.proposed():
            self.do_next()
        return message

    async def do_fix(self) -> str | None:
        review, proposed = self._flags_here()
        if proposed[1:]:
            return self.settled(review.approve_all(proposed))
        (proposal,) = proposed
        if not (proposal.must_choose and proposal.options):
            return self.settled(review.approve(proposal))
        about = [Block((proposal.text, "bold")), *rules_view.flag(proposal, proposal.places[0])]
        await which(self, review.answers(proposal), self.settled, about)
        return None

    def do_approve(self) -> str:
        review, proposed = self._flags_here()
        return self.settled(review.reject(*proposed))

    async def ask_model(self, task: Callable[[], Task[Any]], question: str) -> None:
        from memcurator.tui.dialogs.asking import run_task

        def started() -> None:
            listed = f"The Inbox ({self.key_for('inbox')}) lists whatever the model proposes."
            self.shell.model.then = lambda: None if self.shell.model.problems else listed

        await run_task(self, self.curator, task, question, started)

    async def do_verify(self) -> None:
        places = self.all_places() if self.rows.range_start is None else self.places()
        task = partial(self.curator.verifying, places)
        await self.ask_model(task, "Hold these rules against today's code?")

    async def do_propose_triggers(self) -> None:
        places = () if self.rows.range_start is None else self.places()
        task = partial(self.curator.triggering, places)
        await self.ask_model(task, "Propose triggers for the rules that have none?")

    def _record(self) -> Record:
        if self.record is None:
            raise MemcuratorError("The record is still being read.")
        return self.record

    async def do_overview(self) -> None:
        blocks = rules_view.overview(self.doing, self._record().tracks, self.key_for)
        await self.show_text("How your rules are doing", blocks)

    async def do_record(self) -> None:
        from memcurator.tui.dialogs.record import RecordDialog

        track = self.track(next(iter(self.places()), ""))
        if not (track and track.reported):
            raise MemcuratorError("No drafted session has called for this rule.")
        await self.app.push_screen(RecordDialog(self._record(), track.rule.place, self.check))

    def do_share(self) -> str:
        if not (places := self.places()):
            raise MemcuratorError("There is no rule here.")
        personal, name = self.curator.personal(), places[0].rpartition(":")[0] or places[0]
        if self.curator.is_personal(places[0]):
            personal.share([name])
            return f"{name} may now reach exports and models. The same key takes that back."
        personal.share([name], shared=False)
        if not self.curator.is_personal(places[0]):
            raise MemcuratorError("This is not personal, so it is shared already.")
        return f"{name} is personal again: it reaches only your own agent."
