"""`mem:` references that lead to no topic, and where each probably meant to lead."""

from collections.abc import Iterator
from functools import cache, partial

from rapidfuzz import fuzz

from memcurator.model.changes import Edit
from memcurator.model.health import Finding
from memcurator.model.memory import Entry, Memory
from memcurator.model.proposal import Option
from memcurator.model.rule import Rule
from memcurator.model.topics import OVERVIEW, REFERENCE, is_global, references

_LIKENESS = 80


def find(memory: Memory) -> Iterator[Finding]:
    topics = dict.fromkeys([*memory.topics, OVERVIEW])
    target = cache(partial(_likely_target, list(topics)))
    for entry in memory.live:
        # A global entry may refer to a topic that only some projects have.
        judged = (n for n in references(entry.text) if is_global(n) or not is_global(entry.topic))
        if broken := [n for n in judged if n not in topics and memory.aliases.get(n) not in topics]:
            yield _finding(entry, {name: target(name) for name in broken})


def _likely_target(topics: list[str], name: str) -> str:
    """The same subject in any folder, or a near spelling of it; else a topic below that one."""
    name = name.lower()

    def likeness(topic: str) -> tuple[float, float]:
        # Whole paths would be alike by their folder alone.
        return fuzz.ratio(name.split("/")[-1], topic.split("/")[-1]), fuzz.ratio(name, topic)

    if likeness(nearest := max(topics, key=likeness))[0] >= _LIKENESS:
        return nearest
    return next((topic for topic in topics if topic.startswith((f"{name}/", f"{name}-"))), "")


def _finding(entry: Entry, broken: dict[str, str]) -> Finding:
    reason = "; ".join(
        f"mem:{name} names no topic" + (f" (probably mem:{target})" if target else "")
        for name, target in broken.items()
    )
    mended = {name: f"mem:{target}" if target else name for name, target in broken.items()}
    text = REFERENCE.sub(lambda found: mended.get(found[1], found[0]), entry.text)
    targets = ", ".join(mended[name] for name in broken if broken[name])
    remedy = f"refer to {targets}" if targets else "keep the name as plain text"
    option = Option(remedy, (Edit(entry.id, text, rev=entry.rev),))
    return Finding("broken-ref", (Rule.of(entry),), reason, (option,))
