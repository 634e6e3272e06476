"""The offer to set up the agents on this machine, and to import the rules that a project has."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from memcurator.agents.status import found_agents, plan_setup
from memcurator.answers import answering, load_answers
from memcurator.curator import Curator
from memcurator.errors import MemcuratorError
from memcurator.model.progress import Progress
from memcurator.review.open_review import OpenReview
from memcurator.sharing.importing import import_draft, importable
from memcurator.text import count
from memcurator.tui.dialogs.base import wait_for
from memcurator.tui.dialogs.simple import Picker, Question
from memcurator.tui.keyed import Keyed, Outcome
from memcurator.tui.shell import shell_of
from memcurator.tui.text import BAD, GOOD, MUTED, Block, remark

Step = Callable[[], Outcome]


async def offer_once(screen: Keyed, curator: Curator) -> None:
    if not load_answers(curator.home).offered_setup and _steps(screen, curator):
        with answering(curator.home) as answers:
            answers.offered_setup = True
        await offer(screen, curator)


async def offer(screen: Keyed, curator: Curator) -> None:
    if not (steps := _steps(screen, curator)):
        raise MemcuratorError("No agent or rule file was found. See `memcurator setup --help`.")
    steps[f"Not now; {screen.key_for('set_up')} in the Inbox offers this again"] = lambda: None
    title = "Let the next session start with what you approved"
    await screen.app.push_screen(Picker(title, steps, lambda step: step()))


def _steps(screen: Keyed, curator: Curator) -> dict[str, Step]:
    steps: dict[str, Step] = {
        f"Set up {agent} (shows the change first)": partial(_set_up, screen, curator, agent)
        for agent in found_agents()
    }
    if paths := importable(curator.places()):
        label = f"Review the rules in {count(len(paths), 'existing file')}, such as {paths[0].name}"
        steps[label] = partial(_import, screen, curator, paths)
    return steps


async def _set_up(screen: Keyed, curator: Curator, agent: str) -> None:
    setup = plan_setup(curator.home, agent)
    if not setup.diff:
        raise MemcuratorError(f"{agent} is set up already.")

    def apply() -> str:
        setup.apply()
        return f"{agent} is set up. `memcurator setup {agent} --remove` takes it out again."

    styles = {"+": GOOD, "-": BAD}
    diff = [remark(text, styles.get(text[:1], MUTED)) for text in setup.diff.splitlines()]
    notes = [Block(note) for note in setup.notes]
    await screen.app.push_screen(Question(f"Set up {agent}?", [*notes, Block(), *diff], apply))


async def _import(screen: Keyed, curator: Curator, paths: list[Path]) -> None:
    def read(_: Progress) -> OpenReview:
        return curator.reviews().open_draft(import_draft(curator.places(), paths))

    await wait_for(screen, "Reading the rules", read, shell_of(screen).review)
