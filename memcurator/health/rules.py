"""A project's entries and rule-file lines side by side, and when each was written."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import timedelta
from functools import cache, cached_property

from memcurator import clock
from memcurator.health.audit.survey import Survey
from memcurator.health.codebase.citations import citations
from memcurator.health.codebase.history import History, Moment
from memcurator.model.ids import completed
from memcurator.model.memory import Entry, Memory
from memcurator.model.progress import Progress
from memcurator.model.rule import Rule
from memcurator.rulefiles.lines import RuleLine, lines_of
from memcurator.rulefiles.personal import Personal
from memcurator.rulefiles.tree import RuleFile
from memcurator.store import Store

Warn = Callable[[str], None]


class Rules:
    """The lines are those of the files that reach an agent."""

    def __init__(
        self, store: Store, memory: Memory, survey: Survey, progress: Progress | None, warn: Warn
    ) -> None:
        self.memory, self.survey, self.progress, self.warn = memory, survey, progress, warn
        self.history = History(survey.root, store.home.cache, progress)
        self.personal = Personal(survey.root, store.folder)
        self.entries = list(map(Rule.of, memory.live))
        self._blame = cache(self.history.blame)

    @cached_property
    def lines(self) -> dict[Rule, RuleLine]:
        found = []
        for file in self.survey.rule_files():
            exported = [node for node in file.nodes if node.is_exported]
            found += [*self.survey.files.lines_in(file), *lines_of(file, exported)]
        return {line.rule: line for line in found}

    @cached_property
    def positions(self) -> dict[str, int]:
        """Entries in the order of their writing, then lines in the order that agents read them."""
        return {rule.place: at for at, rule in enumerate([*self.entries, *self.lines])}

    def original(self, rule: Rule) -> Rule | None:
        """The line that an entry was imported from, while both still say what they did then."""
        if not (rule.entry and rule.entry.imported_from):
            return None
        lines = filter(None, map(self.survey.files.line_of, rule.entry.sources))
        same = (line.rule for line in lines if line.text == rule.text)
        return next((each for each in same if each in self.lines), None)

    def at(self, place: str) -> Rule:
        """By an entry's id or its beginning, or by FILE:LINE."""
        if ":" not in place:
            ids = [rule.place for rule in self.entries]
            return self.entries[ids.index(completed(place, ids, "entry"))]
        line = self.survey.files.at(place)
        self.lines.setdefault(line.rule, line)
        return line.rule

    def says_something(self, rule: Rule) -> bool:
        """A listing or a command is no rule to import, but agents believe it all the same."""
        line = self.lines[rule]
        words = " ".join(
            node.text for node in line.nodes if not line.cites_code or node.kind != "code"
        )
        return bool(citations(words)) or not line.left_out_as

    def entries_about_code(self) -> Iterator[Rule]:
        """One project's code says nothing about a rule for all projects."""
        return (rule for rule in self.entries if not rule.is_global)

    def lines_about_code(self) -> Iterator[Rule]:
        for rule, line in self.lines.items():
            if not (line.node.is_exported or self.survey.is_personal(line.file.path)):
                yield rule

    def about_code(self) -> list[Rule]:
        return [*self.entries_about_code(), *self.lines_about_code()]

    def written(self, rule: Rule) -> Moment:
        """When it was last said. A line is dated by blame, and its imported copy with it."""
        line = self.lines.get(self.original(rule) or rule)
        if line is None:
            return self._stored(rule.entry) if rule.entry else Moment(0)
        blamed = self._blame(str(line.file.path))
        own = (each for node in line.nodes for each in blamed[node.span.start : node.span.stop])
        return max(own, default=max(blamed, default=Moment(0)))

    def _stored(self, entry: Entry) -> Moment:
        """A lesson by the end of its session, any other by its commit, or the end of its day."""
        source = entry.sources[-1]
        with suppress(KeyError, ValueError):
            return Moment(
                clock.local(self.memory.sessions[source.session].session.updated).timestamp()
            )
        with suppress(ValueError, OverflowError, OSError):
            return Moment(
                (clock.local(source.added) + timedelta(days=1)).timestamp(), source.commit
            )
        return Moment(0, source.commit)


def row_of(file: RuleFile, line: int) -> Rule:
    """One line as it is written, but redacted, where a finding is about no whole rule."""
    text = "".join(file.redacted[line - 1 : line]).strip()
    return Rule(f"{file.name}:{line}", text, file=file.name, line=line)
