"""What the Review screen prints beside its list."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from memcurator.matching import word_diff
from memcurator.model.draft import Evidence, Match
from memcurator.model.transcript import Turn
from memcurator.review.item import Item, SummaryItem
from memcurator.review.open_review import OpenReview
from memcurator.text import count, one_line
from memcurator.tui.common_view import SPEAKERS, Side, side_by_side, summary_blocks
from memcurator.tui.text import (
    KEY,
    MUTED,
    WARNING,
    Block,
    Part,
    day,
    day_and_time,
    difference,
    labelled,
    line,
    remark,
)

KeyFor = Callable[[str], str]

QUOTES_SHOWN = 12
_CHOICES = {
    "duplicate": {"approve": "add as a source", "merge": "merge", "keep_both": "keep both"},
    "conflict": {"approve": "choose", "merge": "replace", "drop": "keep the stored"},
    "similar": {"merge": "merge", "approve": "keep both", "drop": "keep the stored"},
    "replaces": {"approve": "make this change", "drop": "keep the stored"},
}


class Look(NamedTuple):
    width: int
    marks: bool  # spell differences out, since there is no colour


def whereabouts(opened: OpenReview, narrow: bool) -> str:
    facts = [opened.inbox.project.name]
    if not (narrow or opened.is_backlog):
        facts += [opened.session.format, day_and_time(opened.session.updated)]
    return " | ".join(filter(None, facts))


def standing(opened: OpenReview, problems: list[str], key_for: KeyFor) -> Part:
    decisions = opened.review.decisions
    tally = Counter(item.choice for item in decisions.items if not item.undecided)
    staged = [f"{number} {choice}" for choice, number in tally.items()]
    if summaries := sum(row.choice == "approved" for row in decisions.summaries):
        staged.append(count(summaries, "summary"))
    warned = f"{count(len(problems), 'warning')} ({key_for('problems')}). " if problems else ""
    elsewhere = f"{opened.elsewhere} " if opened.elsewhere else ""
    text = f"Staged: {', '.join(staged)}. " if staged else ""
    return line((warned + elsewhere, WARNING), (f"{text}Nothing is written yet.", MUTED))


def candidate(opened: OpenReview, item: Item, key_for: KeyFor) -> list[Block]:
    proposed = item.proposed
    blocks = [
        _headline(item, key_for),
        *_cautions(opened, item),
        labelled("topic", (item.topic, "$primary")),
        labelled("by", _author(opened, item), most=1),
        labelled("why", proposed.why),
    ]
    if proposed.files:
        blocks.append(labelled("files", ", ".join(proposed.files), most=1))
    return blocks


def in_brief(
    opened: OpenReview, item: Item, match: Match | None, key_for: KeyFor, look: Look
) -> list[Block]:
    """A candidate and its nearest entry, in the few lines that a small window has for them."""
    cautions = _cautions(opened, item)
    if match and opened.review.conflict(item) == match:
        return [*side_by_side(*sides(opened, item, match), *look), *cautions]
    blocks = [_headline(item, key_for), *cautions]
    if not item.is_passage:
        facts = filter(None, (item.topic, f"by {_author(opened, item)}", item.proposed.why))
        blocks.append(Block((" | ".join(facts), MUTED), most=1))
    if match:
        stored = difference(word_diff(match.text, item.text)[0], "-", look.marks)
        blocks.append(Block(stored, (f"{_kind(item, match)}: ", WARNING), most=2))
    return blocks


def _headline(item: Item, key_for: KeyFor) -> Block:
    if not item.is_passage:
        return Block((item.outcome, "bold"))
    opens = (key_for("approve"), KEY)
    return Block(line("A passage, not a lesson yet: ", opens, " to word it."))


def _author(opened: OpenReview, item: Item) -> str:
    models = (draft.model for draft in opened.review.drafts if draft.session.key in item.sessions)
    author = {
        "model": next(filter(None, models), "a model"),
        "rules": "the rules, with no model",
        "agent": "the agent",
        "import": "the imported file",
        "user": "you",
    }[item.proposed.origin]
    return f"{author}; edited" if item.edited else author


def _cautions(opened: OpenReview, item: Item) -> list[Block]:
    latest, warnings = opened.review.latest(item), opened.warnings(item)
    rejection = opened.review.lookup.rejection(item.proposed)
    cautions = [
        latest.overruled_by and f"A later session overruled this: {latest.overruled_by}",
        rejection and f"You rejected this on {day(rejection.at)}; it has been said again.",
        latest.stated and f"Already stated in {latest.stated}.",
        "reword" in warnings and "This does not stand alone yet: reword it.",
        "inferred" in warnings and "Inferred by the model; nobody put it into words.",
    ]
    return [Block((caution, WARNING), most=3) for caution in cautions if caution]


def quotes_counted(item: Item) -> str:
    quotes = len(item.proposed.evidence)
    return count(quotes, "quote") if quotes > 1 else ""


def evidence(opened: OpenReview, item: Item) -> list[Block]:
    turns: dict[object, Evidence] = {}
    for each in item.proposed.evidence:
        turns.setdefault((each.session, each.ref, each.turn), each)
    quotes = list(turns.values())
    blocks = [block for each in quotes[:QUOTES_SHOWN] for block in (*_quote(opened, each), Block())]
    if len(quotes) > QUOTES_SHOWN:
        return [*blocks, remark(f"And {len(quotes) - QUOTES_SHOWN} more.")]
    return blocks[:-1] or [remark("No quote backs this entry.")]


def _quote(opened: OpenReview, quote: Evidence) -> list[Block]:
    def neighbour(message: tuple[Turn, str] | None, most: int) -> list[Block]:
        if message is None:
            return []
        turn, text = message
        return [Block((text, MUTED), (_gutter(" ", turn.index, turn.role), MUTED), most)]

    quoted = (one_line(quote.quote), "bold")
    if quote.ref:
        return [remark(quote.ref, "$primary"), Block(quoted, ("> ", KEY))]
    origin = _origin(opened, quote.session)
    gutter = (_gutter(">", quote.turn, quote.role), KEY)
    if (around := opened.transcripts.excerpt(quote)) is None:
        return [*origin, Block(quoted, gutter)]
    body = line((around.lead_in, MUTED), quoted, (around.follow_on, MUTED))
    return [*origin, *neighbour(around.before, 1), Block(body, gutter), *neighbour(around.after, 2)]


def _origin(opened: OpenReview, session_key: str) -> list[Block]:
    """In a queue, which of its sessions this is from."""
    session = opened.review.sessions.get(session_key)
    if session is None or not opened.is_backlog:
        return []
    return [
        Block((f"{day(session.updated)} {session.format}: {session.title}", "$primary"), most=1)
    ]


def _gutter(mark: str, index: int, role: str) -> str:
    return f"{mark}{index:<4}{SPEAKERS[role]:<6}"


def matches_counted(opened: OpenReview, item: Item, match: Match | None, key_for: KeyFor) -> str:
    matches = opened.review.matches(item)
    if match is None or not matches[1:]:
        return ""
    return f"{matches.index(match) + 1} of {len(matches)} ({key_for('other_match')})"


def comparison(stored: str, new: str, *, marks: bool) -> list[Block]:
    before, after = word_diff(stored, new)
    return [
        labelled("stored", difference(before, "-", marks), most=4),
        labelled("new", difference(after, "+", marks), most=4),
    ]


def sides(opened: OpenReview, item: Item, match: Match) -> tuple[Side, Side]:
    """A stored entry, and the candidate that contradicts it."""
    entry = opened.review.lookup.memory.entries.get(match.id)
    session = opened.review.sessions.get(next(iter(item.sessions), ""), opened.session)
    stored = Side("Stored", entry.added if entry else "", match.text)
    return stored, Side("New", session.updated, item.text)


def _kind(item: Item, match: Match) -> str:
    return "replaces" if item.proposed.revises else match.relation.replace("related", "similar")


def similar(
    opened: OpenReview, item: Item, match: Match | None, key_for: KeyFor, look: Look
) -> list[Block]:
    if match is None:
        return [remark("Nothing like this is stored.")]
    entry = opened.review.lookup.memory.entries[match.id]
    facts = f"saved {day(entry.added)} in {entry.topic}, from {count(len(entry.sources), 'source')}"
    kind = _kind(item, match)
    offers = (line((key_for(action), KEY), f" {text}  ") for action, text in _CHOICES[kind].items())
    verdict = (f"{kind}: {match.reason}; " if match.reason else f"{kind}; ", WARNING)
    if kind == "conflict":
        both = side_by_side(*sides(opened, item, match), *look)
    else:
        both = comparison(match.text, item.text, marks=look.marks)
    return [*both, Block(line(verdict, (facts, MUTED)), most=2), Block(line(*offers))]


def summary(opened: OpenReview, row: SummaryItem | None, key_for: KeyFor) -> list[Block]:
    if row:
        return [*_origin(opened, row.key), *summary_blocks(row.summary)]
    if opened.review.decisions.summaries:
        return [remark(f"{key_for('summary')} offers a summary, assembled from the transcript.")]
    return [remark(why_no_summary(opened))]


def why_no_summary(opened: OpenReview) -> str:
    if opened.is_import:
        return "An import has no summary."
    if any(draft.summary for draft in opened.review.drafts):
        return "The summary is approved already; see Sessions."
    least = opened.inbox.settings.min_messages
    return f"A session of under {least} messages is not summarised."
