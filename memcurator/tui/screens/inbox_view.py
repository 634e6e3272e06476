"""What the Inbox prints."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from textual.content import Content

from memcurator.inbox.inbox import Row, Tally, lessons_and_leads
from memcurator.inbox.index import is_lesson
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

KeyFor = Callable[[str], str]

WIDE = 96
STATE_WIDTH = 12
_STATE_STYLES = {
    "drafted": f"bold {GOOD}",
    "drafting": WARNING,
    "in progress": WARNING,
    "grown": WARNING,
    "new": "",
}


def session_row(row: Row, width: int, queue: Sequence[str], *, with_project: bool) -> Content:
    """`queue` holds the sessions that the model has yet to draft, the one in hand first."""
    session, label = row.session, row.label
    if session.key in queue:
        label = "drafting" if session.key == queue[0] else "queued"
    title = line(
        (f"{row.project}: " if with_project else "", "$primary"),
        (f"({row.folded}) " if row.folded else "", MUTED),
        (row.title, "" if row.unreviewed else MUTED),
    )
    offered = lessons_and_leads(row) or "-"
    if width >= WIDE:
        offered = offered.rjust(19)
        when = f"{day_and_time(session.updated):>12}{size(row.size) if row.size else 'no file':>9}"
    else:
        offered = offered.partition(",")[0].rjust(10)
        when = " ".join(day(session.updated).split()[-2:]).rjust(8)
    facts = line(
        (f"{offered} ", "bold" if row.lessons and row.unreviewed else MUTED),
        fit((session.format, MUTED), 12),
        (when, MUTED),
    )
    state = fit((label, _STATE_STYLES.get(label, MUTED)), STATE_WIDTH)
    return spread(state + title, facts, width)


def team_row(changes: int, width: int) -> Content:
    state = fit(("incoming", f"bold {WARNING}"), STATE_WIDTH)
    return spread(state + line("From your team"), (count(changes, "change"), "bold"), width)


def team_details(exports: Sequence[Path], root: Path) -> list[Block]:
    names = (path.relative_to(root) if path.is_relative_to(root) else path for path in exports)
    return [
        Block("The exported memory has changes that your store lacks, in:"),
        *(Block(name.as_posix(), "  ") for name in names),
    ]


def team_step(changes: int, key_for: KeyFor) -> Content:
    return _next_step(key_for("open"), f"reviews your team's {count(changes, 'change')}.")


def heading(row: Row) -> str:
    offered = lessons_and_leads(row) or "Nothing waiting"
    return f"{offered}, drafted by {row.model}" if row.model else offered


def origin(row: Row) -> str:
    facts = [
        row.session.branch,
        count(row.turns, "turn") if row.turns else "",
        size(row.size) if row.size else "no transcript file",
    ]
    return " | ".join(filter(None, facts))


def shortlist(row: Row, candidates: Sequence[Candidate]) -> list[Block]:
    if row.state == "reviewed":
        return [remark("Reviewed. If the session grows, only what is new will be offered.")]
    if not candidates:
        finder = "The model found nothing worth keeping" if row.model else "The rules found nothing"
        return [remark(f"{finder}. Open it for its summary or its transcript.")]
    return [_candidate(each) for each in sorted(candidates, key=is_lesson, reverse=True)]


def _candidate(candidate: Candidate) -> Block:
    if is_lesson(candidate):
        return Block(candidate.text, (f"{candidate.category:<11}", MUTED), most=1)
    return Block((f'"{candidate.text}"', f"italic {MUTED}"), (f"{'lead':<11}", MUTED), most=1)


def not_drafted_yet(key_for: KeyFor) -> list[Block]:
    return [remark(f"Not drafted yet. {key_for('draft')} offers the models that are here.")]


def waiting(rows: Sequence[Row], among: Row | None, key_for: KeyFor, *, has_model: bool) -> Part:
    """`among` is the current row where several projects are listed: a key acts on its project."""
    tally = Tally.of(rows)
    if not (offered := lessons_and_leads(tally)):
        said = "No lesson is waiting. " if rows else ""
    else:
        sessions = sum(row.unreviewed and not row.folded and row.candidates > 0 for row in rows)
        said = f"{offered} in {count(sessions, 'session')}. "
    which = f"{among.project}'s" if among else "the"
    if has_model and tally.undrafted:
        step = f"drafts {which} sessions" if among else f"drafts the {tally.undrafted} undrafted"
        return line((said, MUTED), _next_step(key_for("draft"), f"{step}."))
    if offered:
        step = f"reviews {which} best ten together."
        return line((said, MUTED), _next_step(key_for("backlog"), step))
    return said, MUTED


def while_drafting(current: Row | None, key_for: KeyFor) -> Content:
    stop = _next_step(key_for("draft"), "stops.")
    if current and current.model and current.lessons and current.unreviewed:
        return _next_step(key_for("open"), "reviews this one now; ") + stop
    return stop


def _next_step(key: str, does: str) -> Content:
    return line((key, KEY), (f" {does}", MUTED))


def all_hidden(query: str, unfold_key: str) -> list[Block]:
    if query:
        return [nothing_matches(query)]
    return [
        Block(
            f"Only trivial, subagent or headless sessions are here. {unfold_key} shows them.", " "
        )
    ]


def nothing_found(places: Sequence["Place"], elsewhere: int, key_for: KeyFor) -> list[Block]:
    home = str(Path.home())
    steps = {"add": "opens any transcript file."}
    if elsewhere:
        steps["next_view"] = f"shows {count(elsewhere, 'session')} of other projects, or of none."
    steps["audit"] = "shows what your agents load from the rule files that you have."
    return [
        Block(("No session was found for this project yet.", "bold"), " "),
        Block(),
        *(Block(does, (f" {key_for(action)} ", KEY)) for action, does in steps.items()),
        Block(),
        Block(("Looked in these places; the `folders` setting adds more:", MUTED), " "),
        *(Block((str(place.path).replace(home, "~", 1), MUTED), "   ") for place in places),
    ]
