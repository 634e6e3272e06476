"""What Memory and Sessions share: changes are staged together, and written through one preview."""

from memcurator.review.staging import Staging
from memcurator.review.steps import Step
from memcurator.text import count
from memcurator.tui.screens.base import MainScreen
from memcurator.tui.text import MUTED, WARNING, Part


class StagedScreen(MainScreen):
    @property
    def staging(self) -> Staging:
        return self.shell.staging

    def staged(self) -> Part:
        staging = self.staging
        if staging.obstacles:
            clashes = count(len(staging.obstacles), "staged change")
            return (
                f"The store has moved on under {clashes}; {self.key_for('write')} asks. ",
                WARNING,
            )
        staged = f"Staged: {count(len(staging.changes), 'change')}. Nothing is written yet. "
        return (staged, MUTED) if staging.changes else ""

    def stage(self, step: Step) -> str:
        message = self.staging.stage(*step)
        self.rows.range_start = None
        return message

    def do_undo(self) -> str:
        return self.staging.undo()

    def do_redo(self) -> str:
        return self.staging.redo()

    async def do_write(self) -> None:
        from memcurator.tui.dialogs.writing import preview_staged

        await preview_staged(self)
