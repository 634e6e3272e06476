"""Clusters of rules that say the same thing."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from memcurator.health.overlaps import Overlap, covers, is_scoped, own_names
from memcurator.health.remedies import removal
from memcurator.health.rules import Rules
from memcurator.model.changes import Merge
from memcurator.model.health import Finding
from memcurator.model.memory import Entry
from memcurator.model.proposal import Option
from memcurator.model.rule import Rule
from memcurator.model.topics import is_global

_ONLY = re.compile(r"\bonly\b", re.IGNORECASE)


def find(overlaps: Sequence[Overlap], rules: Rules) -> Iterator[Finding]:
    clustered = set()
    for cluster in clusters([each for each in overlaps if not each.is_part]):
        clustered.update(cluster)
        if entries := [rule.entry for rule in cluster if rule.entry]:
            yield from _merging(entries, rules)
        else:
            cluster.sort(key=lambda rule: _worth(rule, rules), reverse=True)
            yield from _folding(cluster, rules)
    for each in overlaps:
        if each.is_part and each.second not in clustered:
            yield from _folding([each.first, each.second], rules)


def clusters(overlaps: Sequence[Overlap]) -> list[list[Rule]]:
    """Chains of duplicates, broken wherever one would join two rules that conflict."""
    opposed: defaultdict[Rule, list[Rule]] = defaultdict(list)
    for overlap in overlaps:
        if overlap.relation == "conflict":
            opposed[overlap.first].append(overlap.second)
            opposed[overlap.second].append(overlap.first)

    cluster_of: dict[Rule, list[Rule]] = {}
    for overlap in overlaps:
        if overlap.relation != "duplicate":
            continue
        ends = (cluster_of.setdefault(end, [end]) for end in (overlap.first, overlap.second))
        large, small = sorted(ends, key=len, reverse=True)
        if small is large or any(cluster_of.get(o) is large for m in small for o in opposed[m]):
            continue
        large.extend(small)
        cluster_of.update(dict.fromkeys(small, large))
    return [each for rule, each in cluster_of.items() if each[0] == rule and len(each) > 1]


def _merging(entries: list[Entry], rules: Rules) -> Iterator[Finding]:
    cluster = sorted(entries, key=lambda entry: (_precedence(entry), rules.positions[entry.id]))
    if not all(entry.confirmed for entry in cluster):
        survivor = cluster[0]
        merge = Merge(tuple(entry.id for entry in cluster), _wording(cluster), rev=survivor.rev)
        option = Option(f"merge them into one in {survivor.topic}, with every source", (merge,))
        reason = f"{len(cluster)} entries say the same thing"
        yield Finding("duplicate", tuple(map(Rule.of, cluster)), reason, (option,))


def _precedence(entry: Entry) -> tuple[bool, bool, str]:
    """The oldest survives, unless that would remove a global or a protected entry."""
    return not is_global(entry.topic), not entry.protected, entry.added


def _wording(cluster: Sequence[Entry]) -> str:
    """The fullest text for all paths. One project's words never replace what all read."""
    survivor = cluster[0]
    if survivor.protected or is_global(survivor.topic):
        return survivor.text
    return max((it.text for it in cluster), key=lambda it: (not is_scoped(it), len(it.rstrip("."))))


def _folding(copies: list[Rule], rules: Rules) -> Iterator[Finding]:
    """A copy counts only if it could go: one that another agent depends on is no repeat."""
    survey = rules.survey
    while len(copies) > 1:
        kept = copies.pop(0)
        if spare := [rule for rule in copies if _is_spare(rule, kept, rules)]:
            copies = [rule for rule in copies if rule not in spare]
            node = rules.lines[spare[0]].node
            readers = [agent.label for agent in survey.agents if survey.is_given(agent, node)]
            times = "twice" if len(spare) == 1 else f"{len(spare) + 1:,} times"
            are = "is" if len(readers) == 1 else "are"
            told = f"{' and '.join(readers)} {are} told this {times}"
            changes = tuple(change for rule in spare for change in removal(rule, rules, kept))
            option = Option(f"keep only {kept.place}", changes)
            yield Finding("duplicate", (kept, *spare), told, (option,))


def _worth(rule: Rule, rules: Rules) -> tuple[int, ...]:
    survey, line = rules.survey, rules.lines[rule]
    readers = sum(survey.is_always(agent, line.node) for agent in survey.everyone)
    kept_by_us, is_ours = line.node.is_exported, line.file.is_in_project
    earlier = -rules.positions[rule.place]
    limits = len(line.node.limits) + len(line.sections)
    return readers, -limits, kept_by_us, is_ours, len(line.own), earlier


def _is_spare(rule: Rule, kept: Rule, rules: Rules) -> bool:
    survey, line, keeper = rules.survey, rules.lines[rule], rules.lines[kept]
    if line.node.is_exported or not covers(keeper, line) or own_names(rule, kept):
        return False  # `export` itself warns of two exports that reach one agent
    is_stricter = _ONLY.search(line.own) and not _ONLY.search(keeper.own)
    if is_stricter or keeper.sections - line.sections:
        return False
    readers = [a for a in survey.everyone if a in survey.agents or a in survey.in_use]
    given = [agent for agent in readers if survey.is_given(agent, line.node)]
    is_covered = line.file is keeper.file or all(survey.is_always(a, keeper.node) for a in given)
    return is_covered and any(agent in survey.agents for agent in given)
