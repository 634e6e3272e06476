"""What the Review screen prints beside its list."""

from collections import Counter
from collections.abc import Callable

from memcurator.matching import word_diff
from memcurator.model.draft import Evidence, Match
from memcurator.model.transcript import Turn
from memcurator.review.item import Item
from memcurator.review.open_review import OpenReview
from memcurator.text import count, one_line
from memcurator.tui.common_view import SPEAKERS, authorship, summary_blocks
from memcurator.tui.text import (
    BAD,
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
    "conflict": {"merge": "replace it", "approve": "keep both", "drop": "keep the stored"},
    "similar": {"merge": "merge", "approve": "keep both", "drop": "keep the stored"},
    "replaces": {"approve": "make this change", "drop": "keep the stored"},
}


def whereabouts(opened: OpenReview, narrow: bool) -> str:
    facts = [opened.inbox.project.name]
    if not (narrow or opened.is_backlog):
        facts += [opened.session.format, day_and_time(opened.session.updated)]
    return " | ".join(filter(None, facts))


def standing(opened: OpenReview, problems: list[str], key_for: KeyFor) -> Part:
    decisions = opened.review.decisions
    tally = Counter(item.choice for item in decisions.items if not item.undecided)
    staged = [f"{number} {choice}" for choice, number in tally.items()]
    staged += ["the summary"] * decisions.summary_approved
    warned = f"{count(len(problems), 'warning')} ({key_for('problems')}). " * bool(problems)
    text = f"Staged: {', '.join(staged)}. " * bool(staged) + "Nothing is written yet."
    elsewhere = f"{opened.elsewhere} " * bool(opened.elsewhere)
    return line((warned + elsewhere, WARNING), (text, MUTED))


def candidate(opened: OpenReview, item: Item, *, brief: bool = False) -> list[Block]:
    proposed = item.proposed
    blocks = [Block((item.outcome, "bold"))]
    if brief:
        blocks.append(Block((f"{item.topic} | {proposed.why}", MUTED), most=1))
    else:
        blocks += [labelled("topic", (item.topic, "$primary")), labelled("why", proposed.why)]
        blocks += [labelled("files", ", ".join(proposed.files), most=1)] * bool(proposed.files)
    rejection = opened.review.lookup.rejection(proposed)
    cautions = [
        rejection and f"You rejected this on {day(rejection.at)}; it has been said again.",
        opened.stated_at(item) and f"Already stated in {opened.stated_at(item)}.",
        proposed.reword and not item.edited and "This does not stand alone yet: reword it.",
        proposed.inferred and "Inferred by the model; nobody put it into words.",
    ]
    return blocks + [remark(caution, WARNING) for caution in cautions if caution]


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
    session = opened.review.sessions.get(quote.session)
    origin = []
    if opened.is_backlog and session:
        origin = [
            Block((f"{day(session.updated)} {session.format}: {session.title}", "$primary"), most=1)
        ]
    gutter = (_gutter(">", quote.turn, quote.role), KEY)
    if (around := opened.excerpt(quote)) is None:
        return [*origin, Block(quoted, gutter)]
    body = line((around.lead_in, MUTED), quoted, (around.follow_on, MUTED))
    return [*origin, *neighbour(around.before, 1), Block(body, gutter), *neighbour(around.after, 2)]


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


def nearest(item: Item, match: Match | None, *, marks: bool) -> list[Block]:
    if match is None:
        return []
    label = _kind(item, match)
    stored = difference(word_diff(match.text, item.text)[0], "-", marks)
    return [Block(stored, (f"{label}: ", BAD if label == "conflict" else WARNING), most=2)]


def _kind(item: Item, match: Match) -> str:
    return "replaces" if item.proposed.revises else match.relation.replace("related", "similar")


def similar(
    opened: OpenReview, item: Item, match: Match | None, key_for: KeyFor, *, marks: bool
) -> list[Block]:
    if match is None:
        return [remark("Nothing like this is stored.")]
    entry = opened.review.lookup.memory.entries[match.id]
    facts = f"saved {day(entry.added)} in {entry.topic}, from {count(len(entry.sources), 'source')}"
    kind = _kind(item, match)
    offers = (line((key_for(action), KEY), f" {text}  ") for action, text in _CHOICES[kind].items())
    verdict = (f"{kind}{': ' * bool(match.reason)}{match.reason}; ", WARNING)
    return [
        *comparison(match.text, item.text, marks=marks),
        Block(line(verdict, (facts, MUTED)), most=2),
        Block(line(*offers)),
    ]


def summary(opened: OpenReview) -> list[Block]:
    drafted = opened.review.decisions.summary
    return summary_blocks(drafted) if drafted else [remark(why_no_summary(opened))]


def summary_author(opened: OpenReview) -> str:
    drafted = opened.review.decisions.summary
    return authorship(drafted) if drafted else ""


def why_no_summary(opened: OpenReview) -> str:
    if opened.is_backlog or opened.is_import:
        return "A summary belongs to a single session's review."
    if opened.review.drafts[0].summary:
        return "Its summary is approved already; see Sessions."
    least = opened.inbox.settings.min_messages
    return f"A session of under {least} messages is not summarised."
