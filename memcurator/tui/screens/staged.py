"""What Memory and Sessions share: changes are staged together, and written through one preview."""

from memcurator.errors import InvalidChange, MemcuratorError
from memcurator.review.staging import Obstacle, Staging
from memcurator.review.steps import Step
from memcurator.text import count
from memcurator.tui.dialogs.preview import Preview, report
from memcurator.tui.dialogs.simple import Question
from memcurator.tui.screens.base import MainScreen
from memcurator.tui.text import MUTED, WARNING, Block, Part, labelled, remark

OBSTACLES_SHOWN = 300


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
        staged = f"Staged: {count(len(staging.pending), 'change')}. Nothing is written yet. "
        return (staged, MUTED) if staging.pending else ""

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
        staging.refresh()
        previewed, planned = staging.pending, staging.plan

        async def write(dismiss: bool, findings: int) -> None:
            try:
                written = staging.write(previewed)
            except InvalidChange:
                return await self.do_write()
            await self.attempt(self.enter)
            return await report(self, self.curator, written)

        if not previewed:
            raise MemcuratorError("Nothing is staged.")
        if staging.obstacles:
            await self._ask_about(staging.obstacles)
        else:
            await self.app.push_screen(Preview(self.curator, lambda _: planned, write))

    async def _ask_about(self, obstacles: list[Obstacle]) -> None:
        """One question, however many there are."""

        async def resolve(insist: bool) -> str:
            message = self.staging.resolve(obstacles, insist=insist)
            if self.staging.pending:
                await self.do_write()
            return f"{message}."

        possible = sum(bool(each.changed) for each in obstacles)
        question = "Give them up?" if obstacles[1:] else "Give it up?"
        if possible:
            question = f"Make {count(possible, 'change')} all the same? No gives all of these up."
        blocks = [Block((question, "bold")), remark("Your other staged changes stand.")]
        for each in obstacles[:OBSTACLES_SHOWN]:
            blocks += [Block(), remark(each.reason, WARNING)]
            blocks += [labelled("now", entry.text) for entry in each.changed]
            blocks.append(labelled("yours", each.intent))
        if obstacles[OBSTACLES_SHOWN:]:
            blocks.append(remark(f"And {len(obstacles) - OBSTACLES_SHOWN:,} more."))
        title = f"Memory has moved on under {count(len(obstacles), 'staged change')}"
        no = (lambda: resolve(False)) if possible else (lambda: None)
        await self.app.push_screen(Question(title, blocks, lambda: resolve(True), no))
