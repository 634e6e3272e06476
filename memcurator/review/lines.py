"""What the queue's decisions will make of each line of a rule file."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from memcurator.model.changes import Add, DeleteLine, Edit, MoveLine, RewordLine
from memcurator.model.proposal import Proposal


class Fate(NamedTuple):
    proposal: str  # its id
    word: Literal["reworded", "deleted", "moved"]
    to: str = ""  # the new words, or where it goes


def fates(decided: Iterable[Proposal]) -> dict[tuple[str, str], Fate]:
    """By a line's file and key."""
    found = {}
    for proposal in decided:
        is_kept = any(isinstance(change, Add | Edit) for change in proposal.chosen)
        for change in proposal.chosen:
            if isinstance(change, RewordLine):
                found[change.file, change.key] = Fate(proposal.id, "reworded", change.text)
            elif isinstance(change, MoveLine):
                found[change.file, change.key] = Fate(proposal.id, "moved", change.target)
            elif isinstance(change, DeleteLine) and is_kept:
                found[change.file, change.key] = Fate(proposal.id, "moved", "memory")
            elif isinstance(change, DeleteLine):
                found[change.file, change.key] = Fate(proposal.id, "deleted")
    return found
