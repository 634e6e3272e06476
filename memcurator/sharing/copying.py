"""The entries of another project or of a backup, offered to this one."""

from memcurator.model.changes import Add
from memcurator.model.draft import Evidence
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
    proposals = queue.standing(copy_of(entry, f"the memory of {other.name}") for entry in theirs)
    queue.keep(proposals)
    return len(proposals)


def copy_of(entry: Entry, place: str) -> Proposal:
    """With its id, sources and triggers. `place` says where it is."""
    add = Add(**{name: getattr(entry, name) for name in Add.__struct_fields__ if name != "source"})
    return Proposal(
        fingerprint(place, entry.id, entry.text),
        IMPORT,
        entry.text,
        (Option("Copy it", (add,)),),
        group=entry.topic,
        reason=f"It is in {place}.",
        evidence=(Evidence(0, entry.text, anchor=entry.id, ref=place),),
    )
