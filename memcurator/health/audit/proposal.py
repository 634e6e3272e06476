"""What the staged steps would do to the files and to memory, and who would notice."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from memcurator import git
from memcurator.errors import MemcuratorError
from memcurator.health.audit import editing, entries
from memcurator.health.audit.staging import Staging
from memcurator.health.audit.survey import Agent, Survey
from memcurator.model.changes import Change
from memcurator.model.history import FileDelta
from memcurator.store import Store, Written
from memcurator.store.plan import Plan, plan
from memcurator.store.rewrites import delta_of
from memcurator.text import count
from memcurator.text_file import Rewrite

MEMORY = "memory"


class Proposal:
    """Made from the files as the survey read them. If they change after that, `write` refuses."""

    def __init__(self, staging: Staging, store: Store) -> None:
        self._staging, self._store, self._survey = staging, store, staging.survey
        self.steps = staging.steps

    @cached_property
    def rewrites(self) -> list[Rewrite]:
        steps, survey = self.steps, self._survey
        removed = {rule for rule, step in steps.items() if step.fate != "stays"}
        wordings = {rule: step.wording for rule, step in steps.items() if step.wording}
        after = {
            file: file.content.holding(editing.edited(file, removed, wordings))
            for file in dict.fromkeys(rule.file for rule in steps)
        }
        moves = {rule: step for rule, step in steps.items() if step.fate == "moved"}
        for name, opening in {step.target: step.opening for step in moves.values()}.items():
            file = survey.file(survey.path_of(name))
            content = after.get(file, file.content)
            moved = [rule for rule, step in moves.items() if step.target == name]
            after[file] = content.holding(editing.appended(content, opening, moved, wordings))
        return [Rewrite(file.name, file.content, content) for file, content in after.items()]

    @property
    def is_outdated(self) -> bool:
        return not all(rewrite.is_current for rewrite in self.rewrites)

    @cached_property
    def after(self) -> Survey:
        """What the agents would load then."""
        texts = {each.after.path: each.after.text for each in self.rewrites}
        return self._survey.with_pending(texts) if texts else self._survey

    def tokens_after(self, agent: Agent) -> int:
        return next(each.tokens for each in self.after.everyone if each.name == agent.name)

    def savings(self) -> list[tuple[Agent, int]]:
        """Each agent whose session start would change, with its cost then."""
        costs = ((agent, self.tokens_after(agent)) for agent in self._survey.agents)
        return [(agent, tokens) for agent, tokens in costs if tokens != agent.tokens]

    def regained(self) -> Iterator[tuple[Agent, int, int]]:
        """Each agent that would lose another number of lines to a cut: now, and then."""
        for agent in self._survey.agents:
            after = next(each for each in self.after.everyone if each.name == agent.name)
            if agent.lines_lost != after.lines_lost:
                yield agent, agent.lines_lost, after.lines_lost

    @cached_property
    def changes(self) -> list[Change]:
        return entries.changes(self._survey, self._store.read(), self.steps, self.rewrites)

    @cached_property
    def deltas(self) -> list[FileDelta]:
        return [delta_of(rewrite, self._store.read()) for rewrite in self.rewrites]

    def plan(self) -> Plan:
        return plan(self._store.read(), self.changes, "app")

    def write(self) -> Written:
        written = self._store.apply(self.changes, "app", self.rewrites)
        self._staging.clear()
        return written

    def cautions(self) -> list[str]:
        ways = Counter(
            (rule.file.name, MEMORY if step.fate == "remembered" else step.target)
            for rule, step in self.steps.items()
            if step.fate not in ("stays", "deleted") and rule.kind not in ("heading", "table")
        )
        losses = (each for way, number in ways.items() for each in self._losses(*way, number))
        return list(dict.fromkeys([*losses, *self._beyond_undo()]))

    def _losses(self, source: str, target: str, number: int) -> Iterator[str]:
        survey, rules = self._survey, count(number, "rule")
        old, new = survey.path_of(source), None if target == MEMORY else survey.path_of(target)
        was_shared, is_shared = self._is_shared(old), new is not None and self._is_shared(new)
        if was_shared and not is_shared:
            yours = f"{target} is yours alone" if new else "memory is yours until you export it"
            yield f"Teammates lose {rules}: {source} is shared, and {yours}."
        elif is_shared and not was_shared:
            yield f"Teammates will see {rules}: {source} is yours alone, and {target} is shared."
        stays_wide = survey.is_personal(new) if new else survey.is_users_own(old)
        if survey.is_personal(old) and not stays_wide:
            yield f"Your other projects lose {rules}: {target} is only for this one."
        readers = [agent for agent in survey.agents if survey.reaches(agent, old)]
        for agent in readers:
            if new is None and not self._has_hook(agent):
                yield f"{agent.label} loses {rules}: no hook gives it memory (`memcurator setup`)."
            elif new and not self.after.reaches(agent, new):
                yield f"{agent.label} loses {rules}: it does not load {target} here."
        if new is None and any(map(self._has_hook, readers)):
            yield "Hooks give memory to agents within its own limit; that is not counted here."

    def _is_shared(self, path: Path) -> bool:
        root = self._survey.root
        if root not in path.parents or path.name == "CLAUDE.local.md":
            return False
        return not git.output(root, "check-ignore", "--", str(path))

    def _has_hook(self, agent: Agent) -> bool:
        from memcurator.agents.setup import AGENTS
        from memcurator.agents.setup.plan import is_installed

        with suppress(MemcuratorError, KeyError):  # `doctor` reports settings that cannot be read
            return is_installed(AGENTS[agent.name].files(self._store.home.root, mcp=False)[0])
        return False

    def _beyond_undo(self) -> Iterator[str]:
        """Nothing private may be logged, so an undo cannot bring it back."""
        if places := [each.name for each in self.deltas if not all(h.exact for h in each.hunks)]:
            yield (
                f"Undo cannot bring back the secret or personal data in {', '.join(places)}, as "
                "memcurator keeps no copy: the rule would return with a mark, as it is shown here. "
                "If a secret was committed or sent to a model, change the secret."
            )
