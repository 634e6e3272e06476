"""Narrowing entries by what the user types."""

import re
from collections.abc import Callable, Mapping, Sequence
from datetime import timedelta
from typing import NamedTuple

from memcurator import clock
from memcurator.deliveries import Delivered
from memcurator.errors import MemcuratorError
from memcurator.matching import Search
from memcurator.model.memory import Entry
from memcurator.model.topics import is_global

SYNTAX = "words cat:pitfall topic:ci age:>90d is:stale is:broken source:FILE delivered:never"

_TERM = re.compile(r"(?:^|\s)(cat|category|topic|age|is|source|delivered):(\S*)")
_AGE = re.compile(r"([<>]?)(\d{1,4})([dwmy]?)")
_DAYS = {"": 1, "d": 1, "w": 7, "m": 30, "y": 365}


class Facts(NamedTuple):
    """What is known about entries besides what is stored, by their ids."""

    marks: Callable[[str], Sequence[str]] = lambda id: ()  # such as `stale` and `broken`
    deliveries: Mapping[str, Delivered] = {}


class EntryFilter:
    """Fuzzy words, and terms such as `cat:pitfall`, over a fixed list of entries."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self.entries = entries
        self._search: Search | None = None

    def prepare(self) -> Search:
        """Index the words; a worker may do this before the first key needs it."""
        if self._search is None:
            self._search = Search([entry.searchable for entry in self.entries])
        return self._search

    def apply(self, query: str, facts: Facts) -> list[Entry]:
        found = list(self.entries)
        if words := _TERM.sub(" ", query).strip():
            found = [self.entries[index] for index in self.prepare().find(words)]
        for name, value in _TERM.findall(query.casefold()):
            if value.strip("<>"):
                found = list(filter(_test(name, value, facts), found))
        return found


def _test(name: str, value: str, facts: Facts) -> Callable[[Entry], bool]:
    if name == "topic":
        return lambda entry: value in entry.topic
    if name == "age":
        is_that_old = _age_test(name, value)
        return lambda entry: is_that_old(entry.added)
    if name == "source":
        return lambda entry: entry.has_source(value)
    if name == "delivered":
        return _delivery_test(value, facts.deliveries)
    if name != "is":
        return lambda entry: entry.category.startswith(value.removesuffix("s"))

    def marks(entry: Entry) -> list[str]:
        own = {"pinned": entry.pinned, "global": is_global(entry.topic), "triggered": entry.when}
        return [*facts.marks(entry.id), *(mark for mark, holds in own.items() if holds)]

    return lambda entry: any(mark.startswith(value) for mark in marks(entry))


def _delivery_test(value: str, deliveries: Mapping[str, Delivered]) -> Callable[[Entry], bool]:
    """`never`, a route, or how long ago it last was. Never is longer ago than any age."""
    if "never".startswith(value):
        return lambda entry: entry.id not in deliveries
    if value.isalpha():
        by_route = {
            entry_id
            for entry_id, delivered in deliveries.items()
            if any(route.startswith(value) for route in delivered.routes)
        }
        return lambda entry: entry.id in by_route
    is_that_old = _age_test("delivered", value)
    days = {entry_id: each.last[:10] for entry_id, each in deliveries.items()}
    return lambda entry: is_that_old(days.get(entry.id, ""))


def _age_test(name: str, value: str) -> Callable[[str], bool]:
    if not (age := _AGE.fullmatch(value)):
        raise MemcuratorError(f"An age looks like {name}:>90d, {name}:<2w or {name}:>1y.")
    days = min(int(age[2]) * _DAYS[age[3]], 36_500)
    limit = (clock.now() - timedelta(days)).astimezone().date().isoformat()
    return (lambda day: day > limit) if age[1] == "<" else (lambda day: day <= limit)
