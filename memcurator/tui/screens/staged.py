"""What Memory and Sessions share: changes are staged together, and written through one preview."""

from memcurator.errors import InvalidChange, MemcuratorError
from memcurator.review.staging import Staging
from memcurator.review.steps import Step
from memcurator.text import count
from memcurator.tui.dialogs.preview import Preview, report
from memcurator.tui.dialogs.simple import Question
from memcurator.tui.screens.base import MainScreen
from memcurator.tui.text import MUTED, WARNING, Block, Part, labelled, remark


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
        staging = self.staging

        async def write(dismiss: bool, findings: int) -> None:
            try:
                written = staging.write()
            except InvalidChange:
                return await self.do_write()
            await self.attempt(self.enter)
            return await report(self, self.curator, written)

        staging.refresh()
        if not staging.changes:
            raise MemcuratorError("Nothing is staged.")
        if staging.obstacles:
            await self._ask_about(staging.obstacles[0])
        else:
            await self.app.push_screen(Preview(self.curator, lambda _: staging.plan, write))

    async def _ask_about(self, obstacle: InvalidChange) -> None:
        staging = self.staging

        async def resolve(insist: bool) -> None:
            staging.resolve(obstacle, insist=insist)
            await self.do_write()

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
        await self.app.push_screen(dialog)
