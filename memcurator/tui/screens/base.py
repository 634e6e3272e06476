"""What the main screens share: the tabs, the help, and a list with details beside it."""

from contextlib import suppress
from typing import Any, ClassVar

from textual.app import ComposeResult

from memcurator.curator import Curator
from memcurator.errors import MemcuratorError
from memcurator.text import count
from memcurator.tui import keys
from memcurator.tui.keyed import Keyed, Outcome
from memcurator.tui.shell import Shell, shell_of
from memcurator.tui.text import (
    HEADING,
    KEY,
    MUTED,
    WARNING,
    Block,
    Part,
    fit,
    heading,
    line,
    spread,
)
from memcurator.tui.widgets.bar import Bar, button
from memcurator.tui.widgets.lines import Pane, Rows

TICK_SECONDS = 1
COMMON = keys.EVERYWHERE + keys.MOVING
TABS = {
    "inbox": "Inbox",
    "review": "Review",
    "memory": "Memory",
    "sessions": "Reviewed",
    "history": "History",
    "audit": "Audit",
}


class MainScreen(Keyed):
    NAME: ClassVar[str]
    rows: Rows[Any]

    def __init__(self) -> None:
        super().__init__()
        self.tabs = Bar("tabs")
        self.details = Pane(id="details")

    @property
    def shell(self) -> Shell:
        return shell_of(self)

    @property
    def tab(self) -> str:
        return self.NAME

    @property
    def owner(self) -> Curator:
        """The project whose queue the keys act on."""
        return self.curator

    @property
    def decisions(self) -> int:
        return sum(not each.undecided for each in self.owner.queue.touched.values())

    def applies(self, action: str) -> bool:
        return action not in ("write", "undo") or bool(self.decisions)

    def on_mount(self) -> None:
        self.set_interval(TICK_SECONDS, lambda: self.app.call_later(self._tick))

    def tick(self) -> None:
        """Other apps decide and write too."""

    def _tick(self) -> None:
        if self.app.screen is self:  # nothing changes behind a dialog
            with suppress(MemcuratorError):  # a write reports what is wrong with the store
                self.tick()

    def on_screen_resume(self) -> None:
        self.app.call_later(self.shell.model.go_on)

    def problems(self) -> list[str]:
        return self.shell.model.problems

    def standing(self) -> Part:
        decided = self.decisions
        staged = f"{count(decided, 'decision')} to write ({self.key_for('write')}). "
        problems = f"{count(len(self.problems()), 'problem')} ({self.key_for('problems')}). "
        return line((problems * bool(self.problems()), WARNING), (staged * bool(decided), MUTED))

    def changed(self, ids: list[str]) -> None:
        """These proposals have just been undone or redone."""

    async def show_text(self, title: str, blocks: list[Block]) -> None:
        from memcurator.tui.dialogs.simple import Pager

        await self.app.push_screen(Pager(title, blocks))

    def copied(self) -> str:
        """The text that the copy key takes."""
        return self.details.plain

    def compose(self) -> ComposeResult:
        self.moved = self.rows
        yield self.tabs
        yield from super().compose()

    def redraw(self) -> None:
        tabs = []
        for name, title in TABS.items():
            label = f"{self.key_for(name)} {title}"
            shown = (f"[{label}]", HEADING) if name == self.tab else (f" {label} ", MUTED)
            tabs.append(button(name, shown))
        left = line(*tabs)
        room = self.app.size.width - 2
        place = fit((self.owner.project.name, "bold"), max(room - left.cell_length - 1, 0)).rstrip()
        self.tabs.show(spread(left, place, room))
        super().redraw()

    def on_rows_resized(self) -> None:
        self.redraw()

    def on_rows_clicked(self, event: Rows.Clicked) -> None:
        self.redraw()
        if event.twice:
            self.app.call_later(self.perform, "open")

    async def do_inbox(self) -> None:
        await self._go_to_inbox(reviewed=False)

    async def do_review(self) -> None:
        await self.shell.go("review")

    async def do_memory(self) -> None:
        await self.shell.go("memory")

    async def do_sessions(self) -> None:
        await self._go_to_inbox(reviewed=True)

    async def _go_to_inbox(self, *, reviewed: bool) -> None:
        self.shell.reviewed = reviewed
        await self.shell.go("inbox")

    async def do_history(self) -> None:
        await self.shell.go("history")

    async def do_audit(self) -> None:
        await self.shell.go("audit")

    async def do_changelog(self) -> None:
        from memcurator.tui.dialogs.changelog import Changelog

        written = self.shell.last_written
        if written is None or written.change_set is None:
            raise MemcuratorError(
                f"Nothing was written just now; see History ({self.key_for('history')})."
            )
        await self.app.push_screen(Changelog([written.change_set], written.notes))

    async def do_write(self) -> None:
        from memcurator.tui.dialogs.preview import Preview

        await self.app.push_screen(Preview(self.owner))

    def do_undo(self) -> Outcome:
        step = self.owner.queue.undo()
        self.changed(list(step.rows))
        return f"Undone: {step.label}"

    def do_redo(self) -> str:
        step = self.owner.queue.redo()
        self.changed(list(step.rows))
        return step.label

    def do_stop(self) -> str:
        return self.shell.model.stop()

    async def do_problems(self) -> None:
        if not self.problems():
            raise MemcuratorError("Nothing has gone wrong.")
        await self.show_text("Problems", [Block(problem, "- ") for problem in self.problems()])

    def do_next(self, step: int = 1) -> None:
        raise NotImplementedError

    def do_previous(self) -> None:
        self.do_next(-1)

    def do_next_view(self, step: int = 1) -> None:
        raise NotImplementedError

    def do_previous_view(self) -> None:
        self.do_next_view(-1)

    def do_details_down(self) -> None:
        self.details.move(3)

    def do_details_up(self) -> None:
        self.details.move(-3)

    def do_range(self) -> None:
        self.rows.toggle_range()

    def do_copy(self) -> str:
        from memcurator.tui.system import copy

        if self.rows.current is None:
            raise MemcuratorError("There is nothing here to copy.")
        return copy(self.app, self.copied())

    async def do_back(self) -> None:
        if self.rows.range_start is not None:
            self.rows.toggle_range()
        elif self.filter:
            self.do_clear_filter()
        elif self.tab != "inbox":
            await self.do_inbox()

    async def do_theme(self) -> None:
        from memcurator.tui.dialogs.simple import Picker

        names = {name: name for name in self.shell.themes}
        picker = Picker("Theme", names, self.shell.choose_theme, start=self.app.theme)
        await self.app.push_screen(picker)

    async def do_palette(self) -> None:
        from memcurator.tui.dialogs.simple import Palette

        await self.app.push_screen(Palette(self))
        await self.shell.top.perform("filter")

    async def do_help(self) -> None:
        remapped = self.curator.settings.keys
        blocks = []
        for section in (self.NAME.title(), "Everywhere", "Moving"):
            blocks.append(heading(section))
            for key in keys.SECTIONS[section]:
                names = " ".join(keys.names(key, remapped, self.KEYS)[:3])
                blocks.append(Block(key.help, (f"  {names:<13}", KEY)))
            blocks.append(Block())
        await self.show_text("Keys", blocks[:-1])

    def do_quit(self) -> None:
        self.app.exit()
