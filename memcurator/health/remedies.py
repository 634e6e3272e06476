"""The ways to mend a rule, whether it is an entry or a line of a file."""

from contextlib import suppress

from memcurator.errors import MemcuratorError
from memcurator.health.rules import Rules
from memcurator.model.changes import Change, Edit, Prune
from memcurator.model.memory import Entry
from memcurator.model.proposal import Option
from memcurator.model.rule import Rule
from memcurator.rulefiles import edits
from memcurator.text import shorten


def removal(rule: Rule, rules: Rules, kept: Rule | None = None) -> tuple[Change, ...]:
    """None for a line that we may not change. With `kept`, it goes only while that one stays."""
    if rule.entry:
        return (Prune(rule.place, rev=rule.entry.rev),)
    with suppress(MemcuratorError):
        return tuple(
            edits.deleting(rules.lines[rule].nodes, rules.lines[kept].node if kept else None)
        )
    return ()


def rewording(rule: Rule, text: str, rules: Rules) -> tuple[Change, ...]:
    """Of a line, `text` takes the place of its own words, without what it stands under."""
    if rule.entry:
        return (Edit(rule.place, text, rev=rule.entry.rev),)
    with suppress(MemcuratorError):
        return tuple(edits.restating(rules.lines[rule], text))
    return ()


def keeping_one(older: Rule, newer: Rule, rules: Rules) -> tuple[Option, ...]:
    """The newer first. One project's rule may be an exception to what holds for all."""
    return tuple(
        Option(f'keep only "{shorten(kept.text, 48)}"', changes)
        for kept, other in ((newer, older), (older, newer))
        if (kept.is_global or not other.is_global) and (changes := removal(other, rules))
    )


def pruning(entry: Entry, label: str = "prune it") -> tuple[tuple[Option, ...], str]:
    """A finding's options and advice. Pruning a protected entry is never the obvious fix."""
    why = "pinned" if entry.pinned else "a preference"
    advice = f"{entry.id} is {why}, so edit, confirm or prune it yourself"
    return (Option(label, (Prune(entry.id, rev=entry.rev),)),), advice * entry.protected
