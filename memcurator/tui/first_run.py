"""The way in: one question about a model, drafting, verifying the rule files, and one queue."""

from functools import partial

from memcurator.curator import Curator
from memcurator.inbox.drafting import Drafting
from memcurator.llm.consent import HOW_TO_GET_A_MODEL
from memcurator.text import count
from memcurator.tui.dialogs.asking import run_task, starter
from memcurator.tui.dialogs.model_choice import ModelChoice
from memcurator.tui.dialogs.opening import open_best
from memcurator.tui.keyed import Keyed
from memcurator.tui.shell import shell_of


async def greet(screen: Keyed, undrafted: Curator | None) -> None:
    """`undrafted` is the project of the newest session that awaits a model, if one does."""
    provider, answer = (undrafted or screen.curator).consent().in_app()
    if answer != "unasked":
        return
    if undrafted and provider != "none":
        await choose_model(screen, undrafted, unasked=True)
    elif undrafted:
        server = f"For a local server, press {screen.key_for('model')}"
        screen.say(f"A model finds far more lessons: {HOW_TO_GET_A_MODEL}. {server}.")
    elif lines := screen.curator.personal().files.lines:
        audit = f"Audit ({screen.key_for('audit')}) shows what they cost, and what is wrong"
        screen.say(f"Your rule files hold {count(len(lines), 'rule')}. {audit}.")


async def choose_model(screen: Keyed, owner: Curator, *, unasked: bool = False) -> None:
    """A first yes drafts at once what the question has stated. A later change only holds."""
    provider, answer = owner.consent().in_app()
    drafting = partial(Drafting, owner.inbox())
    if provider != "none" and answer == "given":
        saved = f"Saved. {screen.key_for('draft')} drafts the sessions that wait."
        choice = ModelChoice(owner, drafting, lambda *_: saved, when="Later")
    else:
        verify = partial(_offer_to_verify, screen, owner)
        then = starter(screen, owner, drafting, "Draft these?", verify)
        choice = ModelChoice(owner, drafting, then)
    await screen.app.push_screen(choice.guarded(unasked=unasked))


async def _offer_to_verify(screen: Keyed, owner: Curator) -> None:
    """While the drafting runs, so that the user can answer and walk away."""

    async def open_queue() -> None:
        """Not for a user who has gone on to something else."""
        if screen.app.screen is screen:
            await open_best(screen, owner)

    shell_of(screen).model.then, personal = open_queue, owner.personal()
    if owner.checkout.git_dir and personal.without(line.rule for line in personal.files.lines):
        question = "Also check your rule files against today's code?"
        await run_task(screen, owner, owner.verifying, question)
