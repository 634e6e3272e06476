"""What memory must do along with the files: follow imported rules, and take in moved ones."""

import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, takewhile
from pathlib import Path

from rapidfuzz import fuzz, utils

from memcurator.errors import MemcuratorError
from memcurator.extraction.topics import category_for, coin_topic
from memcurator.health.audit import editing
from memcurator.health.audit.limits import leads_in
from memcurator.health.audit.rules import Rule, RuleFile
from memcurator.health.audit.staging import Step
from memcurator.health.audit.survey import Survey
from memcurator.model.changes import Add, Change, Edit, Prune
from memcurator.model.memory import Entry, Memory, Source
from memcurator.model.topics import GLOBAL
from memcurator.sharing.imports.document import Document, Imported, citation
from memcurator.store.rewrites import without_secrets
from memcurator.text_file import Rewrite

SAME_RULE = 85  # of 100, by the words that two texts share


def changes(
    survey: Survey, memory: Memory, steps: Mapping[Rule, Step], rewrites: Sequence[Rewrite]
) -> list[Change]:
    follower = _Follower(survey, steps, rewrites)
    followed = [change for entry in memory.live for change in follower.changes_to(entry)]
    moved = (rule for rule, step in steps.items() if step.fate == "remembered")
    new = [rule for rule in moved if _is_worth_an_entry(rule) and rule not in follower.in_memory]
    return [*followed, *(_added(survey, rule, steps[rule].wording) for rule in new)]


def _is_worth_an_entry(rule: Rule) -> bool:
    """The others are carried into the entries of the rules under them."""
    return rule.kind not in ("heading", "table", "comment") and not leads_in(rule)


def _added(survey: Survey, rule: Rule, wording: str) -> Add:
    text = editing.as_one_line(rule, wording)
    category = category_for(text)
    topic = coin_topic(text, category)
    is_global = survey.is_users_own(rule.file.path)
    return Add(text, category, GLOBAL + topic if is_global else topic, _moved_from(survey, rule))


def _moved_from(survey: Survey, rule: Rule) -> str:
    """With no line number, so that the entry is not taken for a copy of a line."""
    return f"moved from {citation(rule.file.path, survey.root)}"


class _Follower:
    """Compares what `import` reads in the files before and after."""

    def __init__(
        self, survey: Survey, steps: Mapping[Rule, Step], rewrites: Sequence[Rewrite]
    ) -> None:
        self._survey, self._steps = survey, steps
        self._rewrites = {citation(each.before.path, survey.root): each for each in rewrites}
        self._read: dict[tuple[str, bool], list[Imported]] = {}
        self.in_memory: set[Rule] = set()  # rules that move into memory, and have an entry already

    def changes_to(self, entry: Entry) -> Iterator[Change]:
        for source in reversed(entry.sources):
            name = _file_of(source)
            if name in self._rewrites:
                before, old = self._statements(name, after=False), self._line_of(source)
                if old and not self._is_stated(old.source):
                    file = self._survey.file(self._rewrites[name].before.path)
                    yield from self._followed(entry, _rules_of(old, before, file))
                    return

    def _followed(self, entry: Entry, rules: list[Rule]) -> Iterator[Change]:
        steps = [self._steps.get(rule) or Step(rule.file.name, rule.key) for rule in rules]
        for rule, step in zip(rules, steps, strict=True):
            if new := self._successor(rule, step):
                yield Edit(entry.id, new.text, sources=(new.source,), rev=entry.rev)
                return
        if steps and all(step.fate == "remembered" and not step.wording for step in steps):
            self.in_memory.update(rules)
            cited = _moved_from(self._survey, rules[0])
            yield Edit(entry.id, source=cited, rev=entry.rev)
        elif not any(map(self._stands, entry.sources)):
            yield Prune(entry.id, rev=entry.rev)

    def _successor(self, rule: Rule, step: Step) -> Imported | None:
        """The new statement that a rule is part of, where it stays or where it goes."""
        if step.fate not in ("stays", "moved"):
            return None
        path = self._survey.path_of(step.target) if step.fate == "moved" else rule.file.path
        name, words = citation(path, self._survey.root), step.wording or rule.text
        known = {each.source.anchor for each in self._statements(name, after=False)}
        fresh = [it for it in self._statements(name, after=True) if it.source.anchor not in known]
        alike = [it for it in fresh if _likeness(words, it.text) >= SAME_RULE]
        return max(alike, key=lambda it: fuzz.ratio(words, it.text), default=None)

    def _stands(self, source: Source) -> bool:
        """A session or the user still vouches for an entry; a file does while it says so."""
        if not (_file_of(source) and source.anchor):
            return True
        line = self._line_of(source)
        return self._is_stated(line.source if line else source)

    def _line_of(self, source: Source) -> Imported | None:
        """By its own words, if another release gave it other headings and so another anchor."""
        before = self._statements(_file_of(source), after=False)
        by_anchor = (each for each in before if each.source.anchor == source.anchor)
        by_words = (each for each in before if each.source.quote == source.quote)
        return next(chain(by_anchor, by_words), None)

    def _is_stated(self, source: Source) -> bool:
        statements = self._statements(_file_of(source), after=True)
        return any(each.source.anchor == source.anchor for each in statements)

    def _statements(self, name: str, *, after: bool) -> list[Imported]:
        if (name, after) not in self._read:
            root, rewrite = self._survey.root, self._rewrites.get(name)
            if rewrite and after:
                found = _read_copy(rewrite.after.path, root, rewrite.after.lines)
            else:
                found = _read(rewrite.before.path if rewrite else root / name, root)
            self._read[name, after] = found
        return self._read[name, after]


def _likeness(words: str, statement: str) -> float:
    return fuzz.token_set_ratio(words, statement, processor=utils.default_process)


def _file_of(source: Source) -> str:
    name, _, line = source.ref.rpartition(":")
    return name if line.isdigit() and not source.session else ""


def _rules_of(statement: Imported, statements: list[Imported], file: RuleFile) -> list[Rule]:
    """`import` joins a short list, or a rule and its reason, into one statement."""
    later = (each.line for each in statements if each.line > statement.line)
    lines = range(statement.line, min(later, default=len(file.content.lines) + 1))
    rules = [
        rule for rule in file.rules if rule.span.stop >= lines.start and rule.line < lines.stop
    ]
    return [*rules[:1], *takewhile(lambda rule: rule.kind != "heading", rules[1:])]


def _read(path: Path, root: Path) -> list[Imported]:
    with suppress(MemcuratorError):
        return Document(path, root).rules()
    return []


def _read_copy(path: Path, root: Path, lines: list[str]) -> list[Imported]:
    """`import` reads files, and takes a rule's scope from where its file lies."""
    with tempfile.TemporaryDirectory() as folder:
        copy, copied_root = (Path(folder, *each.parts[1:]) for each in (path, root))
        copy.parent.mkdir(parents=True)
        copy.write_bytes("".join(without_secrets(lines)).encode())
        return _read(copy, copied_root)
