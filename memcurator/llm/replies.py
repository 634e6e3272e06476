"""Find the answer in a reply, through fences, chatter and reasoning. A fragment is no answer."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from memcurator.llm.complaints import over_limit
from memcurator.llm.protocol import ModelError, quoted
from memcurator.redact import redact
from memcurator.text import clean

_THINKING = re.compile(r"\A\s*<think>.*?(?:</think>|\Z)", re.S)
_OPENING = re.compile(r'\{\s*"|\[\s*\{')
_GOES_ON = re.compile(r'\s*([]}]|,\s*["{[])')  # as JSON does after one of its parts
_TRAILING_COMMA = re.compile(r'("(?:[^"\\\n]|\\.)*+")|,(?=\s*[]}])')
_MAX_OPENINGS = 200
_MAX_DEPTH = 12
_COMPLAINT_LENGTH = 600


def answer_in(reply: str, schema: dict[str, Any], model: str) -> dict[str, Any]:
    """The JSON object that has most of what `schema` asks for, with every text redacted."""
    wanted = list(schema["properties"])
    text = _TRAILING_COMMA.sub(r"\1", _THINKING.sub("", reply))
    found: list[tuple[int, int, dict[str, Any]]] = []
    broken = 0  # the length of the longest JSON that cannot be read
    for length, value in _values(text):
        if isinstance(value, list):  # of one whole answer, or of the items that were asked for
            is_whole = len(value) == 1 and value[0].keys() & wanted
            value = value[0] if is_whole else {wanted[-1]: value}
        if value is None:
            broken = max(broken, length)
        else:
            has_items = bool(value.get(wanted[-1]))  # which chatter about the format has not
            found.append((len(value.keys() & wanted) + has_items * len(wanted), length, value))
    _, length, answer = max(reversed(found), key=lambda each: each[:2], default=(0, 0, {}))
    if broken > length:
        raise ModelError(
            f"the reply of {model} is cut off, or is broken JSON; try again, or use another model"
        )
    if not answer:
        raise no_answer(model, reply)
    safe: dict[str, Any] = rewritten(answer, lambda each: redact(clean(each)))
    return safe


def no_answer(model: str, reply: str, has_the_shape: bool = False) -> ModelError:
    """A program may report a limit as if it were the model's reply."""
    is_complaint = len(reply) < _COMPLAINT_LENGTH and not has_the_shape
    fault = (
        "answers nothing that was asked" if has_the_shape else "is not the JSON that was asked for"
    )
    return over_limit(model, reply if is_complaint else "") or ModelError(
        f"the reply of {model} {fault}{quoted(reply[:10_000])}; try again, or use another model"
    )


def rewritten(value: Any, change: Callable[[str], str], depth: int = _MAX_DEPTH) -> Any:
    """JSON data with each of its texts changed. What is nested past all reason is left out."""
    if isinstance(value, dict) and depth:
        return {change(name): rewritten(each, change, depth - 1) for name, each in value.items()}
    if isinstance(value, list) and depth:
        return [rewritten(each, change, depth - 1) for each in value]
    return change(value) if isinstance(value, str) else value if depth else None


def _values(text: str) -> Iterator[tuple[int, Any]]:
    """Each outermost JSON value with its length; None for one that cannot be read."""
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
            yield at - opening.start(), value
