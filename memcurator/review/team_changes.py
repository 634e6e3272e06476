"""A teammate's changes as a draft of their own."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from memcurator.errors import MemcuratorError
from memcurator.model.draft import Draft
from memcurator.sharing.importing import import_draft
from memcurator.sharing.places import Places


def team_draft(places: Places, exports: Sequence[Path]) -> Draft:
    """Only what changed in the exported memory, without the other rules in the same files."""
    destinations = (each for each in places.known_destinations() if each.path in exports)
    anchors = {change.anchor for each in destinations for change in places.compare(each).incoming}
    if not anchors:
        raise MemcuratorError("No change is waiting in the exported files any more.")
    draft = import_draft(places, exports)
    changes = tuple(each for each in draft.candidates if each.evidence[0].anchor in anchors)
    session = replace(draft.session, id=f"team-{draft.session.id}", title="From your team")
    return Draft(session, changes)
