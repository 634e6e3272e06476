"""The one way from staged decisions to the store: a preview, then the changelog."""

from collections.abc import Callable, Iterator
from pathlib import Path

from textual.widget import Widget

from memcurator.curator import Curator
from memcurator.errors import InvalidChange, MemcuratorError
from memcurator.model.health import Finding
from memcurator.model.history import ChangeSet, EntryDelta
from memcurator.review.open_review import OpenReview
from memcurator.sharing import changelog
from memcurator.store import Written
from memcurator.store.plan import Plan
from memcurator.text import count
from memcurator.tui import keys
from memcurator.tui.common_view import delta_blocks
from memcurator.tui.dialogs.base import Dialog
from memcurator.tui.dialogs.simple import Pager, Question
from memcurator.tui.keyed import Keyed, Outcome
from memcurator.tui.shell import shell_of
from memcurator.tui.system import copy
from memcurator.tui.text import GOOD, MUTED, WARNING, Block, Part, heading, labelled, remark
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
        return (undecided * bool(self._undecided), WARNING if self._dismiss else MUTED)

    def draw(self) -> None:
        totals = count(len(self._plan.deltas), "change")
        totals += f", then {count(len(self._findings), 'finding')}" * bool(self._findings)
        self.text.entitle(f"Write to {self._owner.project.name}?", totals)
        blocks = [remark(self._caution, WARNING), Block()] * bool(self._caution)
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

    async def do_open(self) -> None:
        await self.close(lambda: self._write(self._dismiss, len(self._findings)))


class Changelog(Pager):
    KEYS = keys.CHANGELOG + keys.MOVING

    def __init__(
        self,
        change_sets: list[ChangeSet],
        *,
        notes: tuple[str, ...] = (),
        findings: int = 0,
        then: Callable[[], Outcome] = lambda: None,
    ) -> None:
        self._markdown = changelog.markdown(change_sets)
        self._findings, self._then = findings, then
        rows = changelog.lines(change_sets)
        blocks = [Block(f"{row.topic} — {row.verb} — {row.source}", ("- ", MUTED)) for row in rows]
        blocks = blocks or [remark("No entry or summary was changed.")]
        super().__init__("Changelog", blocks + [remark(note, WARNING) for note in notes[:20]])

    def applies(self, action: str) -> bool:
        return action != "next" or self._findings > 0

    async def do_back(self) -> None:
        await self.close(self._then)

    async def do_next(self) -> None:
        await self.close(lambda: self.shell.go("memory"))

    def do_copy(self) -> str:
        return copy(self.app, self._markdown)

    async def do_save(self) -> None:
        from memcurator.tui.dialogs.form import Field, Form

        field = Field("File; what it already holds is kept", "memory-changelog.md")
        await self.app.push_screen(
            Form("Save the changelog", [field], self._append, undoable=False)
        )

    def _append(self, name: str) -> str:
        path = self.curator.checkout.root / Path(name.strip()).expanduser()
        try:
            with path.open("a", encoding="utf-8") as file:
                file.write("\n" * (file.tell() > 0) + self._markdown)
        except (OSError, ValueError) as error:
            raise MemcuratorError(f"Cannot save there: {error}") from error
        return f"Saved to {path}."


async def preview_review(screen: Keyed, opened: OpenReview) -> None:
    app = shell_of(screen)
    curator = app.curator_of(opened)

    opened.refresh()
    # Fixed now: what a model adds behind the preview is neither dismissed nor marked as seen.
    changes = {dismiss: opened.review.changes(dismiss_rest=dismiss) for dismiss in (False, True)}

    def planned(dismiss: bool) -> Plan:
        return opened.plan(changes[dismiss])

    async def write(dismiss: bool, findings: int) -> None:
        written = opened.write(changes[dismiss])
        app.opened = None
        await app.go("inbox")
        await _report(app.main, curator, written, findings)

    # What an import leaves undecided is still in its file, and so cannot be dismissed.
    undecided = 0 if opened.is_import else sum(item.undecided for item in opened.review.shown())
    preview = Preview(curator, planned, write, undecided=undecided, caution=opened.elsewhere)
    await app.push_screen(preview)


async def preview_staged(screen: Keyed) -> None:
    app, staging = shell_of(screen), shell_of(screen).staging

    async def write(dismiss: bool, findings: int) -> None:
        try:
            written = staging.write()
        except InvalidChange:
            return await preview_staged(screen)
        await app.main.attempt(app.main.enter)
        return await _report(screen, app.curator, written, 0)

    staging.refresh()
    if not staging.changes:
        raise MemcuratorError("Nothing is staged.")
    if staging.obstacles:
        await _ask_about(screen, staging.obstacles[0])
    else:
        await app.push_screen(Preview(app.curator, lambda _: staging.plan, write))


async def _ask_about(screen: Keyed, obstacle: InvalidChange) -> None:
    staging = shell_of(screen).staging

    async def resolve(insist: bool) -> None:
        staging.resolve(obstacle, insist=insist)
        await preview_staged(screen)

    can_insist = staging.can_insist(obstacle)
    question = "Make your change all the same?" if can_insist else "Give that one change up?"
    change = staging.changes[obstacle.position]
    yours = f"{type(change).__name__.lower()} {getattr(change, 'text', None) or ''}"
    blocks = [remark(obstacle.reason, WARNING)]
    if entry := staging.stored_under(change):
        blocks += [labelled("now", entry.text), labelled("yours", yours)]
    blocks += [Block(), Block(f"{question} The others stand.")]
    no = (lambda: resolve(False)) if can_insist else (lambda: None)
    dialog = Question("The store has changed", blocks, lambda: resolve(can_insist), no)
    await screen.app.push_screen(dialog)


async def _report(screen: Keyed, curator: Curator, written: Written, findings: int) -> None:
    from memcurator.tui.dialogs.onboarding import offer_once

    change_set = written.change_set
    if change_set is None or not changelog.lines([change_set]):
        screen.say("Noted. No entry or summary was changed.")
        return
    is_here = curator is screen.curator
    dialog = Changelog(
        [change_set],
        notes=written.notes,
        findings=findings if is_here else 0,
        then=lambda: offer_once(screen, curator),
    )
    await screen.app.push_screen(dialog)
    history = f"History ({screen.key_for('history')})"
    undoer = history if is_here else f"`memcurator undo` in {curator.checkout.root}"
    dialog.say(f"Written. {undoer} can undo it.", GOOD)
