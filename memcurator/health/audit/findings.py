"""What is wrong in the rule files. A false finding costs more than a missed one."""

import re
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Literal, NamedTuple

from memcurator.health import stale
from memcurator.health.audit.limits import covers, limits
from memcurator.health.audit.survey import Agent, Survey
from memcurator.language.sentences import sentences
from memcurator.matching import Statements, pairs
from memcurator.model.memory import Entry, Source
from memcurator.rulefiles.loading import LoadedFile
from memcurator.rulefiles.tree import Node, RuleFile
from memcurator.text import wording
from memcurator.text_file import bare

Kind = Literal["secret", "cut", "conflict", "duplicate", "stale"]

# How long reading the project's history may take.
QUICK_SECONDS, FULL_SECONDS = 1.2, 20.0
LEAST_WORDS = 4

_CREDENTIAL = re.compile(r"\[redacted (private key|key|token|password)\]")
_ORDER = re.compile(r"(?:always|never|use|don't|do not|prefer|avoid) ", re.IGNORECASE)
_WORD = re.compile(r"`[^`]+`|[\u3040-\u9fff]{1,2}|[^\s\u3040-\u9fff]*\w[^\s\u3040-\u9fff]*")


class Place(NamedTuple):
    file: RuleFile
    line: int

    def __str__(self) -> str:
        return f"{self.file.name}:{self.line}"

    @property
    def rule(self) -> Node | None:
        rule = self.file.node_at(self.line)
        return rule if rule and self.is_in(rule) else None

    def is_in(self, rule: Node) -> bool:
        return rule.file is self.file and self.line - 1 in rule.span

    @property
    def text(self) -> str:
        """Redacted. A block of code is quoted by the one line."""
        rule = self.rule
        if rule and rule.kind != "code":
            return rule.text
        return "".join(self.file.redacted[self.line - 1 : self.line]).strip()


class Finding(NamedTuple):
    kind: Kind
    places: tuple[Place, ...]  # of a duplicate, the best one to keep comes first
    reason: str
    alike: bool = True  # False where the first place says more than the others


def findings(
    survey: Survey, seconds: float = FULL_SECONDS, warn: Callable[[str], None] = lambda _: None
) -> list[Finding]:
    """The most pressing first. `warn` is told if the history could not all be read."""
    files = list(survey.rule_files())
    rules = [rule for file in files for rule in file.nodes]
    with ThreadPoolExecutor(1) as pool:  # git works while the rules are compared
        gone = pool.submit(_stale, survey, rules, seconds, warn)
        found = [each for file in files for each in _secrets(file)]
        return [*found, *_cuts(survey), *_overlaps(survey, rules), *gone.result()]


def _secrets(file: RuleFile) -> Iterator[Finding]:
    """Addresses and home folders are private too, but a rule may well name them."""
    for at, (line, redacted) in enumerate(zip(file.content.lines, file.redacted, strict=True)):
        hidden = [mark[1] for mark in _CREDENTIAL.finditer(redacted) if mark[0] not in line]
        if hidden and bare(line) != bare(redacted):
            reason = f"it holds a {hidden[0]}, in a file that agents send to a model"
            yield Finding("secret", (Place(file, at + 1),), reason)


def _cuts(survey: Survey) -> Iterator[Finding]:
    for agent in survey.agents:
        for file in agent.files:
            if file.lost:
                place = Place(survey.file(file.path), file.lost.start)
                yield Finding("cut", (place,), f"{agent.label} {file.note}")


def _stale(
    survey: Survey, rules: Sequence[Node], seconds: float, warn: Callable[[str], None]
) -> list[Finding]:
    """Only git can tell what once existed, and only of the files that are about this project."""
    if not survey.checkout.git_dir:
        return []
    paths = {rule.file.path for rule in rules}
    ours = {path for path in paths if not survey.is_personal(path)}
    told = [r for r in rules if r.file.path in ours and r.kind not in ("code", "comment")]
    entries = [Entry(str(at), r.text, "module", "", (Source(""),)) for at, r in enumerate(told)]
    git = stale.Git(survey.root, seconds)
    found = list(stale.find(entries, stale.Repository(survey.root, git), {}))
    if git.trouble:
        warn(f"Some rules about deleted code may have been missed: {git.trouble}.")
    return [Finding("stale", _places(told[int(each.ids[0])]), each.reason) for each in found]


def _overlaps(survey: Survey, rules: Sequence[Node]) -> list[Finding]:
    """Conflicts, then duplicates, between rules that one agent is given together."""
    stated = [rule for rule in rules if _is_statement(rule)]
    conflicts, copies = [], {rule: [rule] for rule in stated}
    for pair in pairs([rule.text for rule in stated]):
        one, other = stated[pair.first], stated[pair.second]
        if pair.relation == "duplicate":
            if copies[one] is not copies[other]:
                copies[one] += copies[other]
                copies.update(dict.fromkeys(copies[other], copies[one]))
        elif _hold_together(survey, one, other):
            conflicts.append(Finding("conflict", _places(one, other), pair.reason))
    groups = (group for rule, group in copies.items() if group[0] is rule and len(group) > 1)
    repeats = [each for group in groups for each in _repeats(survey, group)]
    single = [rule for rule in stated if len(copies[rule]) == 1]
    return [*conflicts, *repeats, *_within_longer(survey, single, stated)]


def _within_longer(
    survey: Survey, rules: Sequence[Node], every: Sequence[Node]
) -> Iterator[Finding]:
    """Rules that are one sentence of a longer rule as well."""
    longer = [(rule, parts) for rule in every if len(parts := sentences(rule.text)) > 1]
    holders = {wording(part): rule for rule, parts in longer for part in parts}
    for rule in rules:
        holder = holders.get(wording(rule.text))
        is_stated = holder and Statements([holder.text]).find(rule.text) is not None
        if holder and is_stated and _is_spare(survey, rule, holder):
            yield Finding("duplicate", _places(holder, rule), _told(survey, [rule]), alike=False)


def _is_statement(rule: Node) -> bool:
    """A step, a row, a label or what leads into a list is alike in form, and repeats nothing."""
    is_prose = rule.kind in ("text", "item") and not rule.children
    least = 2 if _ORDER.match(rule.text) else LEAST_WORDS
    return is_prose and len(_WORD.findall(rule.text)) >= least


def _hold_together(survey: Survey, one: Node, other: Node) -> bool:
    """A rule for some paths or some occasions may well be an exception to one for all."""
    if not (covers(one, other) and covers(other, one)):
        return False
    if one.file is other.file:
        return True
    return any(_is_always(survey, a, one) and _is_always(survey, a, other) for a in survey.agents)


def _repeats(survey: Survey, copies: list[Node]) -> Iterator[Finding]:
    """A copy counts only if it could go: one that another agent depends on is no repeat."""
    left = sorted(copies, key=lambda rule: _worth(survey, rule), reverse=True)
    while len(left) > 1:
        kept = left.pop(0)
        if spare := [rule for rule in left if _is_spare(survey, rule, kept)]:
            left = [rule for rule in left if rule not in spare]
            yield Finding("duplicate", _places(kept, *spare), _told(survey, spare))


def _told(survey: Survey, spare: Sequence[Node]) -> str:
    readers = [agent.label for agent in survey.agents if _given(survey, agent, spare[0])]
    times = "twice" if len(spare) == 1 else f"{len(spare) + 1:,} times"
    return f"{' and '.join(readers)} {'is' if len(readers) == 1 else 'are'} told this {times}"


def _worth(survey: Survey, rule: Node) -> tuple[int, ...]:
    readers = sum(_is_always(survey, agent, rule) for agent in survey.everyone)
    is_ours = survey.root in rule.file.path.parents
    return readers, -len(limits(rule)), rule.is_exported, is_ours, len(rule.text)


def _is_spare(survey: Survey, rule: Node, kept: Node) -> bool:
    if rule.is_exported or not covers(kept, rule):
        return False  # `export` itself warns of two exports that reach one agent
    readers = [a for a in survey.everyone if a in survey.agents or a in survey.in_use]
    given = [agent for agent in readers if _given(survey, agent, rule)]
    is_covered = rule.file is kept.file or all(_is_always(survey, a, kept) for a in given)
    return is_covered and any(agent in survey.agents for agent in given)


def _given(survey: Survey, agent: Agent, rule: Node) -> LoadedFile | None:
    file = survey.treatment(agent, rule.file.path)
    return file if file and file.text and rule.line not in file.lost else None


def _is_always(survey: Survey, agent: Agent, rule: Node) -> bool:
    file = _given(survey, agent, rule)
    return file is not None and file.at_start


def _places(*rules: Node) -> tuple[Place, ...]:
    return tuple(Place(rule.file, rule.line) for rule in rules)
