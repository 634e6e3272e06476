"""The offer to set up the agents on this machine, and to look at the rules that a project has."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from memcurator.agents.setup import Setup, found_agents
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
    """Importing is not advised here: agents load their rule files, and would be told twice."""
    if load_answers(curator.home).offered_setup:
        return
    if steps := _steps(screen, curator, importable(curator.places())):
        with answering(curator.home) as answers:
            answers.offered_setup = True
        await _pick(screen, steps)


async def offer(screen: Keyed, curator: Curator, review_team: Step | None) -> None:
    paths = importable(curator.places())
    steps = {"Review your team's exported memory": review_team} if review_team else {}
    steps |= _steps(screen, curator, paths)
    if not steps:
        raise MemcuratorError("No agent or rule file was found. See `memcurator setup --help`.")
    if paths:
        label = f"Import the rules of {count(len(paths), 'file')}, such as {paths[0].name}"
        steps[label] = partial(_import, screen, curator, paths)
    await _pick(screen, steps)


async def _import(screen: Keyed, curator: Curator, paths: Sequence[Path]) -> None:
    def read(_: Progress) -> OpenReview:
        return curator.reviews().open_draft(import_draft(curator.places(), paths))

    await wait_for(screen, "Reading the files", read, shell_of(screen).review)


async def _pick(screen: Keyed, steps: dict[str, Step]) -> None:
    steps[f"Not now; {screen.key_for('set_up')} in the Inbox offers this again"] = lambda: None
    title = "Let the next session start with what you approved"
    await screen.app.push_screen(Picker(title, steps, lambda step: step()))


def _steps(screen: Keyed, curator: Curator, rule_files: list[Path]) -> dict[str, Step]:
    steps: dict[str, Step] = {
        f"Set up {agent} (shows the change first)": partial(_set_up, screen, curator, agent)
        for agent in found_agents()
    }
    shell = shell_of(screen)
    if rule_files and curator is shell.curator:  # the Audit is of the app's own project
        label = f"Audit what agents already load here, such as {rule_files[0].name}"
        steps[label] = partial(shell.go, "audit")
    return steps


async def _set_up(screen: Keyed, curator: Curator, agent: str) -> None:
    setup = Setup(curator.home, agent)
    if not setup.diff:
        raise MemcuratorError(f"{agent} is set up already.")

    def apply() -> str:
        setup.apply()
        return f"{agent} is set up. `memcurator setup {agent} --remove` takes it out again."

    styles = {"+": GOOD, "-": BAD}
    diff = [remark(text, styles.get(text[:1], MUTED)) for text in setup.diff.splitlines()]
    notes = [Block(note) for note in setup.notes]
    await screen.app.push_screen(Question(f"Set up {agent}?", [*notes, Block(), *diff], apply))
