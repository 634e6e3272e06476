"""Warn when an agent would be given the same memory by two routes."""

from collections.abc import Collection, Iterator
from pathlib import Path

from memcurator.sharing.exports import TARGETS
from memcurator.sharing.sync.destination import is_managed, real


def overlaps(name: str, root: Path, hooked: Collection[str]) -> Iterator[str]:
    """`hooked` names the agents whose session-start hook is installed."""
    target = TARGETS[name]
    readers, own = target.readers(root), real(target.destination(root).path)
    for other in TARGETS.values():
        if both := readers & other.readers(root):
            path = other.destination(root).path
            if real(path) != own and path.is_file() and is_managed(path):
                yield _twice(both, path.relative_to(root).as_posix())
    if both := readers.intersection(hooked):
        yield _twice(both, "the session-start hook")


def _twice(agents: set[str], route: str) -> str:
    return f"{' and '.join(sorted(agents))} will get this memory twice: also through {route}."
