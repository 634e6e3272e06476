"""The changelog of some change sets, to read, copy or save."""

from pathlib import Path

from memcurator.errors import MemcuratorError
from memcurator.model.history import ChangeSet
from memcurator.sharing import changelog
from memcurator.tui import keys
from memcurator.tui.dialogs.simple import Pager
from memcurator.tui.system import copy
from memcurator.tui.text import MUTED, WARNING, Block, remark


class Changelog(Pager):
    KEYS = keys.CHANGELOG + keys.MOVING

    def __init__(self, change_sets: list[ChangeSet], notes: tuple[str, ...] = ()) -> None:
        self._markdown = changelog.markdown(change_sets)
        rows = changelog.lines(change_sets)
        blocks = [Block(f"{row.topic} — {row.verb} — {row.source}", ("- ", MUTED)) for row in rows]
        blocks = blocks or [remark("No entry or summary was changed.")]
        super().__init__("Changelog", blocks + [remark(note, WARNING) for note in notes[:20]])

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
