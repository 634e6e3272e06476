"""What some changes to rule files would save the agents, and who would lose a rule by them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from memcurator.health.audit.survey import Survey
from memcurator.known_agents import AGENTS
from memcurator.model.changes import Add, Change, DeleteLine, Edit, MoveLine
from memcurator.model.memory import MOVED_FROM, Memory
from memcurator.rulefiles.personal import Personal
from memcurator.text import count
from memcurator.text_file import Rewrite

MEMORY = "memory"


class Effects:
    """`rewrites` and `memory` are what the changes make of the files and of the store."""

    def __init__(
        self,
        survey: Survey,
        changes: Sequence[Change],
        rewrites: Sequence[Rewrite],
        personal: Personal,
        memory: Memory | None = None,
    ) -> None:
        self._survey, self._changes, self.rewrites = survey, changes, rewrites
        self._personal, self._memory = personal, memory

    @cached_property
    def after(self) -> Survey:
        """What the agents would load then."""
        texts = {each.after.path: each.after.text for each in self.rewrites}
        return self._survey.with_pending(texts, self._memory)

    def savings(self) -> Iterator[str]:
        """For each agent whose session start would change."""
        for agent in self._survey.agents:
            after = next(each for each in self.after.everyone if each.name == agent.name)
            if saved := agent.tokens - after.tokens:
                does = f"{'saves' if saved > 0 else 'pays'} {count(abs(saved), 'token')}"
                yield f"{agent.label} {does} at every start: {agent.tokens:,} -> {after.tokens:,}."
            if agent.lines_lost != after.lines_lost:
                lost = count(after.lines_lost, "line")
                yield f"{agent.label} loses {lost} to its limit, not {agent.lines_lost:,}."

    def cautions(self) -> list[str]:
        ways = Counter(self._ways())
        return list(dict.fromkeys(it for way in ways for it in self._losses(*way, ways[way])))

    def _ways(self) -> Iterator[tuple[str, str]]:
        """From where to where, for each rule that lives on elsewhere."""
        survey = self._survey
        files = {
            MOVED_FROM + survey.files.citation(it.before.path): it.name for it in self.rewrites
        }
        for change in self._changes:
            if isinstance(change, Add | Edit):
                yield from ((files[it.ref], MEMORY) for it in change.sources if it.ref in files)
            elif isinstance(change, MoveLine | DeleteLine) and change.target:
                node = survey.file(survey.path_of(change.file)).by_key.get(change.key)
                if node and node.kind in ("text", "item", "step", "row", "code"):
                    yield change.file, change.target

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
            if new is None and not AGENTS[agent.name].has_hook("session-start"):
                yield f"{agent.label} loses {rules}: no hook gives it memory (`memcurator setup`)."
            elif new and not self.after.reaches(agent, new):
                yield f"{agent.label} loses {rules}: it does not load {target} here."

    def _is_shared(self, path: Path) -> bool:
        return self._survey.root in path.parents and not self._personal.is_private(path)
