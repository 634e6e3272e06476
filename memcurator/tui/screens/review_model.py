"""A model's part in a review: asked for, run in the background, and cancellable."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from textual.worker import Worker

from memcurator.config import Provider
from memcurator.errors import Cancelled, MemcuratorError
from memcurator.inbox.consent import Consent
from memcurator.model.progress import Progress
from memcurator.review.open_review import OpenReview
from memcurator.text import count
from memcurator.tui.dialogs.base import wait_for
from memcurator.tui.jobs import in_thread
from memcurator.tui.keyed import Keyed
from memcurator.tui.text import WARNING, Block, remark

if TYPE_CHECKING:
    from memcurator.inbox.assistant import Assistant


class ModelRun:
    def __init__(
        self, screen: Keyed, opened: OpenReview, consent: Consent, in_hand: Callable[[], str]
    ) -> None:
        """`in_hand` gives the key of the item that the user is looking at."""
        self.opened = opened
        self.failure = ""
        self._screen, self._consent, self._in_hand = screen, consent, in_hand
        self._worker: Worker[None] | None = None

    async def begin(self) -> str | None:
        """As a review opens: run if the user has agreed, and ask if they never were."""
        provider, answer = self._consent.in_app()
        if provider != "none" and answer != "refused" and self.opened.wants_model:
            await self._start(provider, ask=answer == "unasked")
        return "Resumed where you left off." if self.opened.resumed else None

    async def toggle(self) -> str | None:
        if self._worker and not self._worker.is_finished:
            self.cancel()
            return "Cancelled the request. The review is as it was."
        provider, answer = self._consent.in_app()
        if provider == "none":
            raise MemcuratorError("No model is set up: set GEMINI_API_KEY, or see docs/models.md.")
        await self._start(provider, ask=answer != "given" or self.opened.is_backlog)
        return None

    def cancel(self) -> None:
        if self._worker:
            self._worker.cancel()

    async def _start(self, provider: Provider, *, ask: bool) -> None:
        def prepare(progress: Progress) -> tuple[list["Assistant"], int]:
            assistants = self.opened.assistants(provider, progress)
            return assistants, sum(assistant.requests for assistant in assistants)

        if ask:
            await wait_for(
                self._screen,
                "Preparing a request",
                prepare,
                lambda ready: self._ask(provider, *ready),
            )
        else:
            self._run(provider)

    async def _ask(self, provider: Provider, assistants: list["Assistant"], requests: int) -> None:
        from memcurator.tui.dialogs.simple import Question

        project, once = self.opened.inbox.project, self.opened.is_backlog

        def answer(given: bool) -> str | None:
            if not once:
                self._consent.remember(given=given)
            if given:
                self._run(provider)
                return None
            return f"Nothing was sent. {self._screen.key_for('model')} asks again."

        question = Question(
            f"Draft with {assistants[0].name}?",
            _terms(assistants, requests, "" if once else project.name),
            yes=lambda: answer(True),
            no=lambda: answer(False),
            sent=lambda: "\n\n".join(assistant.preview() for assistant in assistants),
        )
        await self._screen.app.push_screen(question)

    def _run(self, provider: Provider) -> None:
        self.failure = ""
        self._worker = self._screen.run_worker(self._draft(provider), group="model")

    def _go_on(self, done: int, total: int) -> None:
        if self._worker and self._worker.is_cancelled:
            raise Cancelled

    async def _draft(self, provider: Provider) -> None:
        screen, fresh, tokens = self._screen, 0, 0
        cancels = f"({screen.key_for('model')} cancels)"
        try:
            screen.busy(f"Asking the model... {cancels}", "model")
            for assistant in await in_thread(lambda: self.opened.assistants(provider, self._go_on)):
                draft = await assistant.run(lambda step: screen.busy(f"{step} {cancels}", "model"))
                if not (draft.model or self.opened.is_backlog):
                    raise MemcuratorError(" ".join(draft.warnings))
                fresh += self.opened.receive(draft, self._in_hand())
                tokens += draft.tokens
            used = count(tokens, "token") if tokens else "no tokens counted"
            screen.say(f"{assistant.name} answered: {count(fresh, 'new candidate')}, {used}.")
        except MemcuratorError as error:
            self.failure = str(error)
            screen.say(
                f"The model failed ({screen.key_for('problems')} for more): {error}", WARNING
            )
        finally:
            screen.busy("", "model")
        screen.redraw()


def _terms(assistants: list["Assistant"], requests: int, project: str) -> list[Block]:
    first = assistants[0]
    what = "this session" if len(assistants) == 1 else count(len(assistants), "session")
    remembered = f"Your answer is remembered for {project}. " if project else ""
    return [
        Block(f"A redacted digest of {what} goes to {first.destination}, with related entries."),
        Block((f"That takes {count(requests, 'request')}.", "bold")),
        Block(),
        remark(first.notice, WARNING),
        Block(),
        remark(f"{remembered}The review works without a model too."),
    ]
