"""Imported entries whose line has changed in the file that they came from."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from memcurator.errors import MemcuratorError
from memcurator.health.remedies import pruning
from memcurator.model.health import Finding
from memcurator.model.memory import Entry
from memcurator.sharing.imports.document import Document


def find(entries: Sequence[Entry], root: Path) -> Iterator[Finding]:
    """Give it all the live entries: a line that one of them holds is no other's new wording."""

    @cache
    def anchors(name: str) -> set[str] | None:
        try:
            candidates = Document(root / name, root).candidates(lambda _: "convention")
        except MemcuratorError:
            return None
        return {each.evidence[0].anchor for each in candidates}

    for entry in entries:
        if (place := entry.imported_from) and not entry.confirmed:
            stated = anchors(place.file)
            if stated is not None and stated.isdisjoint(each.anchor for each in entry.sources):
                reason = f"{place.file} no longer says this"
                yield Finding("source-changed", (entry.id,), reason, *pruning(entry))
