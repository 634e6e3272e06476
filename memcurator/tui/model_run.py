"""The model's jobs, run one after another behind whatever screen is in use."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, cast

from textual.app import App
from textual.worker import Worker

from memcurator.errors import MemcuratorError
from memcurator.tui.keyed import Keyed, Outcome
from memcurator.tui.text import WARNING

if TYPE_CHECKING:
    from memcurator.llm.job import Job


class ModelRun:
    def __init__(self, app: App[None], show: Callable[[str], None]) -> None:
        self._app, self._show = app, show
        self._worker: Worker[None] | None = None
        self.jobs: list[Job[Any]] = []  # the one in hand first
        self.problems: list[str] = []
        self.then: Callable[[], Outcome] | None = None

    @property
    def sessions(self) -> list[str]:
        """The keys of those that are still to be drafted, the one in hand first."""
        units = (unit for job in self.jobs for unit in job.unfinished)
        return [session.key for unit in units if (session := getattr(unit, "session", None))]

    @property
    def _main(self) -> Keyed:
        return cast("Keyed", self._app.screen_stack[0])

    def start(self, job: "Job[Any]") -> None:
        self.jobs.append(job)
        if len(self.jobs) == 1:
            self.problems = []
            self._worker = self._app.run_worker(self._run(), group="model")

    def stop(self) -> str:
        if not (self.jobs and self._worker):
            raise MemcuratorError("The model is not at work.")
        done = self.jobs[0].done
        self._worker.cancel()
        self.jobs, self.then = [], None
        self._show("")
        return f"Stopped after {done}. Starting again goes on from there."

    async def _run(self) -> None:
        """Cancelling this, as quitting does, ends the model's program too."""
        said: list[str] = []
        jobs = self.jobs
        try:
            while jobs:
                said.append(await self._run_one(jobs[0]))
                jobs.pop(0)
        except Exception as error:  # a limit or a log-in, at which the rest would fail too
            cause = self._main.explained(error)
            self.problems.append(cause)
            said.append(f"Stopped after {jobs[0].done}:")
            jobs.clear()
            self.then = None  # which would hide the cause
        self._show("")
        self._app.call_later(self._report, " ".join(said))

    async def _run_one(self, job: "Job[Any]") -> str:
        stop = f"({self._main.key_for('stop')} stops)"

        def advance(done: int, total: int) -> None:
            self._show(f"{job.task.doing} {done}/{total} {stop}")

        def saved(_: object) -> None:
            self._app.call_later(lambda: self._main.attempt(self._main.follow))

        try:
            await job.run(saved, advance, lambda words: self._show(f"{words} {stop}"))
        finally:
            self.problems += job.failures
        return f"{job.task.doing}: {job.done} done."

    async def _report(self, said: str) -> None:
        await self._main.attempt(self._main.follow)
        self._main.say(" ".join([said, *self.problems[-1:]]), WARNING if self.problems else "")
        await self.go_on()

    async def go_on(self) -> None:
        """To what follows the jobs, once they have ended and no question is open."""
        if self.then and not self.jobs and self._app.screen is self._main:
            then, self.then = self.then, None
            await self._main.attempt(then)
