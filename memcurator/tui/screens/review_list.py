"""The Review screen's list: lessons under their categories, then leads, then summaries."""

from collections.abc import Callable
from itertools import groupby
from typing import NamedTuple

from textual.content import Content

from memcurator.model.changes import Prune
from memcurator.model.topics import FOLDERS, is_global
from memcurator.review.item import Item, SummaryItem
from memcurator.review.open_review import OpenReview
from memcurator.text import count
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

Subject = Item | SummaryItem

MOST_LINES = 3
_MARKS = {
    "undecided": ("[ ]", MUTED),
    "approved": ("[+]", GOOD),
    "cited": ("[=]", GOOD),
    "merged": ("[~]", GOOD),
    "replacing": ("[~]", GOOD),
    "rejected": ("[-]", BAD),
}
_FLAG_STYLES = {"conflict": BAD, "overruled": BAD, "ready": GOOD, "lead": MUTED}
_SUMMARY_AUTHORS = {"assembled": "rules", "agent": "agent", "user": "edited"}


class Shown(NamedTuple):
    """What the user has asked to see beyond the shortlist."""

    weak: bool = False
    assembled: bool = False


class Row(NamedTuple):
    """A heading has no subject. The later lines of a wrapped candidate have a `number`."""

    subject: Subject | None
    heading: tuple[str, str] = ("", "")
    lines: int = 1
    number: int = 0

    @property
    def is_stop(self) -> bool:
        return self.subject is not None and not self.number

    @property
    def key(self) -> str:
        return self.subject.key if self.subject else ""


def rows(opened: OpenReview, shown: Shown, *, query: str, width: int, height: int) -> list[Row]:
    """Candidates wrap to as many lines as still leave the whole list in sight."""
    subjects = [each for each in _subjects(opened, shown) if has_words(_searchable(each), query)]
    found = []
    if subjects and not (query or opened.review.shown()):
        found.append(Row(None, (_why_empty(opened), "")))
    for section, members in groupby(subjects, key=lambda each: _section(opened, each)):
        group = list(members)
        tally = f"{sum(not each.undecided for each in group)}/{len(group)}"
        found += [Row(None, (section, tally)), *map(Row, group)]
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


def _subjects(opened: OpenReview, shown: Shown) -> list[Subject]:
    review = opened.review
    return [*review.shown(weak=shown.weak), *review.summaries(assembled=shown.assembled)]


def _searchable(subject: Subject) -> str:
    if isinstance(subject, Item):
        return f"{subject.outcome} {subject.topic}"
    return subject.summary.title


def _section(opened: OpenReview, subject: Subject) -> str:
    if isinstance(subject, SummaryItem):
        return "SUMMARIES" if opened.is_backlog else "SUMMARY"
    if subject.proposed.lead:
        return "LEADS: passages to put in your own words"
    return FOLDERS[subject.category].upper()


def _why_empty(opened: OpenReview) -> str:
    drafts = opened.review.drafts
    if all(draft.drafted and not draft.by_model for draft in drafts):
        return "The model found no lesson worth keeping."
    if any(not candidate.weak for draft in drafts for candidate in draft.candidates):
        return "No lesson is left to decide."
    return "Nothing cleared the bar."


def draw(opened: OpenReview, row: Row, width: int) -> Content:
    if row.subject is None:
        heading, tally = row.heading
        return spread((heading, HEADING if tally else "bold"), (tally, MUTED), width)
    lines = _lines(opened, row.subject, width, row.lines)
    return lines[row.number] if row.number < len(lines) else line()


def _lines(opened: OpenReview, subject: Subject | None, width: int, most: int) -> list[Content]:
    if subject is None:
        return [line()]
    flags = _flags(opened, subject)
    room = width - flags.cell_length - 1 if flags.plain else width
    text = _text(subject)
    if subject.choice == "rejected":
        text = text.stylize(f"strike {MUTED}")
    first, *rest = Block(text, line(_MARKS[subject.choice], " "), most).lines(room)
    return [spread(first, flags, width), *rest]


def _text(subject: Subject) -> Content:
    if isinstance(subject, SummaryItem):
        return line(subject.summary.title)
    if subject.is_passage:
        return line((f'"{subject.text}"', f"italic {MUTED}"))
    if isinstance(subject.proposed.change, Prune):
        return line(("Delete: ", BAD), subject.outcome)
    return line(subject.outcome)


def _flags(opened: OpenReview, subject: Subject) -> Content:
    """What the user did to it, who wrote it, and then whether it is ready or else why not."""
    if isinstance(subject, SummaryItem):
        return line((_SUMMARY_AUTHORS.get(subject.summary.author, "model"), MUTED))
    item, sessions = subject, len(subject.sessions)
    facts = {
        "pinned": item.pinned,
        "global": is_global(item.topic),
        f"x{sessions}": sessions > 1,
        "edited": item.edited,
        "you" if item.is_own else item.proposed.by: not (item.edited or opened.is_import),
    }
    flags = [(fact, MUTED) for fact, holds in facts.items() if holds]
    if state := _state(opened, item):
        flags.append((state, GOOD if item.target else _FLAG_STYLES.get(state, WARNING)))
    return Content(" ").join(map(line, flags))


def _state(opened: OpenReview, item: Item) -> str:
    if item.target:
        return item.choice
    if not item.undecided:
        is_overruled = item.choice == "approved" and opened.review.latest(item).overruled_by
        return "overruled" if is_overruled else ""
    if warnings := opened.warnings(item):
        return warnings[0]
    if item.proposed.weak and item.untouched:
        return "weak"
    return "" if opened.is_import else "ready"


def titles(opened: OpenReview, shown: Shown, key_for: Callable[[str], str]) -> tuple[str, str]:
    review = opened.review
    items = review.shown(weak=shown.weak)
    parts = (
        [f"{sum(not item.undecided for item in items)} of {len(items)} decided"] if items else []
    )
    if hidden := len(review.decisions.items) - len(items):
        parts.append(f"{hidden} more ({key_for('more')})")
    if unasked := len(review.decisions.summaries) - len(
        review.summaries(assembled=shown.assembled)
    ):
        parts.append(f"{count(unasked, 'summary')} ({key_for('summary')})")
    return opened.title, " | ".join(parts)


def nothing_to_review(opened: OpenReview, query: str, key_for: Callable[[str], str]) -> list[Block]:
    if query:
        return [nothing_matches(query)]
    decisions = opened.review.decisions
    hints = {
        "more": decisions.items and "shows what the rules picked out.",
        "summary": decisions.summaries and "offers a summary, assembled from the transcript.",
        "open": not opened.is_import and "opens the transcript.",
        "add": "adds an entry by hand.",
        "write": not opened.is_import and "marks the session as reviewed.",
    }
    return [
        Block((_why_empty(opened), "bold"), " "),
        Block(),
        *(Block(hint, (f" {key_for(action)} ", KEY)) for action, hint in hints.items() if hint),
    ]
