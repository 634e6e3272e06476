"""The offer to connect the agents on this machine, and to import the rules that a project has."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from memcurator.agents.setup import Setup, found_agents
from memcurator.answers import answering, load_answers
from memcurator.curator import Curator
from memcurator.errors import MemcuratorError
from memcurator.known_agents import AGENTS
from memcurator.model.progress import Progress
from memcurator.review.review import Pile
from memcurator.sharing.importing import importable, read_import
from memcurator.text import count
from memcurator.tui.dialogs.base import wait_for
from memcurator.tui.dialogs.opening import open_pile
from memcurator.tui.dialogs.simple import Question, offer
from memcurator.tui.keyed import Keyed, Outcome
from memcurator.tui.text import BAD, GOOD, MUTED, Block, remark

Steps = dict[str, Callable[[], Outcome]]


async def offer_once(screen: Keyed, curator: Curator) -> None:
    """Importing is not advised here: agents load their rule files, and would be told twice."""
    if not load_answers(curator.home).offered_setup and (steps := _agents(screen, curator)):
        with answering(curator.home) as answers:
            answers.offered_setup = True
        await _pick(screen, steps)


async def offer_all(screen: Keyed, curator: Curator) -> None:
    steps = _agents(screen, curator)
    if paths := importable(curator.places()):
        label = f"Import the rules of {count(len(paths), 'file')}, such as {paths[0].name}"
        steps[label] = partial(_import, screen, curator, paths)
    if not steps:
        raise MemcuratorError("No agent or rule file was found. See `memcurator setup --help`.")
    await _pick(screen, steps)


async def _import(screen: Keyed, curator: Curator, paths: Sequence[Path]) -> None:
    def read(_: Progress) -> Pile:
        return curator.import_pile(read_import(curator.places(), paths).proposals)

    await wait_for(screen, "Reading the files", read, partial(open_pile, screen, curator))


async def _pick(screen: Keyed, steps: Steps) -> None:
    steps[f"Not now; {screen.key_for('set_up')} in the Inbox offers this again"] = lambda: None
    above = [Block("An agent gets what you approve, and its triggers, once it is connected.")]
    await offer(screen, "Connect your agent", steps, above)


def _agents(screen: Keyed, curator: Curator) -> Steps:
    return {
        f"Set up {AGENTS[name].label} (shows the change first)": partial(
            _set_up, screen, curator, name
        )
        for name in found_agents()
    }


async def _set_up(screen: Keyed, curator: Curator, agent: str) -> None:
    setup, label = Setup(curator.home, agent), AGENTS[agent].label
    if not setup.diff:
        raise MemcuratorError(f"{label} is set up already.")

    def apply() -> str:
        setup.apply()
        return f"{label} is set up. `memcurator setup {agent} --remove` takes it out again."

    styles = {"+": GOOD, "-": BAD}
    diff = [remark(text, styles.get(text[:1], MUTED)) for text in setup.diff.splitlines()]
    notes = [Block(note) for note in setup.notes]
    question = Question(f"Set up {label}?", [*notes, Block(), *diff], apply)
    await screen.app.push_screen(question.guarded())
