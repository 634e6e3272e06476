"""What the Inbox prints."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from textual.content import Content

from memcurator.curator import Curator
from memcurator.inbox.inbox import Row, Tally
from memcurator.model.draft import Candidate
from memcurator.model.memory import Memory, Summary
from memcurator.model.proposal import YOURS, Proposal
from memcurator.text import count
from memcurator.tui.text import (
    BAD,
    GOOD,
    KEY,
    MUTED,
    WARNING,
    Block,
    KeyFor,
    day,
    day_and_time,
    fit,
    hints,
    line,
    remark,
    size,
    spread,
)

if TYPE_CHECKING:
    from memcurator.transcripts.discovery import Place

WIDE = 96
STATE_WIDTH = 13
LISTED = 30
_STATE_STYLES = {
    "drafted": f"bold {GOOD}",
    "draft failed": f"bold {BAD}",
    "drafting": WARNING,
    "in progress": WARNING,
    "continued": WARNING,
}


class Origin(NamedTuple):
    """All that waits from one source that is no session."""

    title: str
    proposals: list[Proposal]
    undecided: int


def origins(offered: Sequence[Proposal], curator: Curator) -> list[Origin]:
    """With the user's own edits last. One that no longer fits is theirs to decide again."""
    found: dict[str, list[Proposal]] = {}
    for each in (*offered, *(it for it in curator.queue.touched.values() if it.origin == YOURS)):
        found.setdefault(each.origin, []).append(each)
    decided = set()
    if curator.queue.touched:  # planning is slow to load, and the first frame can do without
        curator.staged.refresh()
        decided = {each.id for each in curator.staged.decided}
    return [Origin(it, own, sum(p.id not in decided for p in own)) for it, own in found.items()]


def origin_row(origin: Origin, width: int) -> Content:
    state = (f"{origin.undecided:,} to decide", f"bold {WARNING}")
    waiting = fit(state if origin.undecided else ("to write", MUTED), STATE_WIDTH)
    first = (f"  {origin.proposals[0].text}", MUTED)
    return fit(line(waiting, (origin.title, "bold"), first), width)


def proposals(origin: Origin) -> list[Block]:
    listed = origin.proposals[:LISTED]
    column = max(len(each.group) for each in listed) + 2
    return [Block(each.text, (each.group.ljust(column), MUTED), most=2) for each in listed]


def session_row(row: Row, width: int, in_hand: Sequence[str], *, with_project: bool) -> Content:
    """`in_hand` holds the sessions that the model has yet to draft, the present one first."""
    session, label = row.session, row.label
    if session.key in in_hand:
        label = "drafting" if session.key == in_hand[0] else "queued"
    title = line(
        (f"{row.project}: " if with_project else "", "$primary"),
        (f"({row.folded}) " if row.folded else "", MUTED),
        row.title,
    )
    lessons = count(row.lessons, "lesson") if row.lessons and row.unreviewed else ""
    when = " ".join(day(session.updated).split()[-2:]).rjust(8)
    if width >= WIDE:
        when = f"{session.format:<12}{day_and_time(session.updated):>12}"
    state = fit((label, _STATE_STYLES.get(label, MUTED)), STATE_WIDTH)
    return spread(state + title, line((f"{lessons:>10} ", "bold"), (when, MUTED)), width)


def heading(row: Row) -> str:
    return f"Drafted by {row.model}" if row.model else row.label.capitalize()


def facts(row: Row) -> str:
    turns = count(row.turns, "turn") if row.turns else ""
    file = size(row.size) if row.size else "no transcript file"
    return " | ".join(filter(None, [row.session.format, row.session.branch, turns, file]))


def session(
    row: Row, lessons: Sequence[Candidate], summary: Summary | None, memory: Memory, key_for: KeyFor
) -> list[Block]:
    from memcurator.tui.common_view import summary_blocks

    if not row.unreviewed:
        key = row.session.key
        given = [it for it in memory.live if any(source.session == key for source in it.sources)]
        blocks = summary_blocks(summary) if summary else []
        blocks += [Block(entry.text, (f"{'Gave':<10}", MUTED)) for entry in given]
        return blocks or [remark("Nothing was kept. If it goes on, what is new will be offered.")]
    blocks = [Block(each.text, (f"{each.category:<11}", MUTED), most=2) for each in lessons]
    if row.failure:
        again = Block(hints(key_for, draft="tries again"))
        return [remark(f"The draft failed: {row.failure}", BAD), again, *blocks]
    if row.model:
        return blocks or [remark("No lesson waits. Open it for its summary or its transcript.")]
    return blocks or [
        remark("No model has read it. Open it for passages that may be worth a look.")
    ]


def next_steps(tally: Tally, can_draft: bool, waits: bool, key_for: KeyFor) -> Content:
    draft = "drafts" if can_draft and tally.undrafted else ""
    steps = hints(key_for, backlog="reviews the best" if waits else "", draft=draft)
    return line((f"{tally}. " if str(tally) else "", MUTED), steps)


def all_done(reviewed: bool, key_for: KeyFor) -> list[Block]:
    if reviewed:
        return [Block("No session has been reviewed yet.", " ")]
    steps = {"sessions": "lists the reviewed sessions.", "memory": "shows what is stored."}
    return [Block(("Nothing waits.", "bold"), " "), Block(), *_steps(steps, key_for)]


def nothing_found(places: Sequence["Place"], elsewhere: int, key_for: KeyFor) -> list[Block]:
    home = str(Path.home())
    steps = {
        "audit": "shows what your agents load from the rule files that you have.",
        "set_up": "sets an agent up, so that its sessions start with what you approve.",
        "add": "opens any transcript file.",
    }
    if elsewhere:
        steps["next_view"] = f"shows {count(elsewhere, 'session')} of other projects, or of none."
    return [
        Block(("No session was found for this project yet.", "bold"), " "),
        Block(),
        *_steps(steps, key_for),
        Block(),
        Block(("Looked in these places; the `folders` setting adds more:", MUTED), " "),
        *(Block((str(place.path).replace(home, "~", 1), MUTED), "   ") for place in places),
    ]


def _steps(steps: dict[str, str], key_for: KeyFor) -> list[Block]:
    return [Block(does, (f" {key_for(action)} ", KEY)) for action, does in steps.items()]
