"""What several screens print alike: summaries, and what a change set does."""

from collections.abc import Iterable, Iterator

from memcurator.matching import word_diff
from memcurator.model.history import Delta, FileDelta, Hunk
from memcurator.model.memory import Summary
from memcurator.review.effects import Effect, effects
from memcurator.text import count
from memcurator.text_file import bare, split_lines
from memcurator.tui.text import (
    BAD,
    GOOD,
    HEADING,
    MUTED,
    WARNING,
    Block,
    Part,
    difference,
    line,
    remark,
)

SPEAKERS = {
    "human": "you",
    "agent": "agent",
    "thought": "think",
    "tool": "tool",
    "injected": "auto",
}
DELTAS_SHOWN = 300
_OUTCOMES = {"Added": GOOD, "Restored": GOOD, "Changed": WARNING, "Merged": BAD, "Removed": BAD}
_AUTHORS = {
    "assembled": "assembled from the transcript, no model",
    "user": "edited by you",
    "agent": "proposed by the agent",
}


def comparison(old: str, new: str, labels: tuple[Part, Part], *, after: Part = "") -> list[Block]:
    """Two texts, with the words in which they differ marked."""
    was, now = word_diff(old, new)
    return [
        Block(difference(was, "-"), labels[0]),
        Block(line(difference(now, "+"), after), labels[1]),
    ]


def summary_blocks(summary: Summary) -> list[Block]:
    blocks = [Block((summary.title, "bold"))]
    for text in summary.text.splitlines():
        label, colon, rest = text.partition(": ")
        is_label = colon and label.isalpha() and len(label) < 10
        blocks.append(Block(rest, (f"{label:<10}", MUTED)) if is_label else Block(text))
    return blocks


def authorship(summary: Summary) -> str:
    author = _AUTHORS.get(summary.author, f"drafted by {summary.author}")
    return f"{author}, approved automatically" if summary.automatic else author


def delta_blocks(deltas: Iterable[Delta]) -> list[Block]:
    found = sorted(effects(deltas), key=lambda effect: effect.outcome == "Noted")
    return effect_blocks(found)


def effect_blocks(found: Iterable[Effect]) -> list[Block]:
    found = list(found)
    blocks = [block for effect in found[:DELTAS_SHOWN] for block in _effect(effect)]
    rest = len(found) - DELTAS_SHOWN
    return [*blocks, remark(f"And {count(rest, 'more change')}.")] if rest > 0 else blocks


def _effect(effect: Effect) -> Iterator[Block]:
    if isinstance(effect.delta, FileDelta):
        yield from _file_delta(effect.delta)
        return
    style = _OUTCOMES.get(effect.outcome, MUTED)
    label = "Summary" if effect.kind == "summary" and style == GOOD else effect.outcome
    gutter, indent = (f"{label:<9}", f"bold {style}"), " " * 9
    facts = [effect.topic] if effect.kind == "entry" else []
    aside = (f"  {', '.join([*facts, *effect.notes])}", "$primary")
    if effect.before:
        labels = gutter, (f"{'to':<9}", MUTED)
        yield from comparison(effect.before, effect.text, labels, after=aside)
    else:
        text = (effect.text, "" if style in (GOOD, WARNING) else MUTED)
        yield Block(line(text, aside), gutter, 0 if effect.kind == "entry" else 2)
    yield from (Block((each, "$accent"), indent) for each in effect.triggers)


def _file_delta(delta: FileDelta) -> Iterator[Block]:
    """Lines that go have their old numbers, and lines that come their new ones."""
    yield Block(line((delta.name, HEADING), ("  a new file" if delta.created else "", MUTED)))
    shift = 0
    for hunk in delta.hunks:
        old, new = _sides(hunk)
        if hunk is not delta.hunks[0]:
            yield remark("      :")
        for at, text in enumerate(old, hunk.line + shift):
            yield Block(text, line(("-", BAD), (f"{at:>4} | ", MUTED)))
        for at, text in enumerate(new, hunk.line):
            yield Block(text, line(("+", GOOD), (f"{at:>4} | ", MUTED)))
        shift += len(old) - len(new)
    yield Block()


def _sides(hunk: Hunk) -> tuple[list[Part], list[Part]]:
    old, new = ([bare(each) for each in split_lines(side)] for side in (hunk.before, hunk.after))
    if len(old) == len(new) == 1:
        was, now = word_diff(old[0], new[0])
        return [difference(was, "-")], [difference(now, "+")]
    return [(text, BAD) for text in old], [(text, GOOD) for text in new]
