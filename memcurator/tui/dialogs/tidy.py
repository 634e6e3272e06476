"""Tidying with a model: its cost first, then each proposal with its reason, before and after."""

from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace
from textual.content import Content
from textual.widget import Widget

from memcurator.config import Provider
from memcurator.errors import MemcuratorError
from memcurator.health.tidy.proposal import Proposal
from memcurator.health.tidy.run import Tidying
from memcurator.health.tidy.saved import Proposals
from memcurator.model.memory import Entry
from memcurator.review.review import typed
from memcurator.text import count
from memcurator.tui import keys
from memcurator.tui.common_view import Side, side_by_side
from memcurator.tui.dialogs import base
from memcurator.tui.dialogs.conflict import ConflictChoice, Step
from memcurator.tui.dialogs.form import Field, Form
from memcurator.tui.dialogs.model_choice import with_model
from memcurator.tui.dialogs.preview import Preview, report
from memcurator.tui.dialogs.simple import Question
from memcurator.tui.keyed import Keyed
from memcurator.tui.text import (
    BAD,
    GOOD,
    MUTED,
    WARNING,
    Block,
    Part,
    fit,
    labelled,
    line,
    progress_bar,
    remark,
)
from memcurator.tui.widgets.lines import Pane, Rows

ENTRIES_SHOWN = 40
_MARKS = {"undecided": ("[ ] ", MUTED), "approved": ("[+] ", GOOD), "rejected": ("[-] ", BAD)}


async def tidy(screen: Keyed) -> str | None:
    """Go on with the proposals that wait, or else have a model make some."""
    curator = screen.curator
    waiting = Proposals(curator.store)
    saved = waiting.load()
    if any(each.choice != "rejected" for each in saved.proposals):
        await screen.app.push_screen(ProposalsDialog(waiting))
        return None
    if not curator.entries():
        raise MemcuratorError("Memory is empty, so there is nothing to tidy.")

    def planned(provider: Provider) -> Tidying:
        return Tidying(curator.store, curator.settings, provider)

    async def count_first(provider: Provider) -> None:
        await base.wait_for(
            screen, "Counting", lambda _: planned(provider), partial(_offer, screen)
        )

    return await with_model(screen, curator, count_first, lambda it: planned(it).preview())


async def _offer(screen: Keyed, tidying: Tidying) -> None:
    client = tidying.client
    blocks = [
        Block((f"That is {tidying.cost}.", "bold")),
        Block(f"The entries go to {client.destination}. Nothing changes until you approve it."),
        remark(client.notice, WARNING),
    ]
    run = partial(_run, screen, tidying)
    await screen.app.push_screen(
        Question(f"Tidy with {client.label}?", blocks, run, sent=tidying.preview)
    )


async def _run(screen: Keyed, tidying: Tidying) -> None:
    dialog, label = base.Waiting(), f"Asking {tidying.client.label}"

    async def show() -> str | None:
        tidying.waiting.put_rejected_away()
        if not tidying.waiting.load().proposals:
            return f"{tidying.client.label} found nothing to tidy."
        await screen.app.push_screen(ProposalsDialog(tidying.waiting))
        return None

    async def ask() -> None:
        try:
            await tidying.run(
                lambda done, total: dialog.busy(progress_bar(label, done, total), label)
            )
        except Exception as error:
            screen.app.call_later(dialog.failed, error)
        else:
            screen.app.call_later(dialog.close, show)

    await screen.app.push_screen(dialog)
    dialog.run_worker(ask)  # type: ignore[arg-type]


class ProposalsDialog(base.Dialog):
    KEYS = keys.PROPOSALS + keys.MOVING
    DEFAULT_CLASSES = "-full"

    def __init__(self, waiting: Proposals) -> None:
        super().__init__()
        self._waiting = waiting
        self._before: list[Proposal] = []  # each decision's proposal as it was, for undo
        self._withdrawn = 0
        self.rows: Rows[Proposal] = Rows(_row)
        self.details = Pane()
        self._load()

    @property
    def moved(self) -> Pane:
        return self.rows

    def body(self) -> Iterator[Widget]:
        yield Widget(self.rows, self.details, classes="split")

    def standing(self) -> Part:
        approved = sum(each.choice == "approved" for each in self.rows.rows)
        gone = f" {self._withdrawn} withdrawn, as their entries have changed."
        told = f"Approved {approved} of {len(self.rows.rows)}. Nothing is written yet."
        return (told + gone if self._withdrawn else told, MUTED)

    def applies(self, action: str) -> bool:
        return action != "edit" or bool(self.rows.current and self.rows.current.text)

    def on_rows_resized(self) -> None:
        self.redraw()

    def on_rows_clicked(self) -> None:
        self.redraw()

    def draw(self) -> None:
        proposal = self.rows.current
        self.rows.entitle(count(len(self.rows.rows), "proposal"))
        self.details.entitle(proposal.kind.title() if proposal else "")
        self.details.show(self._details(proposal) if proposal else [])

    def _details(self, proposal: Proposal) -> list[Block]:
        entries, blocks = self._entries(proposal), [remark(proposal.reason, WARNING), Block()]
        if proposal.kind == "conflict" and entries[1:]:
            return blocks + side_by_side(*_sides(entries), self.details.room, self.app.no_color, 12)
        for entry in entries[:ENTRIES_SHOWN]:
            blocks.append(labelled("before", line(entry.text, (f"  {entry.topic}", "$primary"))))
        if entries[ENTRIES_SHOWN:]:
            blocks.append(labelled("", f"and {len(entries) - ENTRIES_SHOWN:,} more"))
        return [*blocks, labelled("after", (proposal.outcome, GOOD))]

    def _entries(self, proposal: Proposal) -> list[Entry]:
        return list(filter(None, map(self._memory.entries.get, proposal.revisions)))

    def _load(self) -> None:
        self.rows.fill(self._waiting.load().proposals, identify=lambda each: each.key)
        self._memory = self._waiting.store.read()
        self._withdrawn = max(self._withdrawn, self._waiting.withdrawn)

    def _current(self) -> Proposal:
        if self.rows.current is None:
            raise MemcuratorError("No proposal is left.")
        return self.rows.current

    def _decide(self, decided: Proposal) -> None:
        before = self._current()
        self._waiting.decide(decided)
        self._before.append(before)
        self._load()
        self.rows.seek(lambda each: each.choice == "undecided")

    async def do_approve(self) -> None:
        proposal = self._current()
        if proposal.kind != "conflict":
            self._decide(replace(proposal, choice="approved"))
            return
        first, second = self._entries(proposal)
        choices: dict[str, Step] = {"Keep both": self.do_drop}
        for kept, gone, entry in (("second", "first", first), ("first", "second", second)):
            if not entry.protected:
                label = f"Keep the {kept}, and prune the {gone}"
                choices[label] = partial(self._decide, proposal.pruning(entry))
        await self.app.push_screen(ConflictChoice(*_sides([first, second]), choices))

    def do_drop(self) -> None:
        self._decide(replace(self._current(), choice="rejected"))

    async def do_edit(self) -> None:
        proposal = self._current()
        if not proposal.text:
            raise MemcuratorError("This proposal has no wording to edit.")

        def decide(text: str, choice: str = "approved") -> None:
            self._decide(replace(proposal.worded(typed(text)), choice=choice))

        form = Form(
            "Edit the proposal",
            [Field("The entry will say", proposal.text, lines=4)],
            decide,
            above=self._details(proposal)[:-1],
            keep=partial(decide, choice="undecided"),
        )
        await self.app.push_screen(form)

    def do_undo(self) -> str:
        if not self._before:
            raise MemcuratorError("Nothing to undo here. History undoes what was written.")
        self._waiting.decide(before := self._before.pop())
        self._load()
        self.rows.seek(lambda each: each.key == before.key)
        return "Undone."

    async def do_write(self) -> None:
        self._load()
        previewed, screen = self.rows.rows, self.shell.main
        if not any(each.choice == "approved" for each in previewed):
            raise MemcuratorError("No proposal is approved.")

        async def write(dismiss: bool, findings: int) -> None:
            written = self._waiting.write(previewed)
            await self.close(screen.enter)
            await report(screen, self.curator, written)

        planned = self._waiting.plan(previewed)
        await self.app.push_screen(Preview(self.curator, lambda _: planned, write))


def _sides(entries: list[Entry]) -> tuple[Side, Side]:
    first, second = entries
    return Side("First", first.added, first.text), Side("Second", second.added, second.text)


def _row(proposal: Proposal, width: int) -> Content:
    return fit(
        line(_MARKS[proposal.choice], (f"{proposal.kind:<9}", MUTED), proposal.reason), width
    )
