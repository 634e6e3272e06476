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
_NO_WORDS = re.compile(r"\s*(?:```\w*\s*)?")
_GOES_ON = re.compile(r'\s*([]}]|,\s*["{[])')  # as JSON does after one of its parts
_TRAILING_COMMA = re.compile(r'("(?:[^"\\\n]|\\.)*+")|,(?=\s*[]}])')
_ADVICE = "try again, or use another model"
_MAX_OPENINGS = 200
_MAX_DEPTH = 12
_COMPLAINT_LENGTH = 600


def answer_in(reply: str, schema: dict[str, Any], model: str) -> dict[str, Any]:
    """The JSON object that has most of what `schema` asks for, with every text redacted."""
    wanted = list(schema["properties"])
    text = _TRAILING_COMMA.sub(r"\1", _THINKING.sub("", reply))
    values = [(span, _as_object(value, wanted)) for span, value in _values(text)]
    whole = [(span, value) for span, value in values if value is not None]

    def merit(at: int) -> tuple[bool, int, bool, float]:
        """Chatter about the format has no items, or comes later, or is much shorter."""
        span, value = whole[at]
        opens = bool(_NO_WORDS.fullmatch(text, 0, span.start))
        return bool(value.get(wanted[-1])), len(value.keys() & wanted), opens, len(span) / (at + 1)

    span, answer = whole[max(range(len(whole)), key=merit)] if whole else (range(0), {})
    for broken in (it for it, value in values if value is None):
        is_cut_short = broken.stop == len(text) and span.start > 0 and not answer.get(wanted[-1])
        if is_cut_short or len(broken) > len(span):
            raise ModelError(f"the reply of {model} is cut off, or is broken JSON; {_ADVICE}")
    if not answer or answer.get("error"):
        raise no_answer(model, reply)
    safe: dict[str, Any] = rewritten(answer, lambda each: redact(clean(each)))
    return safe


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
