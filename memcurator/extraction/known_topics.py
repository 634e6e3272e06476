"""Reuse a topic of the store before a new one is coined."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import chain

from memcurator.language.index import index
from memcurator.language.words import STOP_WORDS, terms, words
from memcurator.model.draft import Candidate
from memcurator.model.memory import Entry
from memcurator.model.topics import DEFAULT_SUBJECT, FOLDERS, category_of, is_global

_SHARED_WORDS = 3
_COMMON = 30  # entries; a word that more of them hold points to no topic


class KnownTopics:
    """Global topics are never chosen: only the user makes a lesson apply to other projects."""

    def __init__(self, topics: Mapping[str, Sequence[Entry]]) -> None:
        self._topics = {
            topic: entries
            for topic, entries in topics.items()
            if _subject(topic) != DEFAULT_SUBJECT
        }
        self._names = {topic: set(terms(_subject(topic))) for topic in self._topics}
        self._order = {topic: at for at, topic in enumerate(self._topics)}

    def reuse(self, candidate: Candidate) -> str:
        """The topic of its category that fits the candidate best, or its own if none does."""
        if candidate.topic in self._topics or not self._topics:
            return candidate.topic
        fits = {
            topic: fit
            for topic, fit in self._fits(candidate).items()
            if fit >= 1 and category_of(topic) == candidate.category and not is_global(topic)
        }
        best = max(fits, key=lambda topic: (fits[topic], -self._order[topic]), default="")
        return best or self._namesake(candidate) or candidate.topic

    def _fits(self, candidate: Candidate) -> dict[str, float]:
        """At least 1 when the lesson names the topic, or shares a file or several words with it."""
        fits: dict[str, float] = defaultdict(float)
        said = {*terms(f"{candidate.text} {_subject(candidate.topic)}")}
        named = Counter(topic for term in said for topic in self._by_name.get(term, ()))
        for topic, number in named.items():
            fits[topic] += number / len(self._names[topic])
        holders = (self._by_word.get(word, ()) for word in _words(candidate.text))
        shared = Counter(chain.from_iterable(holders))
        most = {
            topic: number for (topic, _), number in reversed(shared.most_common()) if number > 1
        }
        for topic, number in most.items():
            fits[topic] += min(number / _SHARED_WORDS, 1.5)
        for topic in {topic for file in candidate.files for topic in self._by_file.get(file, ())}:
            fits[topic] += 1
        return fits

    def _namesake(self, candidate: Candidate) -> str:
        """A name that the user gave the same subject in another category beats a coined one."""
        if candidate.origin != "rules" or candidate.category == "module":
            return ""
        for said in map(set, map(terms, (_subject(candidate.topic), candidate.text))):
            for topic, name in self._names.items():
                if topic.count("/") == 1 and name and name <= said:
                    return f"{FOLDERS[candidate.category]}/{_subject(topic)}"
        return ""

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        return index(self._names.items())

    @cached_property
    def _by_word(self) -> dict[str, list[tuple[str, str]]]:
        """Words are cheaper than terms, which matters for a whole store."""
        topics = self._topics.items()
        found = index(((at, it.id), _words(it.text)) for at, entries in topics for it in entries)
        return {word: holders for word, holders in found.items() if len(holders) <= _COMMON}

    @cached_property
    def _by_file(self) -> dict[str, list[str]]:
        return index(
            (topic, {file for entry in entries for file in entry.files})
            for topic, entries in self._topics.items()
        )


def _words(text: str) -> set[str]:
    return set(words(text)) - STOP_WORDS


def _subject(topic: str) -> str:
    return topic.partition("/")[2]
