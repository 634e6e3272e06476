"""A draft's candidates as a command shows them: those still open, held against the store."""

from msgspec.structs import replace

from memcurator.curation.item import Item
from memcurator.curation.known import Known
from memcurator.curation.review import unsettled
from memcurator.extraction.topics import reuse_topic
from memcurator.model.draft import Candidate, Draft, Verdict
from memcurator.workspace.core import Workspace


def offers(workspace: Workspace, draft: Draft) -> list[tuple[Candidate, Verdict]]:
    """Best first, in existing topics where those fit, each with the entries that are near it."""
    memory, store = workspace.memory(), workspace.store
    candidates = [each for each in unsettled(draft, memory) if not store.is_forgotten(each.text)]
    known, topics = _known(workspace), memory.topics
    known.look_up([candidate.text for candidate in candidates])
    return [
        (replace(candidate, topic=reuse_topic(candidate, topics)), _verdict(candidate, known))
        for candidate in candidates
        if not known.rejected_here(candidate)
    ]


def _known(workspace: Workspace) -> Known:
    if not workspace.settings.semantic:
        return Known(workspace.memory())
    from memcurator.matching.semantic import load_embedder

    return Known(workspace.memory(), load_embedder(workspace.home))


def _verdict(candidate: Candidate, known: Known) -> Verdict:
    matches = tuple(known.matches(Item.of(candidate)))
    return Verdict(candidate.text, matches[0].relation if matches else "new", matches)
