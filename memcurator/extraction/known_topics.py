"""Reuse a topic of the store before a new one is coined."""

from collections.abc import Mapping, Sequence

from memcurator.language.words import terms
from memcurator.model.draft import Candidate
from memcurator.model.memory import Entry
from memcurator.model.topics import DEFAULT_SUBJECT, category_of, is_global


class KnownTopics:
    """Global topics are never chosen: only the user makes a lesson apply to other projects."""

    def __init__(self, topics: Mapping[str, Sequence[Entry]]) -> None:
        self._topics = {
            topic: (category_of(topic), {*terms(_subject(topic))}, _files(entries))
            for topic, entries in topics.items()
            if _subject(topic) != DEFAULT_SUBJECT and not is_global(topic)
        }

    def reuse(self, candidate: Candidate) -> str:
        """A topic of its category that it names or shares a file with; else its own."""
        if candidate.topic in self._topics:
            return candidate.topic
        said = set(terms(f"{candidate.text} {_subject(candidate.topic)}"))
        fits = {
            topic: len(name) * (name <= said) + len(files.intersection(candidate.files))
            for topic, (category, name, files) in self._topics.items()
            if category == candidate.category
        }
        return max(filter(fits.get, fits), key=fits.__getitem__, default=candidate.topic)


def _files(entries: Sequence[Entry]) -> set[str]:
    return {file for entry in entries for file in entry.files}


def _subject(topic: str) -> str:
    return topic.partition("/")[2]
