"""The one way from staged decisions to the store: a preview, then a line on what was written."""

from collections.abc import Callable, Iterator

from textual.widget import Widget

from memcurator.curator import Curator
from memcurator.errors import MemcuratorError
from memcurator.model.health import Finding
from memcurator.model.history import EntryDelta
from memcurator.sharing import changelog
from memcurator.store import Written
from memcurator.store.plan import Plan
from memcurator.text import count
from memcurator.tui import keys
from memcurator.tui.common_view import delta_blocks
from memcurator.tui.dialogs.base import Dialog
from memcurator.tui.keyed import Keyed, Outcome
from memcurator.tui.shell import shell_of
from memcurator.tui.text import GOOD, MUTED, WARNING, Block, Part, heading, remark
from memcurator.tui.widgets.lines import Pane


class Preview(Dialog):
    """`planned` and `write` are told whether the undecided candidates are to be dismissed."""

    KEYS = keys.PREVIEW + keys.MOVING

    def __init__(
        self,
        curator: Curator,
        planned: Callable[[bool], Plan],
        write: Callable[[bool, int], Outcome],
        *,
        undecided: int = 0,
        caution: str = "",
    ) -> None:
        super().__init__()
        self._owner, self._planned, self._write = curator, planned, write
        self._undecided, self._caution = undecided, caution
        self._dismiss = False
        self._plan = planned(False)
        self._checked = self._plan.memory  # planning again gives new entries other ids
        self._findings: list[Finding] = []
        self.text = Pane().add_class("box")

    @property
    def moved(self) -> Pane:
        return self.text

    def body(self) -> Iterator[Widget]:
        yield self.text

    def on_mount(self) -> None:
        entries = [each.after for each in self._plan.deltas if isinstance(each, EntryDelta)]
        if topics := {entry.topic for entry in entries if entry}:
            self.in_background(
                "Checking these topics",
                lambda progress: self._owner.health().check(self._checked, topics, progress),
                self._findings.extend,
            )

    def applies(self, action: str) -> bool:
        return action != "drop" or self._undecided > 0

    def standing(self) -> Part:
        fate = "dismissed, and not offered again" if self._dismiss else "left for later"
        undecided = f"{count(self._undecided, 'undecided candidate')}: {fate}. "
        return (undecided if self._undecided else "", WARNING if self._dismiss else MUTED)

    def draw(self) -> None:
        totals = count(len(self._plan.deltas), "change")
        if self._findings:
            totals += f", then {count(len(self._findings), 'finding')}"
        self.text.entitle(f"Write to {self._owner.project.name}?", totals)
        blocks = [remark(self._caution, WARNING), Block()] if self._caution else []
        blocks += delta_blocks(self._plan.deltas, marks=self.app.no_color)
        blocks += [remark(note, WARNING) for note in self._plan.notes[:20]]
        if not self._plan.deltas:
            blocks.append(remark("Nothing is staged."))
        if self._findings:
            blocks += [Block(), heading("Worth a look in these topics")]
            blocks += [block for each in self._findings[:20] for block in self._finding(each)]
        self.text.show(blocks)

    def _finding(self, finding: Finding) -> list[Block]:
        entries = [self._checked.entries[entry_id] for entry_id in finding.ids[:2]]
        return [
            Block(finding.reason, (f"{finding.kind:<11}", WARNING)),
            *(Block((entry.text, MUTED), " " * 11, most=1) for entry in entries),
        ]

    def do_drop(self) -> None:
        if not self._undecided:
            raise MemcuratorError("There is nothing to dismiss here.")
        self._dismiss = not self._dismiss
        self._plan = self._planned(self._dismiss)

    async def do_no(self) -> None:
        await self.close()

    async def do_open(self) -> None:
        await self.close(lambda: self._write(self._dismiss, len(self._findings)))


async def report(screen: Keyed, curator: Curator, written: Written, findings: int = 0) -> None:
    """Say on the status line what a write did."""
    from memcurator.tui.dialogs.onboarding import offer_once

    shell, change_set = shell_of(screen), written.change_set
    if change_set is None or not changelog.lines([change_set]):
        screen.say("Noted. No entry or summary was changed.")
        return
    shell.last_written = written
    is_here = curator is shell.curator
    history = f"History ({screen.key_for('history')})"
    undoer = history if is_here else f"`memcurator undo` in {curator.checkout.root}"
    said = [f"Written. {screen.key_for('changelog')} shows the changelog; {undoer} can undo it."]
    if findings and is_here:
        said.append(f"Memory ({screen.key_for('memory')}) has {count(findings, 'finding')}.")
    screen.say(" ".join([*said, *written.notes[:2]]), WARNING if written.notes else GOOD)
    await offer_once(screen, curator)
