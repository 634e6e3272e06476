"""Drafting from the Inbox: the question and the cost first, then a run that can be stopped."""

import asyncio
import time
from collections.abc import Callable
from functools import partial

from memcurator.config import Provider
from memcurator.curator import Curator
from memcurator.errors import MemcuratorError
from memcurator.inbox import drafting
from memcurator.llm import job
from memcurator.model.draft import Draft
from memcurator.model.progress import Progress
from memcurator.text import count
from memcurator.tui.dialogs.base import wait_for
from memcurator.tui.dialogs.model_choice import ModelChoice, Sending, require_choice, terms
from memcurator.tui.dialogs.simple import Question
from memcurator.tui.keyed import Keyed, Outcome
from memcurator.tui.shell import shell_of
from memcurator.tui.text import WARNING, progress_bar

JOB = "drafting"  # a review waits for the workers of this group
POLL_SECONDS = 0.1

Batch = job.Job[Draft]
Result = job.Outcome[Draft]


class Drafting:
    """One project's sessions at a time, since each project has its own consent."""

    def __init__(self, screen: Keyed, on_result: Callable[[Result], None]) -> None:
        self._screen, self._on_result = screen, on_result
        self._task: asyncio.Task[object] | None = None
        self._showing: set[Keyed] = set()  # the screens that show the progress
        self._requests = (0, 0)  # answered, and planned
        self.queue: list[str] = []  # the keys of the sessions still to come, the one in hand first
        self.problems: list[str] = []

    async def choose_model(self, owner: Curator) -> None:
        """A first yes drafts at once what the question has stated. A later change only holds."""
        require_choice(owner)
        provider, answer = owner.consent().in_app()
        is_change = provider != "none" and answer == "given"
        plans: dict[Provider, Batch] = {}

        def measure(provider: Provider, progress: Progress) -> Sending:
            plans[provider], sending = _planned(owner, provider, progress)
            return sending

        def then(provider: Provider) -> Outcome:
            if is_change:
                return f"Saved. {self._screen.key_for('draft')} drafts the sessions that wait."
            if provider in plans:
                return self._start(plans[provider])
            return self.propose(owner, provider)  # the yes came before the count did

        dialog = ModelChoice(owner, then, measure=measure, at_once=not is_change)
        await self._screen.app.push_screen(dialog)

    async def propose(self, owner: Curator, provider: Provider) -> None:
        async def ask(planned: tuple[Batch, Sending]) -> str | None:
            batch, sending = planned
            if not sending.sessions:
                return self._start(batch)
            question = Question(
                f"Draft {owner.project.name} with {batch.client.label}?",
                terms(batch.client, sending),
                yes=partial(self._start, batch),
                sent=batch.preview,
            )
            await self._screen.app.push_screen(question)
            return None

        await wait_for(self._screen, "Counting", partial(_planned, owner, provider), ask)

    async def after(self, key: str, then: Callable[[], Outcome]) -> None:
        """Wait for a session of the queue. Opening it sooner would pay for it twice."""

        def wait(progress: Progress) -> None:
            while key in self.queue:
                progress(*self._requests)
                time.sleep(POLL_SECONDS)

        await wait_for(self._screen, "Waiting for this session's draft", wait, lambda _: then())

    def stop(self) -> None:
        if self._task:
            self._task.cancel()

    def _start(self, batch: Batch) -> str | None:
        self.problems = batch.failures
        if not batch.task.sessions:
            return self.problems[0] if self.problems else "No session waits for a model."
        self.queue = [session.key for session in batch.task.sessions]
        self._task = asyncio.create_task(batch.run(self._received, self._advanced))
        self._screen.run_worker(self._follow(self._task, batch), group=JOB)
        return None

    async def _follow(self, task: asyncio.Task[object], batch: Batch) -> None:
        """Cancelling this worker, as quitting does, ends the run and the agent with it."""
        try:
            await asyncio.wait([task])
        finally:
            task.cancel()
            self.queue = []
        for screen in self._showing:
            screen.busy("", JOB)
        self._showing.clear()
        self._screen.app.call_later(self._report, task, batch)

    async def _report(self, task: asyncio.Task[object], batch: Batch) -> None:
        screen, shell = self._screen, shell_of(self._screen)
        drafted = len(batch.results)
        done = f"{drafted} of {count(len(batch.task.sessions), 'session')}"
        goes_on = f"{screen.key_for('draft')} in the Inbox goes on from there"
        if task.cancelled():
            screen.say(f"Stopped after {done}. {goes_on}.")
        elif isinstance(error := task.exception(), MemcuratorError):
            self.problems.append(str(error))
            shell.main.say(f"Stopped after {done}: {error}. {goes_on}.", WARNING)
        elif isinstance(error, Exception):
            await shell.main.failed(error)
        elif self.problems:
            screen.say(f"Drafted {done}. {self.problems[0]}", WARNING)
        screen.redraw()

    def _received(self, result: Result) -> None:
        self.queue = self.queue[1:]
        if result.error:
            self.problems.append(result.failure)
        self._on_result(result)

    def _advanced(self, done: int, total: int) -> None:
        self._requests = done, total
        self._showing |= {self._screen, shell_of(self._screen).main}
        for screen in self._showing:
            bar, brief = progress_bar("Drafting", done, total), f"Drafting {done}/{total}"
            screen.busy(bar if screen is self._screen else brief, JOB)


def _planned(owner: Curator, provider: Provider, progress: Progress) -> tuple[Batch, Sending]:
    batch = owner.job(drafting.Drafting(owner.inbox()), provider, progress)
    return batch, Sending(
        batch.task.sessions, batch.task.left, batch.requests, batch.tokens, batch.preview
    )
