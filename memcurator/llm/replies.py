"""Find the answer in a reply, through fences, chatter and reasoning. A fragment is no answer."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any, cast

from memcurator.llm.complaints import over_limit
from memcurator.llm.protocol import ModelError, quoted
from memcurator.redact import redact
from memcurator.text import clean

_THINKING = re.compile(r"\A\s*<think>.*?(?:</think>|\Z)", re.S)
_OPENING = re.compile(r'\{\s*"|\[\s*\{')
_GOES_ON = re.compile(r'\s*([]}]|,\s*["{[])')  # as JSON does after one of its parts
_TRAILING_COMMA = re.compile(r'("(?:[^"\\\n]|\\.)*+")|,(?=\s*[]}])')
_ADVICE = "try again, or use another model"
_MAX_OPENINGS = 200
_MAX_DEPTH = 12
_COMPLAINT_LENGTH = 600


def answers_in(reply: str, schema: dict[str, Any], model: str) -> list[dict[str, Any]]:
    """The JSON objects that have most of what `schema` asks for, the longest first, redacted."""
    wanted = list(schema["properties"])
    text = _TRAILING_COMMA.sub(r"\1", _THINKING.sub("", reply))
    values = [(span, _as_object(value, wanted)) for span, value in _values(text)]

    def merit(value: dict[str, Any]) -> tuple[bool, int]:
        """Chatter about the format seldom has items."""
        return bool(value.get(wanted[-1])), len(value.keys() & wanted)

    whole = [(span, value) for span, value in reversed(values) if value is not None]
    whole.sort(key=lambda found: (merit(found[1]), len(found[0])), reverse=True)
    span, best = whole[0] if whole else (range(0), {})
    has_items = merit(best)[0]
    for broken in (it for it, value in values if value is None):
        follows_a_sample = broken.stop == len(text) and span.start > 0 and not has_items
        if follows_a_sample or len(broken) > len(span):
            raise ModelError(f"the reply of {model} is cut off, or is broken JSON; {_ADVICE}")
    if not best or (best.get("error") and not has_items):
        raise no_answer(model, reply)
    rivals = (value for _, value in whole if merit(value) == merit(best))
    return [rewritten(value, lambda each: redact(clean(each))) for value in rivals]


def _as_object(value: Any, wanted: list[str]) -> dict[str, Any] | None:
    """A list holds one whole answer or error, or else the items that were asked for."""
    if isinstance(value, list):
        is_whole = len(value) == 1 and value[0].keys() & {*wanted, "error"}
        value = value[0] if is_whole else {wanted[-1]: value}
    return cast("dict[str, Any] | None", value)


def no_answer(model: str, reply: str, has_the_shape: bool = False) -> ModelError:
    """A program may report a limit as if it were the model's reply."""
    is_complaint = len(reply) < _COMPLAINT_LENGTH and not has_the_shape
    fault = (
        "answers nothing that was asked" if has_the_shape else "is not the JSON that was asked for"
    )
    return over_limit(model, reply if is_complaint else "") or ModelError(
        f"the reply of {model} {fault}{quoted(reply[:10_000])}; {_ADVICE}"
    )


def rewritten(value: Any, change: Callable[[str], str], depth: int = _MAX_DEPTH) -> Any:
    """JSON data with each of its texts changed. What is nested past all reason is left out."""
    if isinstance(value, dict) and depth:
        return {change(name): rewritten(each, change, depth - 1) for name, each in value.items()}
    if isinstance(value, list) and depth:
        return [rewritten(each, change, depth - 1) for each in value]
    return change(value) if isinstance(value, str) else value if depth else None


def _values(text: str) -> Iterator[tuple[range, Any]]:
    """Each outermost JSON value with its place; None for one that cannot be read."""
    decoder, at, is_after_break = json.JSONDecoder(strict=False), 0, False
    for _ in range(_MAX_OPENINGS):
        if not (opening := _OPENING.search(text, at)):
            return
        try:
            value, at = decoder.raw_decode(text, opening.start())
        except json.JSONDecodeError as error:
            value, is_after_break = None, True
            at = len(text) if error.msg.startswith("Unterminated") else error.pos
        except (ValueError, RecursionError):  # too many digits, or too deep
            value, at = None, len(text)
        if value is None or not (is_after_break and _GOES_ON.match(text, at)):
            yield range(opening.start(), at), value
