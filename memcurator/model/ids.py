"""The random ids of entries and change sets, and the prefixes that stand for them."""

import os
from collections.abc import Collection

from memcurator.errors import MemcuratorError

MIN_PREFIX = 4


class UnknownId(MemcuratorError):
    """Nothing has this id, or has it any longer."""


def new_id() -> str:
    return os.urandom(5).hex()


def completed(wanted: str, ids: Collection[str], noun: str) -> str:
    """The id that `wanted` is, or is the only one to begin with it."""
    if wanted in ids:
        return wanted
    found = [id for id in ids if id.startswith(wanted)] if len(wanted) >= MIN_PREFIX else []
    if not found:
        raise UnknownId(f"no {noun} has the id {wanted[:80]!r}")
    if len(found) > 1:
        raise MemcuratorError(f"more than one {noun} has an id that begins with {wanted}")
    return found[0]
