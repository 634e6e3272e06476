"""Tidying, as a task of the model job: one group of related entries in each request."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial

from memcurator.health.rules import Rules
from memcurator.health.tidy import prompt
from memcurator.health.tidy.groups import groups, likest_lines
from memcurator.health.tidy.proposals import ORIGIN, proposals
from memcurator.llm.task import OneQuestion, Question, Task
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

    def units(self, room: int, progress: Progress) -> Iterator[OneQuestion[list[Proposal]]]:
        rules = self.rules
        shared = rules.personal.without(rules.survey.files.rules(rules.memory))
        entries = [rule for rule in shared if rule.entry]
        lines = [rule for rule in shared if rule in rules.lines]
        for group in groups(entries, room * 2 // 3 if lines else room):
            shown = group + likest_lines(group, lines, room // 3)
            question = Question(prompt.request_for(shown, entries, rules.memory, room), prompt.read)
            name = f"{count(len(group), 'entry')} from {group[0].place} on"
            yield OneQuestion(name, len(group), question, partial(self._keep, shown))

    def _keep(self, shown: list[Rule], suggested: list[prompt.Suggestion | None]) -> list[Proposal]:
        """In place of what an earlier run proposed for these entries, unless that is decided."""
        new = list(proposals(list(filter(None, suggested)), shown, self.rules))
        self.ignored += len(suggested) - len(new)
        queue, places = self.queue, {rule.place for rule in shown}
        earlier = {each.id for each in queue.kept(ORIGIN) if places.issuperset(each.revisions)}
        queue.withdraw(earlier - queue.touched.keys())
        queue.keep(new)
        return new
