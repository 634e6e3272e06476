"""Which of a draft's candidates are still to be offered, and how they stand to the store."""

from collections.abc import Iterable

from msgspec.structs import replace

from memcurator.curation.item import Item
from memcurator.curation.known import Known
from memcurator.curation.review import unsettled
from memcurator.curation.settled import Settled
from memcurator.extraction.topics import reuse_topic
from memcurator.model.draft import Candidate, Draft, Verdict
from memcurator.model.topics import is_global
from memcurator.workspace.core import Workspace


def offers(
    workspace: Workspace, draft: Draft, *, weak: bool = False
) -> list[tuple[Candidate, Verdict]]:
    """For a command: best first, each with the entries that are near it."""
    known = known_to(workspace, progress=True)
    wanted = [each for each in unsettled(draft, known.memory) if weak or not each.weak]
    candidates = still_open(wanted, known)
    return [(candidate, _verdict(candidate, known)) for candidate in candidates]


def still_open(candidates: Iterable[Candidate], known: Known) -> list[Candidate]:
    """Those not yet decided, in existing topics where they fit. What was dismissed turns weak."""
    memory = known.memory
    settled, topics = Settled(memory), memory.topics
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
    if not workspace.settings.semantic:
        return Known(workspace.memory())
    from memcurator.matching.semantic import load_embedder

    return Known(workspace.memory(), load_embedder(workspace.home, progress=progress))


def _verdict(candidate: Candidate, known: Known) -> Verdict:
    matches = tuple(known.matches(Item.of(candidate)))
    return Verdict(candidate.text, matches[0].relation if matches else "new", matches)
