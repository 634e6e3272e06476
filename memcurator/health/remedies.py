"""The one way in which a finding offers to remove an entry."""

from memcurator.model.changes import Change, Prune
from memcurator.model.memory import Entry


def pruning(entry: Entry, remedy: str = "prune it") -> tuple[str, tuple[Change, ...]]:
    """A finding's remedy and fix. A protected entry is left for the user to prune by hand."""
    if entry.protected:
        why = "pinned" if entry.pinned else "a preference"
        return f"{entry.id} is {why}, so edit, confirm or prune it yourself", ()
    return remedy, (Prune(entry.id, rev=entry.rev),)
