"""What a project knows already, and the part of that which a model is shown beside a chunk."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from math import log

from msgspec import Struct

from memcurator.extraction.assisted.digest import Chunk, defused, size
from memcurator.language.words import terms
from memcurator.model.draft import Candidate
from memcurator.model.memory import FORGOTTEN, Entry
from memcurator.model.topics import is_global
from memcurator.redact import redact
from memcurator.text import fingerprint, one_line, shorten

_MAX_SECTION_BYTES = 10_000
_MAX_LINES = 40
_TEXT_LENGTH = 400
_LEAST_SHARED = 0.2  # of a text's words, by weight
_LEAST_SHARED_BY_RULE = 0.4  # instruction files are long, and mostly about something else


class Rule(Struct, frozen=True):
    """A line of one of the project's instruction files."""

    place: str  # FILE:LINE
    text: str


class Known:
    """Each thing has an id that comes from its content, so a cached answer can still name it."""

    def __init__(
        self,
        entries: Iterable[Entry] = (),
        waiting: Iterable[Candidate] = (),
        rules: Iterable[Rule] = (),
        cleared: Callable[[str], str] = redact,
    ) -> None:
        """`cleared` makes a text fit to be sent."""
        self.entries = {entry.id: entry for entry in entries}
        self.waiting = {f"w{lesson.key[:6]}": lesson for lesson in waiting}
        self.rules = {f"r{fingerprint(rule.text)[:6]}": rule for rule in rules}
        self._cleared = cleared
        self._stored = _Texts(self.entries, _LEAST_SHARED)
        # A lesson may recur with no word in common, so these fill whatever room there is.
        self._waiting = _Texts(self.waiting, 0)
        self._rules = _Texts(self.rules, _LEAST_SHARED_BY_RULE)

    def sections(self, chunk: Chunk, room: int) -> dict[str, str]:
        """What bears on a chunk, by the tag that it goes under, in up to `room` bytes each."""
        said = set(terms("\n".join(passage.text for passage in chunk.passages)))
        stored, waiting = self._stored.nearest(said), self._waiting.nearest(said)
        near = [self.entries[id].topic for id in stored]
        sections = {
            "topics": map(self._cleared, self._topics(near)),
            "stored": (self._line(id, self.entries[id]) for id in stored),
            "waiting": (self._line(id, self.waiting[id]) for id in waiting),
            "instructions": (self._line(id, self.rules[id]) for id in self._rules.nearest(said)),
        }
        return {tag: _within(lines, room) for tag, lines in sections.items()}

    def _topics(self, first: Sequence[str]) -> list[str]:
        """This project's own, the most used leading, in case there is no room for all."""
        uses = Counter(entry.topic for entry in self.entries.values())
        uses.update(lesson.topic for lesson in self.waiting.values())
        topics = dict.fromkeys([*first, *(topic for topic, _ in uses.most_common())])
        return [topic for topic in topics if not is_global(topic)]

    def _line(self, id: str, known: Entry | Candidate | Rule) -> str:
        text = defused(shorten(one_line(self._cleared(known.text)), _TEXT_LENGTH))
        topic = "" if isinstance(known, Rule) else f' topic="{self._cleared(known.topic)}"'
        return "" if FORGOTTEN in text else f'<entry id="{id}"{topic}>{text}</entry>'


class _Texts:
    """Ranks texts by how much of their wording a chunk shares, rare words counting most."""

    def __init__(self, known: Mapping[str, Entry | Candidate | Rule], least: float) -> None:
        self._terms = {id: set(terms(each.text)) for id, each in known.items()}
        uses = Counter(term for each in self._terms.values() for term in each)
        self._weights = {term: log(1 + len(known) / number) for term, number in uses.items()}
        self._least = least

    def nearest(self, said: set[str]) -> list[str]:
        shares = {
            id: self._weight(its & said) / self._weight(its)
            for id, its in self._terms.items()
            if its
        }
        ids = sorted(shares, key=lambda id: -shares[id])[:_MAX_LINES]
        return [id for id in ids if shares[id] >= self._least]

    def _weight(self, terms: set[str]) -> float:
        # Sorted, so that the sum, and so the order, is the same in every process.
        return sum(sorted(self._weights[term] for term in terms))


def _within(lines: Iterable[str], room: int) -> str:
    room, kept = min(room, _MAX_SECTION_BYTES), []
    for line in filter(None, lines):
        if size(line) <= room:
            kept.append(line)
            room -= size(line)
    return "\n".join(kept)
