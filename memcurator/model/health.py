"""Something wrong with stored memory, and the change that would mend it."""

from typing import Literal

from msgspec import Struct

from memcurator.model.changes import Change

FindingKind = Literal[
    "duplicate",
    "conflict",
    "stale",
    "broken-ref",
    "oversize",
    "secret",
    "ineffective",
    "source-changed",
]


class Finding(Struct, frozen=True):
    kind: FindingKind
    ids: tuple[str, ...]
    reason: str
    remedy: str = ""  # what the fix does, in a few words
    fix: tuple[Change, ...] = ()

    @property
    def is_overlap(self) -> bool:
        """Whether it holds its entries against each other."""
        return self.kind in ("duplicate", "conflict")
