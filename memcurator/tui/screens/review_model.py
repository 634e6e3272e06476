"""A model's part in a review: asked for, run in the background, and cancellable."""

import asyncio
import os
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from textual.worker import Worker

from memcurator.config import Provider
from memcurator.curator import Curator
from memcurator.errors import Cancelled, MemcuratorError
from memcurator.model.progress import Progress
from memcurator.model.transcript import Session
from memcurator.review.open_review import OpenReview
from memcurator.text import count
from memcurator.tui.dialogs.base import wait_for
from memcurator.tui.jobs import in_thread
from memcurator.tui.keyed import Keyed, Outcome
from memcurator.tui.shell import shell_of
from memcurator.tui.text import WARNING, Block, remark

if TYPE_CHECKING:
    from memcurator.tui.screens.inbox_drafting import Batch

JOB = "model"
INBOX_JOB = "drafting"  # the worker group in which the Inbox runs its batch
POLL_SECONDS = 0.2


class ModelRun:
    def __init__(self, screen: Keyed, opened: OpenReview, take_in: Callable[[], None]) -> None:
        """`take_in` is called whenever the model has left a draft on disk."""
        self.opened = opened
        self.failure = ""
        self._screen, self._take_in = screen, take_in
        self._worker: Worker[None] | None = None

    @property
    def curator(self) -> Curator:
        """Whose consent counts: that of the project where the session was recorded."""
        opened, ours = self.opened, shell_of(self._screen).curator_of(self.opened)
        if opened.is_backlog or not opened.elsewhere:
            return ours
        from memcurator.inbox.knowledge import own_inbox

        return ours.at(own_inbox(opened.inbox, opened.session).checkout.root)

    async def begin(self, *, may_ask: bool) -> str | None:
        """As a session's review opens: have it drafted if the user has agreed to that."""
        if self.opened.is_backlog or not self._sessions(again=False):
            return None
        provider, answer = self.curator.consent().in_app()
        if provider == "none" or answer == "refused":
            return None
        if answer == "given" or may_ask:
            return await self._with_model(self._run)
        return f"These rows are the rules' alone. {self._screen.key_for('model')} asks a model."

    async def toggle(self) -> str | None:
        if self._worker and not self._worker.is_finished:
            self.cancel()
            return "Cancelled the request. The review is as it was."
        if not self._sessions(again=True):
            least = self.opened.inbox.settings.min_messages
            raise MemcuratorError(f"A model needs a transcript of at least {least} messages.")
        if not self.opened.is_backlog and self._sessions(again=False):
            return await self._with_model(self._run)
        return await self._with_model(self._state_cost)

    def cancel(self) -> None:
        if self._worker:
            self._worker.cancel()

    async def _with_model(self, then: Callable[[Provider], Outcome]) -> str | None:
        from memcurator.tui.dialogs.model_choice import with_model

        def sent(provider: Provider) -> str:
            return self._plan(provider, lambda done, total: None).preview()

        return await with_model(self._screen, self.curator, then, sent)

    def _sessions(self, *, again: bool) -> list[Session]:
        """Those that a model could draft. One under min_messages has no summary."""
        at_hand = self.opened.transcripts.at_hand
        return [
            draft.session
            for draft in self.opened.review.drafts
            if draft.summary and (again or not draft.drafted)
            if draft.session.key in at_hand or os.path.isfile(draft.session.path)
        ]

    def _plan(self, provider: Provider, progress: Progress, *, again: bool = False) -> "Batch":
        from memcurator.inbox.drafting import Drafting

        opened = self.opened
        read = (opened.transcripts.read(each, progress) for each in self._sessions(again=again))
        return self.curator.job(Drafting(opened.inbox, list(read), again=again), provider)

    async def _state_cost(self, provider: Provider) -> None:
        """Before drafting many sessions, or one for the second time."""
        from memcurator.tui.dialogs.simple import Question

        again = not self.opened.is_backlog

        async def ask(batch: "Batch") -> str | None:
            client = batch.client
            if not batch.units:
                return "A model has drafted all of this already."
            if again and not batch.requests and client.name == self.opened.review.drafts[0].model:
                return f"{client.label} has drafted this already."
            question = Question(
                f"Draft {'again ' if again else ''}with {client.label}?",
                [
                    Block((f"That is {batch.cost}.", "bold")),
                    Block(f"A redacted digest goes to {client.destination}, with related entries."),
                    remark(client.notice, WARNING),
                ],
                yes=partial(self._run, provider, again=again),
                sent=batch.preview,
            )
            await self._screen.app.push_screen(question)
            return None

        await wait_for(self._screen, "Counting", partial(self._plan, provider, again=again), ask)

    def _run(self, provider: Provider, *, again: bool = False) -> None:
        self.failure = ""
        self._worker = self._screen.run_worker(self._draft(provider, again), group=JOB)

    async def _draft(self, provider: Provider, again: bool) -> None:
        screen = self._screen
        try:
            await self._let_the_inbox_finish()
            self._report("Asking the model...")
            batch = await in_thread(lambda: self._plan(provider, self._go_on, again=again))
            results = await batch.run(lambda _: self._take_in(), report=self._report)
            if errors := [result.error for result in results if result.error]:
                raise MemcuratorError(" ".join(errors))
            if drafts := batch.results:
                lessons = count(sum(len(draft.by_model) for draft in drafts), "lesson")
                tokens = sum(draft.tokens for draft in drafts)
                used = f", {count(tokens, 'token')}" if tokens else ""
                screen.say(f"{batch.client.label} answered: {lessons}{used}.")
        except MemcuratorError as error:
            self.failure = str(error)
            more = screen.key_for("problems")
            screen.say(f"The model failed ({more} for more): {error}", WARNING)
        except Exception as error:
            await screen.failed(error)
        finally:
            screen.busy("", JOB)

    async def _let_the_inbox_finish(self) -> None:
        """Its batch may be about to draft the same session, which would be paid for twice."""
        workers = self._screen.app.workers
        while self._sessions(again=False) and any(
            each.group == INBOX_JOB and not each.is_finished for each in workers
        ):
            self._report("Waiting for the Inbox's drafts...")
            await asyncio.sleep(POLL_SECONDS)
            self._take_in()

    def _report(self, step: str) -> None:
        self._screen.busy(f"{step} ({self._screen.key_for('model')} cancels)", JOB)

    def _go_on(self, done: int, total: int) -> None:
        if self._worker and self._worker.is_cancelled:
            raise Cancelled
