"""`mem:` references that lead to no topic, and where each probably meant to lead."""

from collections.abc import Iterable, Iterator
from functools import cache, cached_property

from rapidfuzz import fuzz, process

from memcurator.language.index import index
from memcurator.model.changes import Edit
from memcurator.model.health import Finding
from memcurator.model.memory import Entry, Memory
from memcurator.model.proposal import Option
from memcurator.model.rule import Rule
from memcurator.model.topics import OVERVIEW, REFERENCE, is_global, references

_LIKENESS = 80


def find(entries: Iterable[Entry], memory: Memory) -> Iterator[Finding]:
    topics = _Topics(memory)
    likely_target = cache(topics.likely_target)
    for entry in entries:
        # A global entry may refer to a topic that only some projects have.
        judged = (n for n in references(entry.text) if is_global(n) or not is_global(entry.topic))
        if broken := {name: likely_target(name) for name in judged if not topics.has(name)}:
            yield _finding(entry, broken)


def _finding(entry: Entry, broken: dict[str, str]) -> Finding:
    reason = "; ".join(
        f"mem:{name} names no topic" + (f" (probably mem:{target})" if target else "")
        for name, target in broken.items()
    )

    def mended(name: str) -> str:
        return name if name in broken and not broken[name] else f"mem:{broken.get(name, name)}"

    targets = ", ".join(f"mem:{target}" for target in broken.values() if target)
    remedy = f"refer to {targets}" if targets else "keep the name as plain text"
    text = REFERENCE.sub(lambda found: mended(found[1]), entry.text)
    option = Option(remedy, (Edit(entry.id, text, rev=entry.rev),))
    return Finding("broken-ref", (Rule.of(entry),), reason, (option,))


class _Topics:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._names = dict.fromkeys([*memory.topics, OVERVIEW])

    def has(self, name: str) -> bool:
        visited = set()
        while name not in self._names and name in self._memory.aliases and name not in visited:
            visited.add(name)
            name = self._memory.aliases[name]
        return name in self._names

    def likely_target(self, name: str) -> str:
        """Where its entries went, else the same subject elsewhere, else a near spelling."""
        if name in self._successors:
            return self._successors[name]
        name = name.lower()
        if namesakes := self._by_subject.get(_subject(name)):
            return max(namesakes, key=lambda topic: fuzz.ratio(name, topic))
        # Whole paths would be alike by their folder alone.
        near = process.extractOne(
            _subject(name), list(self._by_subject), scorer=fuzz.ratio, score_cutoff=_LIKENESS
        )
        if near:
            return max(self._by_subject[near[0]], key=lambda topic: fuzz.ratio(name, topic))
        return next((t for t in self._names if t.startswith((f"{name}/", f"{name}-"))), "")

    @cached_property
    def _successors(self) -> dict[str, str]:
        entries = self._memory.entries
        merged = ((entry, entries.get(entry.merged_into)) for entry in entries.values())
        return {entry.topic: heir.topic for entry, heir in merged if heir and not heir.pruned}

    @cached_property
    def _by_subject(self) -> dict[str, list[str]]:
        return index((name, [_subject(name)]) for name in self._names)


def _subject(topic: str) -> str:
    return topic.rpartition("/")[2]
