"""Another project's entries, offered to this one."""

from memcurator.model.changes import Add
from memcurator.model.memory import Entry
from memcurator.model.proposal import IMPORT, Option, Proposal
from memcurator.project import Project
from memcurator.review.queue import Queue
from memcurator.store import Store
from memcurator.text import fingerprint


def offer_copies(other: Project, store: Store) -> int:
    """Returns how many wait for review. Global entries are here already."""
    here, queue = store.read().entries, Queue(store)
    theirs = (entry for entry in Store(store.home, other.id).read().live if entry.id not in here)
    proposals = queue.standing(_proposal(entry, other) for entry in theirs)
    queue.keep(proposals)
    return len(proposals)


def _proposal(entry: Entry, other: Project) -> Proposal:
    add = Add(**{name: getattr(entry, name) for name in Add.__struct_fields__ if name != "source"})
    return Proposal(
        fingerprint(other.id, entry.id, entry.text),
        IMPORT,
        entry.text,
        (Option("Copy it", (add,)),),
        group=entry.topic,
        reason=f"It is in the memory of {other.name}.",
    )
