"""A model's reply as plain data. Any shape that can be understood is, and all of it is redacted."""

import json
import re
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from memcurator.redact import redact
from memcurator.text import one_line

PARTS = ("goals", "decisions", "outcomes", "open")

_LESSON_LISTS = ("candidates", "lessons", "entries")
_THINKING = re.compile(r"\A\s*<think>.*?</think>", re.S)
_OPENING = re.compile(r'\{\s*"|\[\s*\{')
_TRAILING_COMMA = re.compile(r'("(?:[^"\\]|\\.)*+")|,(?=\s*[]}])')
_MAX_OPENINGS = 200
_MAX_ITEMS = 50


class Quote(Struct, frozen=True, omit_defaults=True):
    quote: str
    turn: int | None = None


class ClaimedLesson(Struct, frozen=True, omit_defaults=True):
    """What the model claims. None of it has been checked."""

    text: str = ""
    evidence: tuple[Quote, ...] = ()
    category: str = ""
    topic: str = ""
    why: str = ""
    files: tuple[str, ...] = ()
    inferred: bool = False
    repeats: str = ""
    contradicts: str = ""


class Answer(Struct, frozen=True, omit_defaults=True):
    title: str = ""
    parts: dict[str, tuple[str, ...]] = {}  # by PARTS, and "summary" for one given in free form
    lessons: tuple[ClaimedLesson, ...] = ()
    warnings: tuple[str, ...] = ()


def parse(reply: str) -> Answer | None:
    """The last answer in a reply, through fences, chatter and reasoning; None if it holds none."""
    reply = _THINKING.sub("", reply)
    answers = list(_answers(reply)) or list(_answers(_TRAILING_COMMA.sub(r"\1", reply)))
    if not answers:
        return None
    fields = answers[-1]
    if isinstance(fields.get("summary"), dict):
        fields = fields.pop("summary") | fields
    parts = {name: _texts(fields.get(name)) for name in (*PARTS, "summary")}
    lessons = next((fields[name] for name in _LESSON_LISTS if fields.get(name)), None)
    return Answer(
        _text(fields.get("title")),
        {name: sentences for name, sentences in parts.items() if sentences},
        tuple(map(_lesson, _items(lessons))),
    )


def _answers(reply: str) -> Iterator[dict[str, Any]]:
    decoder = json.JSONDecoder(strict=False)
    at = 0
    for _ in range(_MAX_OPENINGS):
        if not (opening := _OPENING.search(reply, at)):
            return
        try:
            value, at = decoder.raw_decode(reply, opening.start())
        except (ValueError, RecursionError):
            at = opening.start() + 1
            continue
        # A list inside a broken object is a fragment, and must not pass for the whole answer.
        if isinstance(value, list) and "{" not in reply[: opening.start()]:
            value = {"candidates": value} if "text" in value[0] else value[0]
        if isinstance(value, dict) and "text" not in value and _has_answer_fields(value):
            yield value


def _has_answer_fields(value: dict[str, Any]) -> bool:
    return any(name in value for name in ("title", "summary", *PARTS, *_LESSON_LISTS))


def _lesson(fields: object) -> ClaimedLesson:
    if not isinstance(fields, dict):
        return ClaimedLesson(_text(fields))
    quotes = map(_quote, _items(fields.get("evidence") or fields.get("quotes") or fields))
    return ClaimedLesson(
        text=_text(fields.get("text")),
        evidence=tuple(quote for quote in quotes if quote.quote),
        category=_text(fields.get("category")),
        topic=_text(fields.get("topic")),
        why=_text(fields.get("why")),
        files=_texts(fields.get("files")),
        inferred=fields.get("inferred") in (True, "true"),
        repeats=_text(fields.get("repeats")),
        contradicts=_text(fields.get("contradicts")),
    )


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
    return one_line(redact(value)) if isinstance(value, str) else ""
