"""The index in memory from words to the things that hold them."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import TypeVar

Item = TypeVar("Item")
Word = TypeVar("Word", bound=Hashable)


def index(items: Iterable[tuple[Item, Iterable[Word]]]) -> dict[Word, list[Item]]:
    """Each word with its holders, in the order in which they were given."""
    holders = defaultdict(list)
    for item, words in items:
        for word in words:
            holders[word].append(item)
    return dict(holders)
