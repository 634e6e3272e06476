"""Tidying, as a task of the model job: one group of related entries in each request."""

import asyncio
from collections.abc import Callable, Iterator
from functools import cached_property

from memcurator.health.rules import Rules
from memcurator.health.tidy import prompt
from memcurator.health.tidy.groups import groups, with_lines
from memcurator.health.tidy.proposals import ORIGIN, proposals
from memcurator.llm.task import Ask, Question, Task, Unit
from memcurator.model.progress import Progress
from memcurator.model.proposal import Proposal
from memcurator.model.rule import Rule
from memcurator.review.queue import Queue
from memcurator.text import count


class Tidying(Task[list[Proposal]]):
    doing, noun = "Tidying", "entry"
    sends = "Your entries and their topics, and the related lines of shared rule files."

    def __init__(self, queue: Queue, rules: Callable[[], Rules]) -> None:
        self.queue, self._read_rules = queue, rules
        self.ignored = 0  # suggestions that tidying may not make

    @cached_property
    def rules(self) -> Rules:
        return self._read_rules()

    def units(self, room: int, progress: Progress) -> Iterator["_Group"]:
        rules = self.rules
        shared = rules.personal.without(rules.survey.files.rules(rules.memory))
        entries = [rule for rule in shared if rule.entry]
        lines = [rule for rule in shared if rule in rules.lines]
        for group in with_lines(
            groups(entries, room * 2 // 3 if lines else room), lines, room // 3
        ):
            request = prompt.request_for(group, entries, rules.memory, room)
            yield _Group(self, group, Question(request, prompt.suggestions))


class _Group(Unit[list[Proposal]]):
    def __init__(self, task: Tidying, shown: list[Rule], question: prompt.Asked) -> None:
        self._task, self._shown, self.questions = task, shown, [question]
        self.size = sum(bool(rule.entry) for rule in shown)
        self.name = f"{count(self.size, 'entry')} from {shown[0].place} on"

    async def run(self, ask: Ask) -> list[Proposal]:
        return await asyncio.to_thread(self._keep, await ask(self.questions[0]))

    def _keep(self, suggested: list[prompt.Suggestion | None]) -> list[Proposal]:
        """In place of what an earlier run proposed for these entries, unless that is decided."""
        task, queue = self._task, self._task.queue
        new = list(proposals(list(filter(None, suggested)), self._shown, task.rules))
        task.ignored += len(suggested) - len(new)
        places = {rule.place for rule in self._shown}
        earlier = {each.id for each in queue.kept(ORIGIN) if places.issuperset(each.revisions)}
        queue.withdraw(earlier - queue.touched.keys())
        queue.keep(new)
        return new
