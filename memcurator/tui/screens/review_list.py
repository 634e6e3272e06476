"""The Review screen's list: candidates under their categories, then the summary."""

from collections.abc import Callable
from itertools import groupby
from typing import NamedTuple

from textual.content import Content

from memcurator.model.changes import Prune
from memcurator.model.topics import FOLDERS, is_global
from memcurator.review.item import Item
from memcurator.review.open_review import OpenReview
from memcurator.tui.text import (
    BAD,
    GOOD,
    HEADING,
    KEY,
    MUTED,
    WARNING,
    Block,
    has_words,
    line,
    nothing_matches,
    spread,
)

SUMMARY = "summary"
MOST_LINES = 3
_MARKS = {
    "undecided": ("[ ]", MUTED),
    "approved": ("[+]", GOOD),
    "cited": ("[=]", GOOD),
    "merged": ("[~]", GOOD),
    "replacing": ("[~]", GOOD),
    "rejected": ("[-]", BAD),
}


class Row(NamedTuple):
    """A heading has no subject. The later lines of a wrapped candidate have a `number`."""

    subject: Item | str | None
    heading: tuple[str, str] = ("", "")
    lines: int = 1
    number: int = 0

    @property
    def is_stop(self) -> bool:
        return self.subject is not None and not self.number

    @property
    def key(self) -> str:
        return self.subject.key if isinstance(self.subject, Item) else self.subject or ""


def rows(opened: OpenReview, *, weak: bool, query: str, width: int, height: int) -> list[Row]:
    """Candidates wrap to as many lines as still leave the whole list in sight."""
    shown = opened.review.shown(weak=weak)
    items = [item for item in shown if has_words(f"{item.outcome} {item.topic}", query)]
    found = []
    for category, members in groupby(items, key=lambda item: item.category):
        group = list(members)
        tally = f"{sum(not item.undecided for item in group)}/{len(group)}"
        found += [Row(None, (FOLDERS[category].upper(), tally)), *map(Row, group)]
    if opened.review.decisions.summary and not query.strip():
        found += [Row(None, ("SESSION" if found else "NOTHING CLEARED THE BAR", "")), Row(SUMMARY)]
    if len(found) >= height:
        return found
    needed = [len(_lines(opened, row.subject, width, MOST_LINES)) for row in found]
    most = max(
        n for n in range(1, MOST_LINES + 1) if sum(min(n, each) for each in needed) <= height
    )
    return [
        row._replace(lines=most, number=number)
        for row, lines in zip(found, needed, strict=True)
        for number in range(min(lines, most))
    ]


def draw(opened: OpenReview, row: Row, width: int) -> Content:
    if row.subject is None:
        return spread((row.heading[0], HEADING), (row.heading[1], MUTED), width)
    lines = _lines(opened, row.subject, width, row.lines)
    return lines[row.number] if row.number < len(lines) else line()


def _lines(opened: OpenReview, subject: Item | str | None, width: int, most: int) -> list[Content]:
    if isinstance(subject, Item):
        mark, flags = _MARKS[subject.choice], _flags(opened, subject)
        style = f"strike {MUTED}" if subject.choice == "rejected" else ""
        deletes = ("Delete: " * isinstance(subject.proposed.change, Prune), BAD)
        text = line(deletes, (subject.outcome, style))
    elif subject and (summary := opened.review.decisions.summary):
        mark = _MARKS["approved" if opened.review.decisions.summary_approved else "undecided"]
        text, flags = line("Summary: ", summary.title), line()
    else:
        return [line()]
    room = width - flags.cell_length - bool(flags.plain)
    first, *rest = Block(text, line(mark, " "), most).lines(room)
    return [spread(first, flags, width), *rest]


def _flags(opened: OpenReview, item: Item) -> Content:
    own = {"pinned": item.pinned, "global": is_global(item.topic), "edited": item.edited}
    flags = [(flag, MUTED) for flag, holds in own.items() if holds]
    if item.undecided:
        warnings = opened.warnings(item)[:1] or ["weak"] * item.proposed.weak
        flags += [(flag, BAD if flag == "conflict" else WARNING) for flag in warnings]
    elif item.target:
        flags.append((item.choice, GOOD))
    return Content(" ").join(map(line, flags))


def titles(opened: OpenReview, weak: bool, more_key: str) -> tuple[str, str]:
    shown = opened.review.shown(weak=weak)
    hidden = len(opened.review.decisions.items) - len(shown)
    tally = f"{sum(not item.undecided for item in shown)} of {len(shown)} decided"
    return opened.title, tally + f" | {hidden} weaker ({more_key})" * bool(hidden)


def nothing_to_review(query: str, key_for: Callable[[str], str]) -> list[Block]:
    if query:
        return [nothing_matches(query)]
    return [
        Block(("Nothing cleared the bar.", "bold"), " "),
        Block(),
        Block("opens the transcript.", (f" {key_for('open')} ", KEY)),
        Block("adds an entry by hand.", (f" {key_for('add')} ", KEY)),
        Block("marks the session as reviewed.", (f" {key_for('write')} ", KEY)),
    ]
