"""The one way from decisions to the store and the rule files: a preview, then the write."""

from collections.abc import Iterator, Sequence
from functools import partial

from textual.widget import Widget

from memcurator.curator import Curator
from memcurator.errors import MemcuratorError
from memcurator.model.health import Finding
from memcurator.model.proposal import Proposal
from memcurator.review.effects import effects, tally
from memcurator.review.review import Pile
from memcurator.text import count
from memcurator.tui import keys
from memcurator.tui.common_view import delta_blocks
from memcurator.tui.dialogs.base import Dialog
from memcurator.tui.dialogs.onboarding import offer_once
from memcurator.tui.text import GOOD, MUTED, WARNING, Block, Part, heading, remark
from memcurator.tui.widgets.lines import Pane

LISTED = 20


class Preview(Dialog):
    """Of all that is decided, wherever that was. `undecided` is what the open review leaves."""

    KEYS = keys.PREVIEW + keys.MOVING

    def __init__(
        self, owner: Curator, pile: Pile | None = None, undecided: Sequence[Proposal] = ()
    ) -> None:
        super().__init__()
        self._owner, self._pile, self._undecided = owner, pile, undecided
        self._dismiss = False
        self._findings: list[Finding] = []
        self.text = self.moved = Pane().add_class("box")
        self._plan()
        if not (self._batch.plan.deltas or self._decided or undecided or owner.staged.obstacles):
            raise MemcuratorError("Nothing is decided yet, so there is nothing to write.")

    def _plan(self) -> None:
        """Fixed now: what a model adds behind the preview is neither written nor dismissed."""
        owner, session = self._owner, self._pile and self._pile.session
        dismissed = self._undecided if self._dismiss else ()
        self._batch = owner.preview(session.key if session else "", dismissed)
        self._decided = [*owner.staged.decided, *dismissed]
        loaded = owner.effects(self._batch) if self._batch.rewrites else None
        self._costs = list(loaded.savings()) if loaded else []
        self._cautions = loaded.cautions() if loaded else []

    def body(self) -> Iterator[Widget]:
        yield self.text

    def on_mount(self) -> None:
        checking = partial(self._owner.health().preview, self._batch)
        self.in_background("Checking these topics", checking, self._findings.extend)

    def applies(self, action: str) -> bool:
        return action != "drop" or bool(self._undecided)

    def standing(self) -> Part:
        fate = "dismissed, and not offered again" if self._dismiss else "left for later"
        undecided = f"{count(len(self._undecided), 'undecided lesson')}: {fate}."
        return (undecided if self._undecided else "", WARNING if self._dismiss else MUTED)

    def draw(self) -> None:
        plan, staged = self._batch.plan, self._owner.staged
        self.text.entitle(f"Write to {self._owner.project.name}?", tally(plan.deltas))
        cautions = [self._pile.note if self._pile else "", *self._cautions]
        cautions += [
            f'Left out, and listed in Review: "{staged.queue.touched[id].text}": {reason}.'
            for id, reason in list(staged.obstacles.items())[:LISTED]
            if id in staged.queue.touched
        ]
        blocks = [remark(each, GOOD) for each in self._costs]
        blocks += [Block((each, WARNING), ("! ", WARNING)) for each in cautions if each]
        blocks += [Block()] if blocks else []
        blocks += delta_blocks(plan.deltas)
        blocks += [
            Block((each.text, MUTED), ("Declined ", f"bold {MUTED}"), most=1)
            for each in self._decided
            if each.choice == "rejected" and not each.rejecting
        ]
        blocks += [remark(note, WARNING) for note in plan.notes[:LISTED]]
        if self._findings:
            blocks += [Block(), heading("Worth a look in these topics")]
        for finding in self._findings[:LISTED]:
            blocks.append(remark(finding.reason, WARNING))
            blocks += [Block((rule.text, MUTED), "  ", most=1) for rule in finding.rules[:2]]
        self.text.show(blocks or [remark("Nothing is decided yet.")])

    def do_drop(self) -> None:
        if not self._undecided:
            raise MemcuratorError("There is nothing to dismiss here.")
        self._dismiss = not self._dismiss
        self._plan()

    async def do_no(self) -> None:
        await self.close()

    async def do_open(self) -> None:
        await self.close(self._write)

    async def _write(self) -> None:
        shell, owner = self.shell, self._owner
        written = owner.write(self._decided, self._batch)
        if self._pile:
            shell.opened = None
        await shell.go("inbox" if self._pile else shell.current_mode)
        screen, deltas = shell.main, written.change_set.deltas if written.change_set else ()
        if not any(each.kind in ("entry", "summary", "file") for each in effects(deltas)):
            screen.say("Noted. No entry, summary or file was changed.")
            return
        shell.last_written = written
        history = f"History ({screen.key_for('history')})"
        undoer = (
            history if owner is shell.curator else f"`memcurator undo` in {owner.checkout.root}"
        )
        changelog = f"{screen.key_for('changelog')} shows the changelog"
        said = f"{tally(deltas)}. {changelog}; {undoer} can undo it."
        screen.say(" ".join([said, *written.notes[:2]]), WARNING if written.notes else GOOD)
        await offer_once(screen, owner)
