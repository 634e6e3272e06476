"""What is printed about one proposal: what it would do, what is close to it, and its evidence."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from memcurator.errors import MemcuratorError
from memcurator.inbox.excerpt import Transcripts
from memcurator.matching import shared_words
from memcurator.model.draft import Evidence
from memcurator.model.proposal import Proposal
from memcurator.model.transcript import Turn
from memcurator.model.triggers import Trigger
from memcurator.review import amending
from memcurator.review.closeness import Close
from memcurator.review.effects import effects
from memcurator.review.lookup import MODEL_SAYS
from memcurator.review.review import Review
from memcurator.text import one_line
from memcurator.triggers.backtest import Result
from memcurator.triggers.wording import sentence
from memcurator.tui.common_view import (
    SPEAKERS,
    authorship,
    comparison,
    effect_blocks,
    summary_blocks,
)
from memcurator.tui.text import (
    KEY,
    MATCH,
    MUTED,
    WARNING,
    Block,
    KeyFor,
    Part,
    day,
    heading,
    hints,
    is_colourless,
    labelled,
    line,
    remark,
)

QUOTES_SHOWN = 12
_RELATIONS = {"duplicate": "The same as", "conflict": "In conflict with", "related": "Close to"}
_KEYS = {
    ("entry", "duplicate"): {
        "approve": "adds a source",
        "merge": "merges",
        "keep_both": "keeps both",
    },
    ("entry", "conflict"): {"approve": "chooses", "merge": "replaces it"},
    ("entry", "related"): {"approve": "keeps both", "merge": "merges"},
}


Tested = Callable[[tuple[Trigger, ...]], Result | None]  # None until the sessions are indexed


class Look(NamedTuple):
    key_for: KeyFor
    transcripts: Transcripts
    tested: Tested


def details(review: Review, proposal: Proposal, close: Close | None, look: Look) -> list[Block]:
    quotes = evidence(proposal, look.transcripts)
    is_change = proposal.kind == "change" and bool(proposal.reason)
    is_from_code = is_change and not proposal.sessions  # the code then belongs with the reason
    parts = [
        [remark(each.text, WARNING) for each in review.cautions(proposal) if each.text],
        beside(review, proposal, close, look) if close else [],
        [Block(proposal.reason)] * is_change + (quotes if is_from_code else []),
        [*_what_it_does(review, proposal, look), *_triggers(amending.triggers_of(proposal), look)],
        [] if is_from_code else quotes,
        _filing(proposal),
    ]
    return [block for part in parts if part for block in (*part, Block())][:-1]


def about(review: Review, proposal: Proposal, close: Close | None, look: Look) -> list[Block]:
    """What a choice between its answers rests on."""
    if close:
        return beside(review, proposal, close, look)[:3]
    told = [proposal.reason, *(each.text for each in proposal.cautions)]
    blocks = [Block((proposal.text, "bold")), *(Block(each) for each in told if each)]
    return [*blocks, *evidence(proposal, look.transcripts)]


def _what_it_does(review: Review, proposal: Proposal, look: Look) -> list[Block]:
    if summary := amending.summary_of(proposal):
        return [*summary_blocks(summary), remark(authorship(summary).capitalize())]
    if proposal.kind == "passage" and not proposal.edited:
        return [Block(hints(look.key_for, approve="opens it, to be worded as a lesson"))]
    if amending.addition(proposal) and proposal.choice != "merged":
        return []
    blocks = [heading(each.label) for each in proposal.options[:1]]
    with suppress(MemcuratorError):  # it rests on other staged edits, or no longer fits
        found = effects(review.staged.alone(proposal.changes).deltas)
        # A trigger has its own lines below.
        telling = (it._replace(triggers=()) for it in found if it.before or not it.triggers)
        blocks += effect_blocks(telling)
    if others := [each.label for each in proposal.options[1:]]:
        blocks.append(Block(hints(look.key_for, keep_both=f"instead: {'; '.join(others)}")))
    return blocks


def _filing(proposal: Proposal) -> list[Block]:
    if (add := amending.addition(proposal)) is None:
        return []
    facts: dict[str, Part] = {
        "topic": (add.topic, "$primary"),
        "why": proposal.reason,
        "files": ", ".join(add.files),
    }
    return [labelled(label, fact, most=3) for label, fact in facts.items() if fact]


def _triggers(when: tuple[Trigger, ...], look: Look) -> Iterator[Block]:
    for trigger in when:
        said, result = sentence(trigger), look.tested((trigger,))
        tested = f" {result}." if result else " Testing it on past sessions..."
        style = WARNING if result and result.fires_in_most else ""
        yield Block(line((f"It {said}.", "$accent"), (tested, style)))
    if when:
        soften = "only reminds" if any(each.stop for each in when) else ""
        yield Block(hints(look.key_for, calls="those calls", triggers="edits", soften=soften))


def calls(result: Result) -> list[Block]:
    blocks = [Block((f"{result}.", "bold"))]
    for each in result.fired:
        where = f"{day(each.day)}, session {each.session_id[:8]}, turn {each.turn}"
        blocks += [Block(), remark(f"{where}: {'stopped' if each.stop else 'reminded'}")]
        blocks.append(Block(each.excerpt, "  "))
    return blocks


def beside(review: Review, proposal: Proposal, close: Close, look: Look) -> list[Block]:
    """The two texts, with the words that they share marked, or those that make a conflict."""

    def marked(runs: Sequence[tuple[str, bool]]) -> Part:
        form = "*{}*" if is_colourless() else "{}"
        return line(*((form.format(text), MATCH) if same else text for text, same in runs))

    texts = close.text, amending.headline(proposal)
    labels = (f"{'that':<8}", MUTED), (f"{'this':<8}", MUTED)
    if close.relation == "conflict" and close.reason != MODEL_SAYS:
        both = comparison(*texts, labels)
    else:
        both = [
            Block(marked(it), at, 6) for it, at in zip(shared_words(*texts), labels, strict=True)
        ]
    what = {"entry": "a stored entry", "line": close.id, "candidate": "another candidate"}
    reason = (f" ({close.reason})" if close.reason else "", MUTED)
    keys = _KEYS.get((close.kind, close.relation), {"merge": "merges" * (close.kind != "line")})
    more = "the next one" * (len(review.closeness.to(proposal)) > 1)
    offered = hints(look.key_for, **keys, other_match=more)
    title = (f"{_RELATIONS[close.relation]} {what[close.kind]}", f"bold {WARNING}")
    return [Block(line(title, reason)), *both, *([Block(offered)] if offered.plain else [])]


def evidence(proposal: Proposal, transcripts: Transcripts) -> list[Block]:
    by_turn = {(each.session, each.ref, each.turn): each for each in reversed(proposal.evidence)}
    quotes = [each for each in proposal.evidence if each in by_turn.values()]
    shown = [_quote(each, transcripts, several=len(quotes) > 1) for each in quotes[:QUOTES_SHOWN]]
    rest = [remark(f"And {len(quotes) - QUOTES_SHOWN} more.")] * (len(quotes) > QUOTES_SHOWN)
    return [*(block for quote in shown for block in quote), *rest]


def _quote(quote: Evidence, transcripts: Transcripts, *, several: bool) -> list[Block]:
    def neighbour(message: tuple[Turn, str] | None, most: int) -> list[Block]:
        if message is None or several:
            return []
        turn, text = message
        return [Block((text, MUTED), (f"  {SPEAKERS[turn.role]:<6}", MUTED), most)]

    if quote.ref and not quote.session:
        lines = (Block(text, ("| ", MUTED)) for text in quote.quote.split("\n"))
        return [remark(quote.ref, "$primary"), *lines]
    session = transcripts.session(quote.session)
    said = f"{day(session.updated)}, {session.format}: {session.title}" if session else ""
    origin = [Block((said, "$primary"), most=1)] if said else []
    quoted, gutter = (one_line(quote.quote), "bold"), (f"> {SPEAKERS[quote.role]:<6}", KEY)
    if (around := transcripts.excerpt(quote)) is None:
        return [*origin, Block(quoted, gutter)]
    body = line((around.lead_in, MUTED), quoted, (around.follow_on, MUTED))
    return [*origin, *neighbour(around.before, 2), Block(body, gutter), *neighbour(around.after, 2)]


def nothing_to_review(review: Review, key_for: KeyFor) -> list[Block]:
    session, hidden = review.pile.session, list(review.rows.values())
    does = {
        "more": any(it.kind != "summary" for it in hidden) and "shows the weaker candidates.",
        "summary": any(it.kind == "summary" for it in hidden) and "offers a summary.",
        "open": session and "opens the transcript.",
        "add": "adds an entry by hand.",
        "write": session and "marks the session as reviewed.",
    }
    return [
        Block(("No lesson waits here." if session else "Nothing waits.", "bold"), " "),
        Block(),
        *(Block(text, (f" {key_for(action)} ", KEY)) for action, text in does.items() if text),
    ]
