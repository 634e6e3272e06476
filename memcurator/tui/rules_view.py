"""How Memory and Audit print a rule's flags and its record."""

from collections.abc import Mapping, Sequence

from memcurator.inbox.record.track import LEGEND, STRIP_LENGTH, Track
from memcurator.model.proposal import Proposal
from memcurator.tui.text import (
    BAD,
    GOOD,
    MUTED,
    WARNING,
    Block,
    KeyFor,
    Part,
    fit,
    heading,
    hints,
    labelled,
    line,
    remark,
)

QUOTES_SHOWN = 3
_STYLES = {"+": GOOD, "x": f"bold {BAD}", "r": WARNING, "o": f"bold {WARNING}"}


def strip(track: Track | None) -> Part:
    """How a rule fared in the latest sessions, a character for each."""
    marks = track.strip if track and track.looked else ""
    return line(*((mark, _STYLES.get(mark, MUTED)) for mark in marks))


def mark(flags: Sequence[Proposal]) -> Part:
    return (f"{flags[0].group.lower()} ", WARNING) if flags else ""


def flag(proposal: Proposal, place: str) -> list[Block]:
    """The rule at `place` is on screen already."""
    blocks = [Block(line((f"{proposal.group}: ", f"bold {WARNING}"), (proposal.reason, WARNING)))]
    if place != proposal.places[0]:
        blocks.append(labelled("other", proposal.text, most=3))
    for each in proposal.evidence[:QUOTES_SHOWN]:
        if each.ref != place:
            where = (f"{each.ref}  " if ":" in each.ref else "", "$primary")
            blocks.append(Block(line(where, each.quote), ("| ", MUTED), most=4))
    return blocks


def fared(track: Track | None, key_for: KeyFor) -> list[Block]:
    if not (track and track.looked):
        return []
    quotes = hints(key_for, record="quotes" if track.reported else "")
    return [labelled("record", line(strip(track), f"  {track.summary}  ", quotes))]


def overview(homes: Mapping[str, str], tracks: Sequence[Track], key_for: KeyFor) -> list[Block]:
    if not homes:
        drafts = f"{key_for('draft')} in the Inbox ({key_for('inbox')})"
        return [Block(f"The record is gathered as a model drafts your sessions: {drafts}.")]
    blocks = [remark(LEGEND)]
    for home, said in homes.items():
        own = (it for it in tracks if (it.rule.file or "Memory") == home and it.looked)
        blocks += [Block(), heading(home), Block(said)]
        for track in sorted(own, key=lambda track: track.sort_key):
            blocks.append(Block(track.rule.text, fit(strip(track), STRIP_LENGTH + 3), most=2))
    return blocks
