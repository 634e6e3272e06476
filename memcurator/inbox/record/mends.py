"""The changes that the record and a trigger ask for, to an entry or to a line alike."""

from msgspec.structs import replace

from memcurator.errors import MemcuratorError
from memcurator.model.changes import Add, Change, Edit, Prune, RewordLine
from memcurator.model.memory import Memory
from memcurator.model.rule import Rule
from memcurator.model.triggers import Trigger
from memcurator.rulefiles import editing, edits, filing
from memcurator.rulefiles.project import RuleFiles
from memcurator.rulefiles.tree import Node

Changes = tuple[Change, ...]


def triggering(rule: Rule, when: tuple[Trigger, ...], files: RuleFiles) -> Changes:
    if rule.entry:
        return (Edit(rule.id, when=when, rev=rule.entry.rev),)
    line = files.at(rule.place)
    return (replace(filing.adding(line, files, when), linked=line.file.is_in_project),)


def deferring(rule: Rule, when: tuple[Trigger, ...], files: RuleFiles, memory: Memory) -> Changes:
    """Out of its file, if it is in one, and behind these triggers."""
    moving = edits.remembering(_nodes(rule, files), files, memory)
    changes = (replace(each, when=when) if isinstance(each, Add) else each for each in moving)
    return (*changes, *(triggering(rule, when, files) if rule.entry else ()))


def removing(rule: Rule, files: RuleFiles) -> Changes:
    pruning = [Prune(rule.id, rule.entry.rev)] if rule.entry else []
    return (*edits.deleting(_nodes(rule, files)), *pruning)


def rewording(rule: Rule, text: str, files: RuleFiles) -> Changes:
    """With its present text, it is there for the user to edit."""
    if rule.entry and not rule.file:
        return (Edit(rule.id, text, rev=rule.entry.rev),)
    line = files.at(f"{rule.file}:{rule.line}")
    if text == rule.text:
        return (RewordLine(rule.file, line.key, editing.editable(line.node, redacted=True)),)
    if line.node.limits:
        raise MemcuratorError(f"what {line.place} stands under could reverse a new wording")
    return tuple(edits.restating(line, text.removeprefix(line.text.partition(line.own)[0])))


def _nodes(rule: Rule, files: RuleFiles) -> tuple[Node, ...]:
    return files.at(f"{rule.file}:{rule.line}").nodes if rule.file else ()
