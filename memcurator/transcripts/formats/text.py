"""Pasted text in which each turn opens with a label, such as `User:` or `**Assistant**`."""

import re
from collections import Counter
from collections.abc import Iterator

from memcurator.errors import MemcuratorError
from memcurator.language.markdown import code_lines
from memcurator.transcripts import source as limits
from memcurator.transcripts.builder import Builder
from memcurator.transcripts.errors import unrecognised
from memcurator.transcripts.formats.sections import without_rule
from memcurator.transcripts.formats.signatures import AGENT_LABELS, HUMAN_LABELS, LABELLED_TEXT
from memcurator.transcripts.source import Source

USUAL_LABELS = {"user", "human", "assistant"}
ASIDE_LABELS = {"System", "SYSTEM", "system", "Tool", "TOOL"}

_LABEL = re.compile(LABELLED_TEXT)
_HUMAN, _AGENT = re.compile(HUMAN_LABELS), re.compile(f"{AGENT_LABELS}|model")


def read(source: Source) -> Iterator[Builder]:
    lines = _lines(source)
    labels = _labels(lines)
    sides = {_side(label) for label in labels.values()}
    # One stray `user:` in a file of something else makes no conversation.
    opens_with_label = labels and not "".join(lines[: min(labels)]).strip()
    usual = any(_name(label) in USUAL_LABELS for label in labels.values())
    if not (sides >= {"human", "agent"} or (opens_with_label and usual)):
        raise unrecognised(source.name)
    session = Builder(source.with_calls)
    for (start, label), end in zip(labels.items(), [*list(labels)[1:], len(lines)], strict=True):
        quote = label["margin"] if ">" in label["margin"] else ""
        body = (
            line.removeprefix(quote).removeprefix(quote.strip()) for line in lines[start + 1 : end]
        )
        text = without_rule([lines[start][label.end() :], *body])
        if _side(label) == "human":
            session.prompt(text)
        elif _side(label) == "tool":
            session.result("", text)
        else:
            session.add("agent" if _side(label) == "agent" else "injected", text)
    yield session


def _lines(source: Source) -> list[str]:
    lines, room = [], limits.MAX_RECORD_BYTES
    for line in source.text_lines():
        lines.append(line)
        room -= len(line) + 64  # what a line costs to hold, however short
        if room < 0:
            raise MemcuratorError(f"{source.name} is too long for pasted text; split it")
    return lines


def _labels(lines: list[str]) -> dict[int, re.Match[str]]:
    """By line number. What looks like a label in code, or is unlike the others, is only text."""
    found = {number: label for number, line in enumerate(lines) if (label := _LABEL.match(line))}
    in_code = code_lines(lines, unclosed=False)
    found = {number: label for number, label in found.items() if number not in in_code} or found
    names = Counter(map(_name, found.values()))
    speakers = set(USUAL_LABELS)
    for side in (_HUMAN, _AGENT):
        used = [name for name, _ in names.most_common() if side.fullmatch(name)]
        if USUAL_LABELS.isdisjoint(used):
            speakers.update(used[:1])
    margins = (label["margin"] for label in found.values() if _name(label) in speakers)
    margin = min(margins, key=len, default="")
    return {
        number: label
        for number, label in found.items()
        if label["margin"] in (margin, f"{margin} ")  # a stray space, but no indentation or bullet
        if _name(label) in speakers or label["label"] in ASIDE_LABELS
    }


def _name(label: re.Match[str]) -> str:
    return label["label"].lower()


def _side(label: re.Match[str]) -> str:
    name = _name(label)
    return "human" if _HUMAN.fullmatch(name) else "agent" if _AGENT.fullmatch(name) else name
