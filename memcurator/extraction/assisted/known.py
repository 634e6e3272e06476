"""What a project knows already, and the part of that which a model is shown beside a chunk."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from math import log

from memcurator.extraction.assisted.digest import Chunk, defused, size
from memcurator.language.words import terms
from memcurator.model.draft import Candidate
from memcurator.model.memory import FORGOTTEN
from memcurator.model.rule import Rule
from memcurator.model.topics import is_global
from memcurator.model.transcript import Session
from memcurator.redact import redact
from memcurator.text import one_line, shorten

_SHARES = {"topics": 0.25, "rules": 3, "later": 0.75}  # of the room, for each section
_MAX_ROOM = 10_000  # bytes, so about 200 rules
_TEXT_LENGTH = 400
_NEAR = 0.2


class Known:
    """Each thing has a name that comes from its content, so a cached answer can still use it."""

    def __init__(
        self,
        rules: Iterable[Rule] = (),
        waiting: Iterable[Candidate] = (),
        cleared: Callable[[str], str] = redact,
        as_known: Callable[[Rule, Session], str] = lambda rule, session: rule.text,
    ) -> None:
        """`cleared` makes a text fit to be sent. `as_known` is what a session had of a rule."""
        self.rules = {rule.id if rule.entry else f"r{rule.id[:6]}": rule for rule in rules}
        self.waiting = {f"w{lesson.key[:6]}": lesson for lesson in waiting}
        self.cleared, self.as_known = cleared, as_known
        self._all: Mapping[str, Rule | Candidate] = {**self.rules, **self.waiting}
        self._terms = {name: set(terms(each.text)) for name, each in self._all.items()}
        uses = Counter(term for each in self._terms.values() for term in each)
        self._weights = {term: log(1 + len(self._all) / number) for term, number in uses.items()}

    def sections(self, chunk: Chunk, room: int) -> dict[str, str]:
        """What bears on a chunk, by the tag that it goes under: all that fits, or the likeliest."""
        said = set(terms("\n".join(passage.text for passage in chunk.passages)))
        shared = {name: self._share(name, said) for name in self._all}
        likeliest = sorted(shared, key=lambda name: -shared[name])
        had = {name: self.as_known(rule, chunk.session) for name, rule in self.rules.items()}
        # A waiting lesson may recur with no word in common, so those fill whatever room there is.
        near = [name for name in likeliest if shared[name] >= _NEAR or name in self.waiting]
        topics = Counter(_topic(self._all[name]) for name in likeliest).most_common()
        sections = {
            "topics": (self.cleared(each) for each, _ in topics if each and not is_global(each)),
            "rules": (self._line(name, had[name]) for name in likeliest if had.get(name)),
            "later": (self._line(name, self._all[name].text) for name in near if not had.get(name)),
        }
        return {
            tag: _within(lines, int(_SHARES[tag] * min(room, _MAX_ROOM)))
            for tag, lines in sections.items()
        }

    def _share(self, name: str, said: set[str]) -> float:
        """How much of its wording a chunk has, rare words counting most."""
        its = self._terms[name]
        # Sorted, so that the sums, and so the order, are the same in every process.
        shared, whole = (sum(sorted(map(self._weights.__getitem__, x))) for x in (its & said, its))
        return shared / (whole or 1)

    def _line(self, name: str, text: str) -> str:
        text = defused(shorten(one_line(self.cleared(text)), _TEXT_LENGTH))
        return "" if FORGOTTEN in text else f"{name} {text}"


def shown_in(content: str) -> list[str]:
    """The names of the rules that a request asks about."""
    section = re.search(r"^<rules>\n(.*?)\n</rules>$", content, re.S | re.M)
    return re.findall(r"^\S+", section[1], re.M) if section else []


def _topic(known: Rule | Candidate) -> str:
    filed = known.entry if isinstance(known, Rule) else known
    return filed.topic if filed else ""


def _within(lines: Iterable[str], room: int) -> str:
    kept = []
    for line in filter(None, lines):
        if (room := room - size(line)) < 0:
            break
        kept.append(line)
    return "\n".join(kept)
