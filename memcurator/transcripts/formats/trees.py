"""Conversations stored as a tree, in which edits and retries leave dead branches."""

from collections.abc import Mapping


def path_to(leaf: str, parents: Mapping[str, str]) -> list[str]:
    """The ids from the root to a leaf. The walk ends at a missing parent, or on a loop."""
    path: dict[str, None] = {}
    while leaf in parents and leaf not in path:
        path[leaf] = None
        leaf = parents[leaf]
    return list(path)[::-1]
