"""The offer to set up the agents on this machine, and to import the rules that a project has."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from memcurator.errors import MemcuratorError
from memcurator.model.progress import Progress
from memcurator.text import count
from memcurator.tui.dialogs.simple import Picker, Question
from memcurator.tui.keyed import Keyed, Outcome
from memcurator.tui.text import BAD, GOOD, MUTED, Block, remark
from memcurator.workspace import Workspace, agents, exchange
from memcurator.workspace.answers import answering, load_answers
from memcurator.workspace.sitting import Sitting

Step = Callable[[], Outcome]


async def offer_once(screen: Keyed, workspace: Workspace) -> None:
    if not load_answers(workspace.home).offered_setup and _steps(screen, workspace):
        with answering(workspace.home) as answers:
            answers.offered_setup = True
        await offer(screen, workspace)


async def offer(screen: Keyed, workspace: Workspace) -> None:
    if not (steps := _steps(screen, workspace)):
        raise MemcuratorError("No agent or rule file was found. See `memcurator setup --help`.")
    steps[f"Not now; {screen.key_for('set_up')} in the Inbox offers this again"] = lambda: None
    title = "Let the next session start with what you approved"
    await screen.app.push_screen(Picker(title, steps, lambda step: step()))


def _steps(screen: Keyed, workspace: Workspace) -> dict[str, Step]:
    steps: dict[str, Step] = {
        f"Set up {agent} (shows the change first)": partial(_set_up, screen, workspace, agent)
        for agent in agents.found_agents(workspace)
    }
    if paths := exchange.importable(workspace):
        label = f"Review the rules in {count(len(paths), 'existing file')}, such as {paths[0].name}"
        steps[label] = partial(_import, screen, workspace, paths)
    return steps


async def _set_up(screen: Keyed, workspace: Workspace, agent: str) -> None:
    setup = agents.plan_setup(workspace, agent)
    if not setup.diff:
        raise MemcuratorError(f"{agent} is set up already.")

    def apply() -> str:
        setup.apply()
        return f"{agent} is set up. `memcurator setup {agent} --remove` takes it out again."

    styles = {"+": GOOD, "-": BAD}
    diff = [remark(text, styles.get(text[:1], MUTED)) for text in setup.diff.splitlines()]
    notes = [Block(note) for note in setup.notes]
    await screen.app.push_screen(Question(f"Set up {agent}?", [*notes, Block(), *diff], apply))


async def _import(screen: Keyed, workspace: Workspace, paths: list[Path]) -> None:
    def read(_: Progress) -> Sitting:
        return Sitting(workspace, [exchange.import_draft(workspace, paths)])

    await screen.wait_for("Reading the rules", read, screen.curator.review)
