"""A model's answer, none of which has been checked. Any shape that can be understood is."""

import re
from typing import Any, NamedTuple

from memcurator.model.triggers import Trigger
from memcurator.text import one_line
from memcurator.triggers.asking import claimed_triggers

PARTS = ("summary", "goals", "decisions", "outcomes", "open")  # the first is given in free form

_LESSON_LISTS = ("candidates", "lessons", "entries")
_MAX_ITEMS = 100


class Quote(NamedTuple):
    quote: str
    turn: int | None = None


class Claim:
    """A lesson, a report or a quote. A field that is missing, or of no use, reads as empty."""

    def __init__(self, fields: object) -> None:
        self._fields: dict[str, Any] = fields if isinstance(fields, dict) else {"quote": fields}

    def text(self, name: str) -> str:
        value = self._fields.get(name)
        return one_line(value) if isinstance(value, str) else ""

    def texts(self, name: str) -> list[str]:
        found = (one_line(each) for each in self._items(name) if isinstance(each, str))
        return list(filter(None, found))

    def has(self, name: str) -> bool:
        return self._fields.get(name) is not None

    def flag(self, name: str) -> bool:
        return self._fields.get(name) in (True, "true")

    @property
    def when(self) -> tuple[Trigger, ...]:
        return claimed_triggers(self._fields.get("when"))

    @property
    def quotes(self) -> list[Quote]:
        found = []
        for each in map(Claim, self._items("evidence", "quotes") or [self._fields]):
            number = re.search(r"\d{1,9}", str(each._fields.get("turn")))
            found.append(Quote(each.text("quote"), int(number[0]) if number else None))
        return [each for each in found if each.quote]

    def _items(self, *names: str) -> list[object]:
        """Under the first of these names that has any. A lone item is a list of one."""
        value: object = next(filter(None, map(self._fields.get, names)), [])
        return value[:_MAX_ITEMS] if isinstance(value, list) else [value]


class Answer(Claim):
    def __init__(self, fields: dict[str, Any]) -> None:
        nested = fields.get("summary")
        super().__init__(
            fields | {"summary": None} | nested if isinstance(nested, dict) else fields
        )
        self.parts = {name: texts for name in PARTS if (texts := self.texts(name))}
        self.lessons = list(map(Claim, self._items(*_LESSON_LISTS)))
        # A model that may say "arguable" keeps its doubts out of the other reports.
        reports = map(Claim, self._items("reports"))
        self.reports = [each for each in reports if each.text("basis") != "arguable"]
        # The rules that it was asked about. If it passed the question over, it has not looked.
        self.shown = () if self._fields.get("reports") is None else tuple(fields.get("shown", ()))


def parse(fields: dict[str, Any]) -> Answer | None:
    """None for what is no answer: the body of an error may have a title and a summary too."""
    answer = Answer(fields)
    is_answer = any(answer.has(name) for name in (*_LESSON_LISTS, *PARTS[1:]))
    is_answer |= answer.has("summary") and fields.keys() <= {"title", "summary", "shown"}
    return answer if is_answer else None
