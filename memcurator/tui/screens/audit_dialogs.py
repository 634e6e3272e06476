"""The Audit screen's questions: a new wording, and where a rule goes."""

from collections.abc import Callable, Sequence
from functools import partial

from memcurator.health.audit.survey import Agent, Survey
from memcurator.model.changes import Change, MoveLine
from memcurator.review.lines import Fate
from memcurator.rulefiles import editing, edits, targets
from memcurator.rulefiles.targets import Target
from memcurator.rulefiles.tree import Node
from memcurator.tui.dialogs.form import Field, Form
from memcurator.tui.dialogs.simple import offer
from memcurator.tui.keyed import Keyed, Outcome
from memcurator.tui.text import remark


def rewording(node: Node, fate: Fate | None, reword: Callable[[str], str]) -> Form:
    """The text is the user's file's, so it is shown and written as it is, not redacted."""
    text = editing.unredacted(node, fate.words) if fate and fate.words else editing.editable(node)
    as_written = editing.keeps_its_lines(node)
    field = Field("Text", text, lines=10 if as_written else 6, paragraphs=as_written)

    async def tell(message: str) -> str:
        return message  # given a plain string, the form would add that it redacted the text

    return Form(f"Reword {node.place}", [field], lambda typed: tell(reword(typed)))


async def move(
    screen: Keyed,
    survey: Survey,
    agent: Agent,
    nodes: Sequence[Node],
    stage: Callable[[Sequence[Change]], str],
) -> None:
    staged = screen.curator.staged

    def to_file(target: Target) -> str:
        return stage(edits.moving(nodes, target, survey.files))

    async def to_new_file() -> None:
        await screen.app.push_screen(_new_file(survey, agent, to_file))

    choices: dict[str, Callable[[], Outcome]] = {
        f"A new rule file, which {agent.label} loads only for some paths": to_new_file,
        "Memory": lambda: stage(edits.remembering(nodes, survey.files, staged.stored)),
    }
    for change in (change for each in staged.decided for change in each.chosen):
        if isinstance(change, MoveLine) and not (path := survey.path_of(change.target)).exists():
            choices[f"{change.target}, still to be made"] = partial(
                to_file, Target(path, change.opening)
            )
    for path, when in targets.existing(survey.root, agent.files).items():
        if path != nodes[0].file.path:
            choices[f"{survey.name_of(path)}, {when}"] = partial(to_file, Target(path))
    await offer(screen, "Move to", choices)


def _new_file(survey: Survey, agent: Agent, then: Callable[[Target], str]) -> Form:
    if targets.takes_globs(agent.name):
        fields = [
            Field("Paths, such as src/api/** or **/*.sql, with commas between"),
            Field("The file's name; empty calls it after the paths"),
        ]
        target: Callable[..., Target] = partial(targets.for_globs, survey.root, agent.name)
        when = "when it works on these paths"
    else:
        fields = [Field("Folder, such as src/api")]
        target = partial(targets.in_folder, survey.root, agent.name)
        when = "only for work in that folder"
    above = [remark(f"{agent.label} will load the file {when}.")]
    return Form(
        "A new rule file", fields, lambda *typed: then(target(*typed)), above=above, undoable=False
    )
