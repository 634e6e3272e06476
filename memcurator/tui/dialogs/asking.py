"""The one way to set a model to work: consent and the cost first, and then the job."""

from collections.abc import Callable
from typing import Any

from memcurator.config import Provider
from memcurator.curator import Curator
from memcurator.errors import MemcuratorError
from memcurator.llm.consent import HOW_TO_GET_A_MODEL
from memcurator.llm.job import Job
from memcurator.tui.dialogs.base import wait_for
from memcurator.tui.dialogs.model_choice import MakeTask, ModelChoice, Then, job_terms
from memcurator.tui.dialogs.simple import Question
from memcurator.tui.keyed import Keyed, Outcome
from memcurator.tui.shell import shell_of
from memcurator.tui.text import WARNING, Block, remark

Step = Callable[[], Outcome]


async def with_model(screen: Keyed, owner: Curator, task: MakeTask, then: Then) -> None:
    """Run `then` with the model that the user has agreed to, asking first if there is none."""
    provider, answer = owner.consent().in_app()
    if provider != "none" and answer == "given":
        await screen.attempt(lambda: then(provider, None))
        return
    choice = ModelChoice(owner, task, then)
    if not owner.consent().offered():
        raise MemcuratorError(
            f"No model was found: {HOW_TO_GET_A_MODEL}. "
            f"For a local server, press {screen.key_for('model')} in the Inbox."
        )
    await screen.app.push_screen(choice.guarded())


async def run_task(
    screen: Keyed, owner: Curator, task: MakeTask, question: str = "", started: Step = lambda: None
) -> None:
    """With a `question`, the cost is stated first. `started` follows once the job is under way."""
    await with_model(screen, owner, task, starter(screen, owner, task, question, started))


def starter(screen: Keyed, owner: Curator, task: MakeTask, question: str, started: Step) -> Then:
    """A job whose cost was on screen as its model was chosen needs no second question."""

    def start(provider: Provider, shown: Job[Any] | None) -> Outcome:
        if shown:
            return _confirm(screen, owner, question, shown, started, is_agreed=True)
        return wait_for(
            screen,
            "Counting",
            lambda progress: owner.job(task(), provider, progress),
            lambda job: _confirm(screen, owner, question, job, started, is_agreed=not question),
        )

    return start


async def _confirm(
    screen: Keyed, owner: Curator, question: str, job: Job[Any], started: Step, *, is_agreed: bool
) -> None:
    consent, destination = owner.consent(), job.client.destination
    is_new = job.task.sends_code and not consent.allows_code(destination)

    def start() -> Outcome:
        if is_new:
            consent.allow_code(destination)
        shell_of(screen).model.start(job)
        return started()

    if not (job.units or job.failures):
        screen.say(f"No {job.task.noun} needs the model now.")
    elif is_new or (job.requests and not is_agreed):
        anew = "This sends source code. Your earlier yes did not cover that."
        blocks = [remark(anew, f"bold {WARNING}"), Block()] if is_new else []
        asking = Question(question, [*blocks, *job_terms(job)], start, sent=job.preview)
        await screen.app.push_screen(asking.guarded(unasked=is_new))
    else:
        await screen.attempt(start)
