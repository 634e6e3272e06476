"""Which rules repeat or contradict each other."""

import re
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from memcurator.health.rules import Rules
from memcurator.language.sentences import sentences
from memcurator.matching import Matcher, compare, pairs, states
from memcurator.model.draft import Relation
from memcurator.model.memory import Entry
from memcurator.model.progress import Progress
from memcurator.model.rule import Rule
from memcurator.rulefiles import cues, phrasing
from memcurator.rulefiles.lines import RuleLine
from memcurator.rulefiles.tree import Node
from memcurator.text import wording

LEAST_WORDS = 4

# What a rule carries from its file: its heading, the files that it is for, its code block.
_LEAD_IN = re.compile(r"(.+?)(?: — |: | > |\. |\.$)")
_SCOPE = re.compile(r" \(in `[^()]+`\)$")
_POINTER = re.compile(r" \(see [^()]+:\d+\)")
_FILE_OF_LINE = re.compile(r"(.+):\d+$")
_ORDER = re.compile(r"^(?:always|never|use|don't|do not|prefer|avoid) |[<>]=? ?\d", re.IGNORECASE)
_NAME = re.compile(r"`([^`]+)`|((?<!\S)[^\s`]*(?:/|\w:)[\w\[{<][^\s`,;]*(?<![.:]))")
_PART_OF_PROJECT = re.compile(
    r"\b(?:front-?end|back-?end|server|client|web|mobile|desktop|ios|android|windows|linux|macos"
    r"|production|staging|local|ci|legacy|python|go|rust|java|kotlin|swift|ruby|php|c|sql|shell"
    r"|bash|javascript|typescript|css|html|yaml|markdown|makefiles?)\b|\w/",
    re.IGNORECASE,
)
_LAST_PART = re.compile(r"[/:-][^/:-]+/?$")


class Overlap(NamedTuple):
    first: Rule
    second: Rule
    relation: Relation
    reason: str
    is_part: bool = False  # the second is one sentence of the first


def among(some: Sequence[Rule], rules: Rules, progress: Progress | None = None) -> list[Overlap]:
    found = pairs([_compared(it, rules) for it in some], progress)
    overlaps = (Overlap(some[it.first], some[it.second], it.relation, it.reason) for it in found)
    return [each for each in overlaps if not _are_apart(each, rules)]


def across(rules: Rules) -> list[Overlap]:
    """The entries that a line contradicts. Hooks leave out one that a line only repeats."""
    if not (lines := comparable_lines(rules) if rules.entries else []):
        return []
    entries = {rule.place: rule for rule in rules.entries}
    matcher = Matcher([Entry(id, _statement(it), "module", "", ()) for id, it in entries.items()])
    verdicts = matcher.match([_compared(line, rules) for line in lines])
    found = (
        Overlap(entries[match.id], line, match.relation, match.reason)
        for line, verdict in zip(lines, verdicts, strict=True)
        for match in verdict.matches
        if match.relation == "conflict"
    )
    return [each for each in found if not _are_apart(each, rules)]


def within_longer(lines: Sequence[Rule], rules: Rules) -> Iterator[Overlap]:
    """Lines that are one sentence of a longer line as well."""
    longer = ((rule, sentences(rules.lines[rule].own)) for rule in lines)
    holders = {wording(part): rule for rule, parts in longer if len(parts) > 1 for part in parts}
    for rule in lines:
        holder = holders.get(wording(own := rules.lines[rule].own))
        if holder and states(rules.lines[holder].own, own):
            yield Overlap(holder, rule, "duplicate", "", is_part=True)


def comparable_lines(rules: Rules) -> list[Rule]:
    """A step, a row, a label or a block of code is like others in form, and repeats nothing."""
    return [
        rule
        for rule, line in rules.lines.items()
        if line.node.kind in ("text", "item")
        and not line.node.children
        and phrasing.word_count(line.own) >= (2 if _ORDER.search(line.own) else LEAST_WORDS)
    ]


def covers(wide: RuleLine, narrow: RuleLine) -> bool:
    """Whether the first holds wherever the second does, and in the same sense."""
    ours, theirs = _limits(wide.node), _limits(narrow.node)
    is_reversed = any(map(cues.FORBIDS.match, theirs - ours))
    return ours <= theirs and not is_reversed and not _are_parallel(wide.node, narrow.node)


def own_names(rule: Rule, other: Rule) -> list[str]:
    """The commands, paths and routes that the first has and the second has not."""
    names = (span or bare for span, bare in _NAME.findall(_statement(rule)))
    return [name for name in names if not _has_name(other, name)]


def _compared(rule: Rule, rules: Rules) -> str:
    """A line's headings would make it seem unlike its twin, but a ban is part of it."""
    if rule.entry:
        return _statement(rule)
    line = rules.lines[rule]
    return line.statement if any(map(phrasing.prohibition, _limits(line.node))) else line.own


def _statement(rule: Rule) -> str:
    return _POINTER.sub("", rule.gist or _SCOPE.sub("", rule.text))


def is_scoped(text: str) -> bool:
    return bool(_SCOPE.search(text))


def _are_apart(overlap: Overlap, rules: Rules) -> bool:
    """They are about different files or code, or are items of one list, alike in form alone."""
    one, other, relation = overlap[:3]
    for aside in (_SCOPE, _POINTER):
        ours, theirs = aside.findall(one.text), aside.findall(other.text)
        if ours and theirs and ours != theirs:
            return True
    lines = [rules.lines[rule] for rule in (one, other) if not rule.entry]
    if relation == "duplicate" and _name_different_things(one, other):
        return True
    is_one_file = len(lines) == 2 and lines[0].file is lines[1].file
    if (is_one_file and _programs(one, other)) or _name_siblings(one, other):
        return True
    if len(lines) == 2:
        # Under two headings, opposite rules may each be for a subject of their own.
        return relation == "conflict" and compare(one.text, other.text) != relation
    if lines:
        # A line for some paths or some occasions may well be an exception to an entry for all.
        is_limited = not all(map(phrasing.prohibition, _limits(lines[0].node)))
        return is_limited or _SCOPE.findall(one.text) != _SCOPE.findall(other.text)
    return (within := _list_of(one)) is not None and within == _list_of(other)


def _name_different_things(one: Rule, other: Rule) -> bool:
    """Each has a name of its own, or one has `test:web` where the other has `test`."""
    ours, theirs = own_names(one, other), own_names(other, one)
    stems = [(_LAST_PART.sub("", name), other) for name in ours]
    stems += [(_LAST_PART.sub("", name), one) for name in theirs]
    return bool(ours and theirs) or any(stem and _has_name(rule, stem) for stem, rule in stems)


def _programs(one: Rule, other: Rule) -> set[str]:
    """Those that each runs in a way of its own, as in `git stash push` and `git stash pop`."""
    ours, theirs = own_names(one, other), own_names(other, one)
    return {it.partition(" ")[0] for it in ours} & {it.partition(" ")[0] for it in theirs}


def _name_siblings(one: Rule, other: Rule) -> bool:
    """Two functions, such as `lock()` and `unlock()`, or two things in one folder."""
    for names in product(own_names(one, other), own_names(other, one)):
        folders = {name.rstrip("/").rpartition("/")[0] for name in names}
        if (len(folders) == 1 and all(folders)) or all(name.endswith("()") for name in names):
            return True
    return False


def _has_name(rule: Rule, name: str) -> bool:
    whole = rf"(?<![\w/-]){re.escape(name.rstrip('/'))}(?![\w-]|[/:.][\w\[{{<])"
    return bool(re.search(whole, rule.text, re.IGNORECASE | re.ASCII))


def _list_of(rule: Rule) -> tuple[str, str] | None:
    """The file that an entry came from, and the words that led in to it there."""
    file = _FILE_OF_LINE.match(rule.entry.sources[0].ref) if rule.entry else None
    lead_in = _LEAD_IN.match(rule.text)
    return (file[1], lead_in[1]) if file and lead_in else None


def _limits(node: Node) -> set[str]:
    above = (it for it in node.ancestors if it.is_limit or _PART_OF_PROJECT.search(it.text))
    return {phrasing.title(each.text).casefold() for each in above}


def _are_parallel(one: Node, other: Node) -> bool:
    """Subsections of one section each describe a thing of their own: a module, a service."""
    ours, theirs = one.ancestors, other.ancestors
    return len(ours) > 2 and len(theirs) > 2 and ours[1] is theirs[1] and ours[2] is not theirs[2]
