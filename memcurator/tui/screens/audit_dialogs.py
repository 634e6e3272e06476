"""The Audit screen's questions: a new wording, where a rule goes, and whether to write."""

from collections.abc import Callable
from functools import partial

from memcurator.health.audit.staging import Staging, Step
from memcurator.health.audit.survey import Agent
from memcurator.rulefiles import editing, targets
from memcurator.rulefiles.targets import Target
from memcurator.rulefiles.tree import Node
from memcurator.tui import keys
from memcurator.tui.dialogs.form import Field, Form
from memcurator.tui.dialogs.simple import Pager, Picker
from memcurator.tui.keyed import Keyed, Outcome
from memcurator.tui.text import Block, remark

Stage = Callable[[Callable[[], str]], str]


class FilePreview(Pager):
    """The only way to a change in the user's files."""

    KEYS = tuple(key for key in keys.PREVIEW if key.action != "drop") + keys.MOVING

    def __init__(self, title: str, blocks: list[Block], write: Callable[[], Outcome]) -> None:
        super().__init__(title, blocks)
        self._write = write
        self.add_class("-full")

    async def do_open(self) -> None:
        await self.close(self._write)

    async def do_no(self) -> None:
        await self.close()


def rewording(rule: Node, step: Step | None, reword: Callable[[str], str]) -> Form:
    """The text is the user's file's, so it is shown and written as it is, not redacted."""
    text = step.wording if step and step.wording else editing.editable(rule)
    as_written = editing.keeps_its_lines(rule)
    field = Field("Text", text, lines=10 if as_written else 6, paragraphs=as_written)

    async def tell(message: str) -> str:
        return message  # given a plain string, the form would add that it redacted the text

    return Form(f"Reword {rule.place}", [field], lambda typed: tell(reword(typed)))


async def move(
    screen: Keyed, staging: Staging, agent: Agent, stage: Stage, rules: list[Node]
) -> None:
    survey = staging.survey

    def to_file(target: Target) -> str:
        return stage(lambda: staging.move(rules, target))

    async def to_new_file() -> None:
        await screen.app.push_screen(_new_file(staging, agent, to_file))

    choices: dict[str, Callable[[], Outcome]] = {
        f"A new rule file, which {agent.label} loads only for some paths": to_new_file,
        "Memory": lambda: stage(lambda: staging.remember(rules)),
    }
    for target in staging.new_targets():
        choices[f"{survey.name_of(target.path)}, staged"] = partial(to_file, target)
    for path, when in targets.existing(survey, agent).items():
        if path != rules[0].file.path:
            choices[f"{survey.name_of(path)}, {when}"] = partial(to_file, Target(path))
    await screen.app.push_screen(Picker("Move to", choices, lambda chosen: chosen()))


def _new_file(staging: Staging, agent: Agent, then: Callable[[Target], str]) -> Form:
    survey = staging.survey
    if targets.takes_globs(agent):
        fields = [
            Field("Paths, such as src/api/** or **/*.sql, with commas between"),
            Field("The file's name; empty calls it after the paths"),
        ]
        target: Callable[..., Target] = partial(targets.for_globs, survey, agent)
        when = "when it works on these paths"
    else:
        fields = [Field("Folder, such as src/api")]
        target, when = partial(targets.in_folder, survey, agent), "only for work in that folder"
    above = [remark(f"{agent.label} will load the file {when}.")]
    return Form(
        "A new rule file", fields, lambda *typed: then(target(*typed)), above=above, undoable=False
    )
