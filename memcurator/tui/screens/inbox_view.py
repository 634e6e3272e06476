"""What the Inbox prints."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from textual.content import Content

from memcurator.inbox.inbox import Row
from memcurator.model.draft import Candidate
from memcurator.text import count
from memcurator.tui.text import (
    GOOD,
    KEY,
    MUTED,
    WARNING,
    Block,
    Part,
    day,
    day_and_time,
    fit,
    line,
    nothing_matches,
    remark,
    size,
    spread,
)

if TYPE_CHECKING:
    from memcurator.transcripts.discovery import Place

WIDE = 96
_STATE_STYLES = {"new": GOOD, "in progress": WARNING, "grown": WARNING}


def session_row(row: Row, width: int, with_project: bool) -> Content:
    session, quiet = row.session, "" if row.unreviewed else MUTED
    title = line(
        (f"{row.project}: " * with_project, "$primary"),
        (f"({row.folded}) " * bool(row.folded), MUTED),
        (session.title, quiet),
    )
    lessons = count(row.candidates, "lesson") if row.candidates else "-"
    weight = size(row.size) if row.size else "no file"
    brief = " ".join(day(session.updated).split()[-2:]).rjust(8)
    facts = line(
        (f"{lessons:>10} ", "bold" if row.candidates and row.unreviewed else MUTED),
        fit((session.format, MUTED), 12),
        (f"{day_and_time(session.updated):>12}{weight:>9}" if width >= WIDE else brief, MUTED),
    )
    state = fit((row.state, _STATE_STYLES.get(row.state, MUTED)), 12)
    return spread(state + title, facts, width)


def searchable(row: Row) -> str:
    session = row.session
    return f"{session.title} {session.format} {session.id} {row.state} {row.project}"


def origin(row: Row) -> str:
    facts = [row.session.branch, count(row.turns, "turn") * bool(row.turns)]
    return " | ".join(filter(None, [*facts, size(row.size) if row.size else "no transcript file"]))


def lessons(row: Row, waiting: Sequence[Candidate]) -> list[Block]:
    if row.state == "reviewed":
        return [remark("Reviewed. If the session grows, only what is new will be offered.")]
    if not waiting:
        return [remark("Nothing here cleared the bar. Open it for its summary or its transcript.")]
    return [Block(each.text, (f"{each.category:<11}", MUTED), most=1) for each in waiting]


def waiting(rows: Sequence[Row], among: Row | None, backlog_key: str) -> Part:
    """`among` is the current row where several projects are listed: the queue is its project's."""
    open_rows = [row for row in rows if row.unreviewed and row.candidates]
    if not open_rows:
        return ("No lesson is waiting.", MUTED) if rows else ""
    total = sum(row.candidates for row in open_rows)
    text = f"{count(total, 'lesson')} in {count(len(open_rows), 'session')}. "
    which = f"{among.project}'s" if among else "the"
    return line((text, MUTED), (backlog_key, KEY), (f" reviews {which} best ten together.", MUTED))


def all_hidden(query: str, unfold_key: str) -> list[Block]:
    if query:
        return [nothing_matches(query)]
    return [
        Block(
            f"Only trivial, subagent or headless sessions are here. {unfold_key} shows them.", " "
        )
    ]


def nothing_found(
    places: Sequence["Place"], elsewhere: int, key_for: Callable[[str], str]
) -> list[Block]:
    home = str(Path.home())
    others = f"shows {count(elsewhere, 'session')} of other projects, or of none."
    return [
        Block(("No session was found for this project yet.", "bold"), " "),
        Block(),
        Block("opens any transcript file.", (f" {key_for('add')} ", KEY)),
        *[Block(others, (f" {key_for('next_view')} ", KEY))] * bool(elsewhere),
        Block("imports the rules that you already have.", (f" {key_for('set_up')} ", KEY)),
        Block(),
        Block(("Looked in these places; the `folders` setting adds more:", MUTED), " "),
        *(Block((str(place.path).replace(home, "~", 1), MUTED), "   ") for place in places),
    ]
