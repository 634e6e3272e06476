"""What several screens print alike: summaries, and what a change set does."""

from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import NamedTuple

from memcurator.matching import word_diff
from memcurator.model.history import (
    AliasDelta,
    Delta,
    EntryDelta,
    FileDelta,
    Hunk,
    RejectionDelta,
    SessionDelta,
)
from memcurator.model.memory import Entry, Summary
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
    day,
    difference,
    fit,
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
_AUTHORS = {
    "assembled": "assembled from the transcript, no model",
    "user": "edited by you",
    "agent": "proposed by the agent",
}


class Side(NamedTuple):
    title: str
    when: str
    text: str


def side_by_side(left: Side, right: Side, width: int, marks: bool, most: int = 5) -> list[Block]:
    """Two texts in two columns, with the words in which they differ marked."""
    width = max((width - 3) // 2, 1)

    def column(side: Side, text: Part) -> list[Part]:
        heading = line((side.title, f"bold {BAD}"), (f" {day(side.when)}", MUTED))
        return [heading, *Block(text, most=most).lines(width)]

    before, after = word_diff(left.text, right.text)
    columns = (
        column(left, difference(before, "-", marks)),
        column(right, difference(after, "+", marks)),
    )
    return [
        Block(line(fit(one, width), (" | ", MUTED), fit(other, width).rstrip()))
        for one, other in zip_longest(*columns, fillvalue="")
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


def delta_blocks(deltas: Iterable[Delta], *, marks: bool) -> list[Block]:
    deltas = sorted(deltas, key=lambda delta: isinstance(delta, SessionDelta))
    blocks = [block for delta in deltas[:DELTAS_SHOWN] for block in _delta(delta, marks)]
    rest = len(deltas) - DELTAS_SHOWN
    return [*blocks, remark(f"And {count(rest, 'more change')}.")] if rest > 0 else blocks


def _delta(delta: Delta, marks: bool) -> Iterator[Block]:
    match delta:
        case EntryDelta():
            yield from _entry_delta(delta, marks)
        case RejectionDelta(before=before, after=after) if rejection := after or before:
            yield _did("reject" if after else "unreject", MUTED, (rejection.text, MUTED), most=1)
        case SessionDelta():
            yield from _session_delta(delta)
        case FileDelta():
            yield from _file_delta(delta, marks)
        case AliasDelta(after=str(topic)):
            yield _did("alias", MUTED, f"{delta.key} now leads to {topic}")


def _file_delta(delta: FileDelta, marks: bool) -> Iterator[Block]:
    """Lines that go have their old numbers, and lines that come their new ones."""
    yield Block(line((delta.name, HEADING), ("  a new file" if delta.created else "", MUTED)))
    shift = 0
    for hunk in delta.hunks:
        old, new = _sides(hunk, marks)
        if hunk is not delta.hunks[0]:
            yield remark("    :")
        for at, text in enumerate(old, hunk.line + shift):
            yield Block(text, line((f"{at:>5} ", MUTED), ("- ", BAD)))
        for at, text in enumerate(new, hunk.line):
            yield Block(text, line((f"{at:>5} ", MUTED), ("+ ", GOOD)))
        shift += len(old) - len(new)
    yield Block()


def _sides(hunk: Hunk, marks: bool) -> tuple[list[Part], list[Part]]:
    old, new = ([bare(each) for each in split_lines(side)] for side in (hunk.before, hunk.after))
    if len(old) == len(new) == 1:
        was, now = word_diff(old[0], new[0])
        return [difference(was, "-", marks)], [difference(now, "+", marks)]
    return [(text, BAD) for text in old], [(text, GOOD) for text in new]


def _entry_delta(delta: EntryDelta, marks: bool) -> Iterator[Block]:
    before, after = delta.before, delta.after
    if after is None or after.pruned:
        gone = after or before
        verb = "fold" if after and after.merged_into else "prune"
        yield _did(verb, BAD, (gone.text if gone else "", MUTED))
    elif before is None or before.pruned:
        topic = (f"  {after.topic}, pinned" if after.pinned else f"  {after.topic}", "$primary")
        yield _did("restore" if before else "add", GOOD, line(after.text, topic))
    elif before.text != after.text:
        old, new = word_diff(before.text, after.text)
        yield _did("was", WARNING, difference(old, "-", marks))
        yield _did("now", WARNING, line(difference(new, "+", marks), _also(before, after)))
    else:
        yield _did("update", WARNING, line(after.text, _also(before, after)))


def _also(before: Entry, after: Entry) -> Part:
    gained = len(after.sources) - len(before.sources)
    changes = {
        f"moved to {after.topic}": after.topic != before.topic,
        f"now a {after.category}": after.category != before.category,
        f"{'+' if gained > 0 else '-'}{count(abs(gained), 'source')}": gained != 0,
        "pinned" if after.pinned else "unpinned": after.pinned != before.pinned,
        "confirmed": after.confirmed > before.confirmed,
    }
    return ("  " + ", ".join(text for text, holds in changes.items() if holds), "$primary")


def _session_delta(delta: SessionDelta) -> Iterator[Block]:
    old, new = (record.summary if record else None for record in (delta.before, delta.after))
    if new and new != old:
        yield _did("summary", GOOD, line(new.title, (f"  {authorship(new)}", "$primary")))
    elif old and not new:
        yield _did("remove", BAD, f"the summary {old.title}")
    was, now = (record.state if record else "" for record in (delta.before, delta.after))
    if (record := delta.after or delta.before) and (was != now or old == new):
        yield _did(
            "mark", MUTED, (f"as {now or 'not finished'}: {record.session.title}", MUTED), most=1
        )


def _did(verb: str, style: str, body: Part, most: int = 0) -> Block:
    return Block(body, (f"{verb:<9}", f"bold {style}"), most)
