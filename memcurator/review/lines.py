"""What the queue's decisions will make of each line of a rule file."""

from collections.abc import Iterable, Sequence
from itertools import filterfalse
from typing import Literal, NamedTuple

from msgspec.structs import replace

from memcurator.errors import MemcuratorError
from memcurator.model.changes import Add, Change, DeleteLine, Edit, MoveLine, RewordLine
from memcurator.model.proposal import YOURS, Option, Proposal
from memcurator.review.queue import Rows
from memcurator.rulefiles.tree import Node

_OF_A_LINE = (RewordLine, MoveLine, DeleteLine)


class Fate(NamedTuple):
    word: Literal["reworded", "deleted", "moved"]
    to: str = ""  # the new words, or where it goes


def fates(decided: Iterable[Proposal]) -> dict[tuple[str, str], Fate]:
    """By a line's file and key."""
    found = {}
    for proposal in decided:
        is_kept = any(isinstance(change, Add | Edit) for change in proposal.chosen)
        for change in proposal.chosen:
            if isinstance(change, RewordLine):
                found[change.file, change.key] = Fate("reworded", change.text)
            elif isinstance(change, MoveLine):
                found[change.file, change.key] = Fate("moved", change.target)
            elif isinstance(change, DeleteLine) and is_kept:
                found[change.file, change.key] = Fate("moved", "memory")
            elif isinstance(change, DeleteLine):
                found[change.file, change.key] = Fate("deleted")
    return found


def making_way(
    decided: Sequence[Proposal], changes: Sequence[Change], nodes: Sequence[Node]
) -> Rows:
    """What becomes of the staged edits that new `changes` to these nodes replace.

    A rewording goes along with a move, and the rest of a range stays as it was decided.
    """
    new = {(it.file, it.key): type(it) for it in changes if isinstance(it, _OF_A_LINE)}
    lines = new.keys() | {(node.file.name, node.key) for node in nodes}

    def yields(old: Change) -> bool:
        if not isinstance(old, _OF_A_LINE) or (line := (old.file, old.key)) not in lines:
            return False
        if isinstance(old, RewordLine) and any(isinstance(it, Add) for it in changes):
            raise MemcuratorError("Write its new words first, or reword it in Memory afterwards.")
        return {type(old), new.get(line)} != {RewordLine, MoveLine}

    replaced = [each for each in decided if any(map(yields, each.chosen))]
    rests = []
    for each in replaced:
        is_range = each.origin == YOURS and all(isinstance(it, _OF_A_LINE) for it in each.chosen)
        if is_range and (rest := tuple(filterfalse(yields, each.chosen))):
            rests.append(replace(each, options=(Option(each.options[0].label, rest),), chosen=rest))
    return dict.fromkeys(each.id for each in replaced) | {each.id: each for each in rests}
