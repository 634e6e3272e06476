"""A change in the files that the store does not have."""

from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from memcurator.model.memory import Entry
from memcurator.sharing.exports.line import Line

_PARTS = (("text",), ("topic", "category"), ("files", "when"))  # as a version has them


class Commit(NamedTuple):
    id: str
    author: str


class Incoming(Struct, frozen=True):
    line: Line  # as it would be stored; for a removal, as it is now, with the file that lacks it
    version: str  # what the files have
    anchor: str  # names this change in the source or the rejection that settles it
    entry: Entry | None = None  # what the store has under its id, live or pruned
    clash: bool = False
    commit: Commit | None = None  # the one that made it


def joined(ours: Line, theirs: Line, base: str | None) -> Line | None:
    """Both sides' changes in one line, if no part was changed on both."""
    # With nothing agreed before, the same words in another topic follow the file.
    base = base or f":{ours.version.split(':')[1]}"
    versions = (f"{version}:".split(":") for version in (ours.version, theirs.version, base))
    for names, our, their, agreed in zip(_PARTS, *versions, strict=False):
        if our not in (agreed, their):
            if their != agreed:
                return None
            theirs = replace(theirs, **{name: getattr(ours, name) for name in names})
    return theirs
