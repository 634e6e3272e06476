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
    to: str = ""  # where it goes
    words: str = ""  # its new ones


def fates(decided: Iterable[Proposal]) -> dict[tuple[str, str], Fate]:
    """By a line's file and key."""
    found: dict[tuple[str, str], Fate] = {}
    for proposal in decided:
        is_kept = any(isinstance(change, Add | Edit) for change in proposal.chosen)
        for change in (each for each in proposal.chosen if isinstance(each, _OF_A_LINE)):
            fate = found.get(line := (change.file, change.key), Fate("reworded"))
            if isinstance(change, RewordLine):
                found[line] = fate._replace(words=change.text)
            elif isinstance(change, MoveLine) or is_kept:
                found[line] = fate._replace(word="moved", to=change.target or "memory")
            else:
                found[line] = Fate("deleted")
    return found


def making_way(
    decided: Sequence[Proposal], changes: Sequence[Change], nodes: Sequence[Node]
) -> Rows:
    """What becomes of the staged edits of these nodes, once they get new `changes` or none.

    A rewording goes along with a move, and the rest of a range stays as it was decided.
    """
    new = {(it.file, it.key): type(it) for it in changes if isinstance(it, _OF_A_LINE)}
    stays = set(new.values()) <= {RewordLine}
    lines = new.keys() | {(node.file.name, node.key) for node in nodes}
    # What a surviving line stands under survives with it.
    above = [it for node in nodes for it in node.ancestors if stays]
    ends = (child for node in above for child in node.children if child.kind == "end")
    needed = {(node.file.name, node.key) for node in (*above, *ends)}

    def yields(old: Change) -> bool:
        if not isinstance(old, _OF_A_LINE):
            return False
        if (line := (old.file, old.key)) not in lines:
            return line in needed and isinstance(old, DeleteLine if new else (DeleteLine, MoveLine))
        if isinstance(old, RewordLine) and any(isinstance(it, Add | Edit) for it in changes):
            raise MemcuratorError("Write its new words first, or reword it in Memory afterwards.")
        return {type(old), new.get(line, RewordLine)} != {RewordLine, MoveLine}

    rows: dict[str, Proposal | None] = {}
    for each in (each for each in decided if any(map(yields, each.chosen))):
        rest = tuple(filterfalse(yields, each.chosen)) if each.origin == YOURS else ()
        of_lines = [isinstance(it, _OF_A_LINE) for it in rest]
        if any(of_lines) and not all(of_lines):
            raise MemcuratorError("That goes to memory with other lines; undo that move first.")
        option = Option(each.options[0].label, rest)
        rows[each.id] = replace(each, options=(option,), chosen=rest) if any(of_lines) else None
    return rows
