"""A model's answer as plain data. Any shape that can be understood is."""

import re
from typing import Any

from msgspec import Struct

from memcurator.model.triggers import Trigger
from memcurator.text import one_line
from memcurator.triggers.asking import claimed_triggers

PARTS = ("goals", "decisions", "outcomes", "open")

_LESSON_LISTS = ("candidates", "lessons", "entries")
_MAX_ITEMS = 100


class Quote(Struct, frozen=True):
    quote: str
    turn: int | None = None


class ClaimedLesson(Struct, frozen=True):
    """What the model claims. None of it has been checked."""

    text: str = ""
    evidence: tuple[Quote, ...] = ()
    category: str = ""
    topic: str = ""
    why: str = ""
    repeats: str = ""
    contradicts: str = ""
    files: tuple[str, ...] = ()
    inferred: bool = False
    loosens: bool = False
    when: tuple[Trigger, ...] = ()


class ClaimedReport(Struct, frozen=True):
    rule: str
    outcome: str
    how: str
    instead: str
    evidence: Quote
    when: tuple[Trigger, ...]


class Answer(Struct, frozen=True):
    title: str = ""
    parts: dict[str, tuple[str, ...]] = {}  # by PARTS, and "summary" for one given in free form
    lessons: tuple[ClaimedLesson, ...] = ()
    reports: tuple[ClaimedReport, ...] = ()
    shown: tuple[str, ...] = ()  # the rules that it was asked about, which the cache notes
    warnings: tuple[str, ...] = ()


def parse(fields: dict[str, Any]) -> Answer | None:
    """None for what is no answer: the body of an error may have a title too."""
    if "error" in fields or not fields.keys() & {*_LESSON_LISTS, *PARTS, "summary"}:
        return None
    if isinstance(fields.get("summary"), dict):
        fields = fields | {"summary": None} | fields["summary"]
    parts = {name: _texts(fields.get(name)) for name in (*PARTS, "summary")}
    lessons = next((fields[name] for name in _LESSON_LISTS if fields.get(name)), None)
    reports = fields.get("reports")
    return Answer(
        _text(fields.get("title")),
        {name: sentences for name, sentences in parts.items() if sentences},
        tuple(map(_lesson, _items(lessons))),
        # A model that may say "arguable" keeps its doubts out of the other reports.
        tuple(
            _report(it)
            for it in _items(reports)
            if isinstance(it, dict) and it.get("basis") != "arguable"
        ),
        # A model that passed the question over has not looked.
        tuple(fields.get("shown") or ()) if reports is not None else (),
    )


def _lesson(fields: object) -> ClaimedLesson:
    if not isinstance(fields, dict):
        return ClaimedLesson(_text(fields))
    return ClaimedLesson(
        text=_text(fields.get("text")),
        evidence=_quotes(fields),
        category=_text(fields.get("category")),
        topic=_text(fields.get("topic")),
        why=_text(fields.get("why")),
        repeats=_text(fields.get("repeats")),
        contradicts=_text(fields.get("contradicts")),
        files=_texts(fields.get("files")),
        inferred=fields.get("inferred") in (True, "true"),
        loosens=fields.get("loosens") in (True, "true"),
        when=claimed_triggers(fields.get("when")),
    )


def _report(fields: dict[str, Any]) -> ClaimedReport:
    rule, how, instead = (_text(fields.get(name)) for name in ("rule", "how", "instead"))
    outcome, quote = _text(fields.get("outcome")).lower(), next(iter(_quotes(fields)), Quote(""))
    return ClaimedReport(rule, outcome, how, instead, quote, claimed_triggers(fields.get("when")))


def _quotes(fields: dict[str, Any]) -> tuple[Quote, ...]:
    quotes = map(_quote, _items(fields.get("evidence") or fields.get("quotes") or fields))
    return tuple(quote for quote in quotes if quote.quote)


def _quote(fields: object) -> Quote:
    if not isinstance(fields, dict):
        return Quote(_text(fields))
    number = re.search(r"\d{1,9}", str(fields.get("turn")))
    return Quote(_text(fields.get("quote")), int(number[0]) if number else None)


def _items(value: object) -> list[object]:
    if isinstance(value, list):
        return value[:_MAX_ITEMS]
    return [value] if value else []


def _texts(value: object) -> tuple[str, ...]:
    return tuple(filter(None, map(_text, _items(value))))


def _text(value: object) -> str:
    return one_line(value) if isinstance(value, str) else ""
