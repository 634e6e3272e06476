"""Narrowing entries and summaries by what the user types."""

import re
from collections.abc import Callable, Mapping, Sequence
from datetime import timedelta

from memcurator import clock
from memcurator.errors import MemcuratorError
from memcurator.matching import Search
from memcurator.model.health import Finding
from memcurator.model.memory import Entry, Memory, SessionRecord, Summary
from memcurator.model.topics import is_global

SYNTAX = "words  cat:pitfall  topic:tests  age:>90d  is:stale"

_TERM = re.compile(r"(?:^|\s)(cat|category|topic|age|is):(\S*)")
_AGE = re.compile(r"([<>]?)(\d{1,4})([dwmy]?)")
_DAYS = {"": 1, "d": 1, "w": 7, "m": 30, "y": 365}

Findings = Mapping[str, Sequence[Finding]]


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

    def apply(self, query: str, findings: Findings) -> list[Entry]:
        found = list(self.entries)
        if words := _TERM.sub(" ", query).strip():
            found = [self.entries[index] for index in self.prepare().find(words)]
        for name, value in _TERM.findall(query.casefold()):
            if value.strip("<>"):
                found = list(filter(_test(name, value, findings), found))
        return found


def find_summaries(memory: Memory, query: str) -> list[tuple[SessionRecord, Summary]]:
    summaries = memory.summaries
    if not query.strip():
        return summaries
    texts = [f"{each.title} {each.text} {record.session.id}" for record, each in summaries]
    return [summaries[index] for index in Search(texts).find(query)]


def _test(name: str, value: str, findings: Findings) -> Callable[[Entry], bool]:
    if name == "topic":
        return lambda entry: value in entry.topic
    if name == "age":
        return _age_test(value)
    if name != "is":
        return lambda entry: entry.category.startswith(value.removesuffix("s"))

    def marks(entry: Entry) -> list[str]:
        kinds: list[str] = [finding.kind for finding in findings.get(entry.id, ())]
        own = {"flagged": bool(kinds), "pinned": entry.pinned, "global": is_global(entry.topic)}
        return kinds + [mark for mark, holds in own.items() if holds]

    return lambda entry: any(mark.startswith(value) for mark in marks(entry))


def _age_test(value: str) -> Callable[[Entry], bool]:
    if not (age := _AGE.fullmatch(value)):
        raise MemcuratorError("An age looks like age:>90d, age:<2w or age:>1y.")
    days = min(int(age[2]) * _DAYS[age[3]], 36_500)
    day = (clock.now() - timedelta(days)).astimezone().date().isoformat()
    return (
        (lambda entry: entry.added > day) if age[1] == "<" else (lambda entry: entry.added <= day)
    )
