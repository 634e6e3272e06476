"""The Review screen's list: every proposal in full, under its heading."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from textual.content import Content

from memcurator.model.proposal import YOURS, Proposal
from memcurator.model.topics import is_global
from memcurator.review import amending
from memcurator.review.review import Review
from memcurator.tui.screens.review_view import Tested
from memcurator.tui.text import BAD, GOOD, HEADING, MUTED, WARNING, Block, fit, line, spread

MOST_WRAPPED = 300  # a longer list has a line for each, laid out only when it comes into view
PASSAGE_LINES, MOST_LINES = 3, 10
_MARKS = {
    "undecided": ("[ ]", MUTED),
    "approved": ("[+]", GOOD),
    "cited": ("[=]", GOOD),
    "merged": ("[~]", GOOD),
    "rejected": ("[-]", BAD),
}


class Row(NamedTuple):
    """One line on screen. A heading has no proposal, and a wrapped line has a `number`."""

    proposal: Proposal | None
    content: Content | None = None
    number: int = 0

    @property
    def is_stop(self) -> bool:
        return self.proposal is not None and not self.number

    @property
    def id(self) -> str:
        return self.proposal.id if self.proposal else ""


def rows(
    review: Review, groups: Mapping[str, Sequence[Proposal]], tested: Tested, width: int
) -> list[Row]:
    found, is_short = [], sum(map(len, groups.values())) <= MOST_WRAPPED
    for group, members in groups.items():
        tally = f"{sum(not each.undecided for each in members)}/{len(members)}"
        found.append(Row(None, spread((group, HEADING), (tally, MUTED), width)))
        for each in members:
            lines = _block(review, each, tested).lines(width) if is_short else [None]
            found += [Row(each, content, number) for number, content in enumerate(lines)]
    return found


def draw(review: Review, row: Row, tested: Tested, width: int) -> Content:
    if row.content is None and row.proposal:
        block = _block(review, row.proposal, tested)
        return fit(line(block.gutter, block.body), width)
    return row.content or line()


def _block(review: Review, proposal: Proposal, tested: Tested) -> Block:
    text = line(amending.headline(proposal))
    is_passage = proposal.kind == "passage" and not proposal.edited
    if is_passage:
        text = line((f'"{text.plain}"', f"italic {MUTED}"))
    if proposal.choice == "rejected":
        text = text.stylize(f"strike {MUTED}")
    mark = ("[!]", WARNING) if proposal.id in review.staged.obstacles else _MARKS[proposal.choice]
    most = PASSAGE_LINES if is_passage else MOST_LINES
    return Block(line(text, *_tags(review, proposal, tested)), line(mark, " "), most)


def _tags(review: Review, proposal: Proposal, tested: Tested) -> list[tuple[str, str]]:
    """Only what is unusual."""
    add, when = amending.addition(proposal), amending.triggers_of(proposal)
    facts = {
        "pinned": add and add.pinned,
        "global": add and is_global(add.topic),
        f"in {len(proposal.sessions)} sessions": add and proposal.sessions[1:],
        "stops" if any(each.stop for each in when) else "reminds": when,
        "edited": proposal.edited,
    }
    tags = [(fact, MUTED) for fact, holds in facts.items() if holds]
    if proposal.group == YOURS:  # its words alone do not say whether they go or stay
        tags += [(each.label.partition(' "')[0].lower(), MUTED) for each in proposal.options]
    if when and (result := tested(when)) and result.fires_in_most:
        tags.append(("in most sessions", WARNING))
    if proposal.undecided or proposal.id in review.staged.obstacles:
        tags = [*((each.mark, WARNING) for each in review.cautions(proposal)[:2]), *tags]
    return [(f" ({tag})", style) for tag, style in tags]
