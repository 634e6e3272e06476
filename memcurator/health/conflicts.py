"""Rules that contradict each other. Only the user can say which holds."""

from collections.abc import Iterator, Sequence

from memcurator.health.overlaps import Overlap, covers
from memcurator.health.remedies import removal
from memcurator.health.rules import Rules
from memcurator.model.health import Finding
from memcurator.model.proposal import Option
from memcurator.model.rule import Rule
from memcurator.model.topics import is_global
from memcurator.text import shorten


def find(overlaps: Sequence[Overlap], rules: Rules) -> Iterator[Finding]:
    """One finding for each rule that a newer one contradicts, however many do."""
    conflicts = [each for each in overlaps if each.relation == "conflict" and _matters(each, rules)]

    def recency(rule: Rule) -> tuple[bool, str, int]:
        """What a file says today is newer than any entry."""
        day = rule.entry.sources[-1].added if rule.entry else ""
        return not rule.entry, day, rules.positions[rule.place]

    rivals: dict[Rule, tuple[Rule, str]] = {}
    for each in conflicts:
        older, newer = sorted((each.first, each.second), key=recency)
        if older not in rivals or recency(newer) > recency(rivals[older][0]):
            rivals[older] = newer, each.reason
    for older in sorted(rivals, key=lambda rule: rules.positions[rule.place]):
        yield _finding(older, *rivals[older], rules)


def _matters(conflict: Overlap, rules: Rules) -> bool:
    """Whether one agent is given both, and the user has not said that both hold."""
    pair = conflict.first, conflict.second
    lines = [rules.lines[rule] for rule in pair if not rule.entry]
    if not lines:
        return not all(rule.entry and rule.entry.confirmed for rule in pair)
    survey = rules.survey
    together = any(all(survey.is_always(agent, it.node) for it in lines) for agent in survey.agents)
    if len(lines) == 1:
        # The lines behind copies and exports are held against each other already.
        is_copy = lines[0].node.is_exported or any(map(rules.original, pair))
        return not is_copy and (together or bool(lines[0].paths))
    is_same_scope = covers(lines[0], lines[1]) and covers(lines[1], lines[0])
    return is_same_scope and (together or lines[0].file is lines[1].file)


def _finding(older: Rule, newer: Rule, difference: str, rules: Rules) -> Finding:
    reason = "these contradict each other" + (f": {difference}" if difference else "")
    if older.entry and not newer.entry:
        reason = reason.replace("these contradict each other", f"it contradicts {newer.place}")
    is_exception = _is_global(older) != _is_global(newer)
    advice = "choose the one that holds, or " + ("confirm both" if newer.entry else "dismiss this")
    if is_exception and newer.entry and _is_global(older):
        advice = "confirm both if this project is an exception to the global entry, or edit one"
    options = (
        Option(f'keep only "{shorten(kept.text, 48)}"', changes)
        for kept, other in ((newer, older), (older, newer))
        if not (is_exception and _is_global(other)) and (changes := removal(other, rules))
    )
    return Finding("conflict", (older, newer), reason, tuple(options), advice)


def _is_global(rule: Rule) -> bool:
    return bool(rule.entry and is_global(rule.entry.topic))
