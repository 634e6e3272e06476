"""An import that is approved without a review, as `import --approve` asks."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from memcurator.model.draft import Draft
from memcurator.review.review import approve_all
from memcurator.rulefiles.omissions import Omission
from memcurator.sharing import restoring
from memcurator.sharing.importing import import_draft, mark_synced
from memcurator.sharing.places import Places
from memcurator.sharing.selection import Selection
from memcurator.store import Written


def approve_import(
    places: Places, paths: Sequence[Path], left_out: list[Omission] | None = None
) -> tuple[list[Written], Draft]:
    """Store all that needs no person to choose. Returns the writes, and what is left."""
    selection = Selection(places, paths)
    writes = [restoring.restore(places.store, file) for file in selection.backups]
    paths = [path for path in selection.paths if path not in selection.backups]
    draft = import_draft(places, paths, left_out)
    plain = tuple(each for each in draft.candidates if not each.delicate)
    writes.append(places.store.apply(approve_all(replace(draft, candidates=plain)), "import"))
    mark_synced(places, paths)
    return writes, replace(
        draft, candidates=tuple(each for each in draft.candidates if each.delicate)
    )
