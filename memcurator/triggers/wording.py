"""Triggers for people: as a sentence to read, and as a line to edit."""

import json
import re
from collections.abc import Iterable

import msgspec

from memcurator.errors import MemcuratorError
from memcurator.model.triggers import CONDITIONS, MOMENTS, Trigger, checked

EXAMPLE = 'stop runs "git commit*" after_editing "src/**" unless_ran "make test*"; asked "refund"'

_PHRASES = {
    "runs": "{}",
    "edits": "an edit to {}",
    "asked": "a prompt that says {}",
    "fails": "a command that fails with {}",
    "writes": " that holds {}",
    "unless_writes": ", unless it holds {}",
    "on_branch": " on branch {}",
    "after_editing": " after an edit to {}",
    "unless_edited": ", unless {} was edited",
    "unless_ran": ", unless {} ran",
}
_KEYWORDS = (*MOMENTS, *CONDITIONS, "stop")
_WORD = re.compile(r'"(?:\\.|[^"\\])*"|;|[^\s;"]+|"')


def sentence(trigger: Trigger) -> str:
    """Such as: stops `git commit*` after an edit to `src/**`, unless `make test*` ran."""
    fields = sorted(trigger.patterns.items(), key=lambda field: field[0].startswith("unless"))
    said = "".join(_PHRASES[name].format(_either(patterns)) for name, patterns in fields)
    return f"{'stops' if trigger.stop else 'reminds at'} {said}"


def as_line(when: Iterable[Trigger]) -> str:
    """In the form of `EXAMPLE`, which `parse_line` reads."""
    return "; ".join(
        ("stop " if trigger.stop else "")
        + " ".join(" ".join([name, *map(_word, its)]) for name, its in trigger.patterns.items())
        for trigger in when
    )


def parse_line(line: str) -> tuple[Trigger, ...]:
    """An empty line has no triggers. An error names the word or the field at fault."""
    triggers: list[dict[str, list[str]]] = [{}]
    field = ""
    for word in _WORD.findall(line):
        if word == ";":
            triggers, field = [*triggers, {}], ""
        elif word in _KEYWORDS:
            triggers[-1].setdefault(field := word, [])
        elif field in ("", "stop") or (word.startswith("unless_") and word.isidentifier()):
            raise MemcuratorError(f"`{word}` is none of {', '.join(_KEYWORDS)}")
        elif field in ("runs", "unless_ran", "fails") and triggers[-1][field] and word[0] != '"':
            raise MemcuratorError(f'put each pattern of `{field}` in quotes, as in "git commit*"')
        else:
            triggers[-1][field].append(_pattern(word))
    return checked(map(_trigger, filter(None, triggers)))


def parse_when(text: str) -> tuple[Trigger, ...]:
    """From JSON, or else from a line."""
    if not text.lstrip().startswith(("[", "{")):
        return parse_line(text)
    try:
        given = msgspec.json.decode(text, type=list[Trigger] | Trigger)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise MemcuratorError(f"these are no triggers: {error}") from error
    return checked(given if isinstance(given, list) else [given])


def _trigger(fields: dict[str, list[str]]) -> Trigger:
    patterns = {name: tuple(given) for name, given in fields.items() if name != "stop"}
    if bare := [name for name, given in patterns.items() if not given]:
        raise MemcuratorError(f"`{bare[0]}` needs a pattern after it")
    return Trigger(stop="stop" in fields).with_patterns(patterns)


def _word(pattern: str) -> str:
    return json.dumps(pattern, ensure_ascii=False)


def _pattern(word: str) -> str:
    try:
        return str(json.loads(word)) if word.startswith('"') else word
    except ValueError:
        raise MemcuratorError(f"{word} has an open quote, or a \\ that is not doubled") from None


def _either(patterns: tuple[str, ...]) -> str:
    *others, last = (f"`{pattern}`".replace("\n", "\\n") for pattern in patterns)
    return f"{', '.join(others)} or {last}" if others else last
