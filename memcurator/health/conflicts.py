"""Rules that contradict each other. Only the user can say which holds."""

from collections.abc import Iterator, Sequence

from memcurator.health.overlaps import Overlap, covers
from memcurator.health.remedies import keeping_one
from memcurator.health.rules import Rules
from memcurator.model.health import Finding
from memcurator.model.rule import Rule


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
    is_across = older.entry and not newer.entry
    reason = f"it contradicts {newer.place}" if is_across else "these contradict each other"
    advice = "choose the one that holds, or " + ("confirm both" if newer.entry else "dismiss this")
    if newer.entry and older.is_global and not newer.is_global:
        advice = "confirm both if this project is an exception to the global entry, or edit one"
    reason += f": {difference}" if difference else ""
    return Finding("conflict", (older, newer), reason, keeping_one(older, newer, rules), advice)
