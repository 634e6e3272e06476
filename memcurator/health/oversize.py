"""Topics too long to read at once, and a split along the words that their entries share."""

import re
from collections.abc import Iterator, Sequence
from itertools import count

from memcurator.language.index import index
from memcurator.language.words import STOP_WORDS
from memcurator.model.changes import Split
from memcurator.model.health import Finding
from memcurator.model.memory import Entry
from memcurator.model.proposal import Option
from memcurator.model.rule import Rule
from memcurator.model.topics import DEFAULT_SUBJECT, MAX_TOPIC_LENGTH
from memcurator.text import shorten

MAX_LINES = 100
_COMFORTABLE = 70  # what a split leaves in a topic, so that it has room to grow
_SMALLEST_GROUP = 5

_WORD = re.compile(r"\b[a-z]{3,24}\b")
_EMPTY_WORDS = STOP_WORDS.union(
    _WORD.findall("""
    add avoid call else etc even every fail fails first get instead keep like make may need
    needs new non one own per prefer put rather relies run runs see set since stay two unless use
    used uses using via without
    """)
)


def find(topics: dict[str, list[Entry]]) -> Iterator[Finding]:
    taken = set(topics)
    for topic, entries in topics.items():
        if len(entries) <= MAX_LINES:
            continue
        into = {_new_topic(topic, word, taken): ids for word, ids in _groups(topic, entries)}
        parts = shorten(", ".join(f"{len(ids)} to {name}" for name, ids in into.items()), 200)
        yield Finding(
            "oversize",
            tuple(map(Rule.of, entries)),
            f"{topic} has {len(entries):,} lines, and a topic reads well up to {MAX_LINES}",
            (Option(f"move {parts}", (Split(topic, into),)),),
        )


def _groups(topic: str, entries: Sequence[Entry]) -> Iterator[tuple[str, tuple[str, ...]]]:
    """The entries to move, by the commonest telling word; what shares none moves in parts."""
    ignored = _EMPTY_WORDS.union(_WORD.findall(topic))
    holders = index((it.id, set(_WORD.findall(it.text.lower())) - ignored) for it in entries)
    staying = dict.fromkeys(entry.id for entry in entries)
    for word in sorted(holders, key=lambda word: (-len(holders[word]), word)):
        if len(staying) <= _COMFORTABLE:
            return
        group = tuple(filter(staying.__contains__, holders[word]))
        if _SMALLEST_GROUP <= len(group) <= _COMFORTABLE:
            yield word, group
            for entry_id in group:
                del staying[entry_id]
    if len(staying) > MAX_LINES:
        rest = tuple(staying)
        for number, start in enumerate(range(_COMFORTABLE, len(rest), _COMFORTABLE), 2):
            yield str(number), rest[start : start + _COMFORTABLE]


def _new_topic(topic: str, word: str, taken: set[str]) -> str:
    folder, _, subject = topic.rpartition("/")
    stem = f"{folder}/" if subject == DEFAULT_SUBJECT and word.isalpha() else f"{topic}-"
    room = MAX_TOPIC_LENGTH - len("-999")
    name = wanted = (stem + word)[:room].rstrip("-/")
    numbers = count(2)
    while name in taken:
        name = f"{wanted}-{next(numbers)}"
    taken.add(name)
    return name
