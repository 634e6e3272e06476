"""Which of a draft's candidates are still to be offered, and how they stand to the store."""

from collections.abc import Iterable

from msgspec.structs import replace

from memcurator.curation.item import Item
from memcurator.curation.known import Known
from memcurator.extraction.topics import reuse_topic
from memcurator.model.draft import Candidate, Draft, Verdict
from memcurator.model.topics import is_global
from memcurator.workspace.core import Workspace


def offers(
    workspace: Workspace, draft: Draft, *, weak: bool = False
) -> list[tuple[Candidate, Verdict]]:
    """For a command: best first, each with the entries that are near it."""
    known = known_to(workspace, progress=True)
    wanted = [each for each in known.settled.remaining(draft) if weak or not each.weak]
    candidates = still_open(wanted, known)
    return [(candidate, _verdict(candidate, known)) for candidate in candidates]


def still_open(candidates: Iterable[Candidate], known: Known) -> list[Candidate]:
    """Those not yet decided, in existing topics where they fit. What was dismissed turns weak."""
    settled, topics = known.settled, known.memory.topics
    undecided = [each for each in candidates if not settled.decided(each.keys)]
    known.look_up([each.text for each in undecided])
    return [
        replace(
            each,
            topic=each.topic if is_global(each.topic) else reuse_topic(each, topics),
            weak=each.weak or settled.covers(each.keys),
        )
        for each in undecided
        if not known.bars(each)
    ]


def known_to(workspace: Workspace, *, progress: bool = False) -> Known:
    return Known(workspace.memory(), workspace.embedder(progress=progress))


def _verdict(candidate: Candidate, known: Known) -> Verdict:
    matches = tuple(known.matches(Item.of(candidate)))
    return Verdict(candidate.text, matches[0].relation if matches else "new", matches)
