"""Stored memory arranged for browsing: in views, by topic."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from operator import attrgetter
from typing import Literal, NamedTuple, get_args

from memcurator.deliveries import Delivered
from memcurator.model.memory import Entry, Memory
from memcurator.model.topics import references
from memcurator.review.filters import EntryFilter, Facts

View = Literal["all", "flagged", "duplicates", "stale", "pruned", "rejected"]
VIEWS: tuple[View, ...] = get_args(View)
Order = Literal["topic", "most broken", "least delivered", "most delivered", "last delivered"]
ORDERS: tuple[Order, ...] = get_args(Order)
_topic = attrgetter("topic")
_FILTERS = {"flagged": "is:flagged", "duplicates": "is:duplicate", "stale": "is:stale"}


class Branch(NamedTuple):
    """A topic, or a folder of topics. The empty path holds everything."""

    path: str
    entries: int


class Browser:
    """`memory` has the staged changes in it. What they prune stays in sight until it is written."""

    def __init__(self, stored: Memory, memory: Memory) -> None:
        self.stored, self.memory = stored, memory
        self._filters: dict[View, EntryFilter] = {}

    def filter(self, view: View) -> EntryFilter:
        view = "all" if view in _FILTERS else view
        if view not in self._filters:
            self._filters[view] = EntryFilter(sorted(self._entries(view), key=_topic))
        return self._filters[view]

    def find(self, view: View, query: str, facts: Facts) -> list[Entry]:
        return self.filter(view).apply(f"{query} {_FILTERS.get(view, '')}", facts)

    def is_staged(self, entry: Entry) -> bool:
        return entry.id in self.memory.entries and self.stored.entries.get(entry.id) != entry

    @cached_property
    def referrers(self) -> dict[str, list[Entry]]:
        """By the topic that they refer to."""
        referrers: dict[str, list[Entry]] = {}
        for entry in [each for each in self.memory.live if "mem:" in each.text]:
            for topic in references(entry.text):
                referrers.setdefault(self.memory.aliases.get(topic, topic), []).append(entry)
        return referrers

    def _entries(self, view: View) -> list[Entry]:
        if view == "rejected":
            return [rejection.as_entry() for rejection in self.memory.rejections.values()]
        wanted, stored = view == "pruned", self.stored.entries
        return [
            entry
            for entry in self.memory.entries.values()
            if entry.pruned == wanted or stored.get(entry.id, entry).pruned == wanted
        ]


def in_order(
    entries: list[Entry],
    order: Order,
    deliveries: Mapping[str, Delivered],
    fared: Callable[[str], tuple[int, ...]],
) -> list[Entry]:
    """`entries` come by topic, or by how well they match."""

    def measure(entry: Entry) -> tuple[int, str]:
        if (delivered := deliveries.get(entry.id)) is None:
            return 0, ""
        return 1 if order == "last delivered" else delivered.count, delivered.last

    if order == "topic":
        return entries
    if order == "most broken":
        return sorted(entries, key=lambda entry: fared(entry.id))
    return sorted(entries, key=measure, reverse=order != "least delivered")


def branches(entries: Sequence[Entry]) -> list[Branch]:
    counts = Counter[str]()
    for topic, number in Counter(map(_topic, entries)).items():
        parts = topic.split("/")
        for depth in range(1, len(parts) + 1):
            counts["/".join(parts[:depth])] += number
    paths = sorted(counts, key=lambda path: path.split("/"))
    return [Branch("", len(entries)), *(Branch(path, counts[path]) for path in paths)]


def under(entries: list[Entry], path: str) -> list[Entry]:
    return [it for it in entries if f"{it.topic}/".startswith(f"{path}/")] if path else entries
