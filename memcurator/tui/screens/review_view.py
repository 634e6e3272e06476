"""What the Review screen prints beside its list."""

from collections import Counter
from collections.abc import Callable

from memcurator.curation.item import Item
from memcurator.matching import word_diff
from memcurator.model.draft import Evidence, Match
from memcurator.model.transcript import Turn
from memcurator.text import count, one_line
from memcurator.tui.screens.common_view import SPEAKERS, authorship, summary_blocks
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
from memcurator.workspace.sitting import Sitting

KeyFor = Callable[[str], str]

QUOTES_SHOWN = 12
_CHOICES = {
    "duplicate": {"approve": "add as a source", "merge": "merge", "keep_both": "keep both"},
    "conflict": {"merge": "replace it", "approve": "keep both", "drop": "keep the stored"},
    "similar": {"merge": "merge", "approve": "keep both", "drop": "keep the stored"},
    "replaces": {"approve": "make this change", "drop": "keep the stored"},
}


def whereabouts(sitting: Sitting, narrow: bool) -> str:
    facts = [sitting.workspace.project.name]
    if not (narrow or sitting.is_backlog):
        facts += [sitting.session.format, day_and_time(sitting.session.updated)]
    return " | ".join(filter(None, facts))


def standing(sitting: Sitting, problems: list[str], key_for: KeyFor) -> Part:
    decisions = sitting.review.decisions
    tally = Counter(item.choice for item in decisions.items if not item.undecided)
    staged = [f"{number} {choice}" for choice, number in tally.items()]
    staged += ["the summary"] * decisions.summary_approved
    warned = f"{count(len(problems), 'warning')} ({key_for('problems')}). " * bool(problems)
    text = f"Staged: {', '.join(staged)}. " * bool(staged) + "Nothing is written yet."
    elsewhere = f"{sitting.elsewhere} " * bool(sitting.elsewhere)
    return line((warned + elsewhere, WARNING), (text, MUTED))


def candidate(sitting: Sitting, item: Item, *, brief: bool = False) -> list[Block]:
    proposed = item.proposed
    blocks = [Block((item.outcome, "bold"))]
    if brief:
        blocks.append(Block((f"{item.topic} | {proposed.why}", MUTED), most=1))
    else:
        blocks += [labelled("topic", (item.topic, "$primary")), labelled("why", proposed.why)]
        blocks += [labelled("files", ", ".join(proposed.files), most=1)] * bool(proposed.files)
    rejection = sitting.review.known.rejection(proposed)
    cautions = [
        rejection and f"You rejected this on {day(rejection.at)}; it has been said again.",
        sitting.stated_at(item) and f"Already stated in {sitting.stated_at(item)}.",
        proposed.reword and not item.edited and "This does not stand alone yet: reword it.",
        proposed.inferred and "Inferred by the model; nobody put it into words.",
    ]
    return blocks + [remark(caution, WARNING) for caution in cautions if caution]


def quotes_counted(item: Item) -> str:
    quotes = len(item.proposed.evidence)
    return count(quotes, "quote") if quotes > 1 else ""


def evidence(sitting: Sitting, item: Item) -> list[Block]:
    turns: dict[object, Evidence] = {}
    for each in item.proposed.evidence:
        turns.setdefault((each.session, each.ref, each.turn), each)
    quotes = list(turns.values())
    blocks = [
        block for each in quotes[:QUOTES_SHOWN] for block in (*_quote(sitting, each), Block())
    ]
    if len(quotes) > QUOTES_SHOWN:
        return [*blocks, remark(f"And {len(quotes) - QUOTES_SHOWN} more.")]
    return blocks[:-1] or [remark("No quote backs this entry.")]


def _quote(sitting: Sitting, quote: Evidence) -> list[Block]:
    def neighbour(message: tuple[Turn, str] | None, most: int) -> list[Block]:
        if message is None:
            return []
        turn, text = message
        return [Block((text, MUTED), (_gutter(" ", turn.index, turn.role), MUTED), most)]

    quoted = (one_line(quote.quote), "bold")
    if quote.ref:
        return [remark(quote.ref, "$primary"), Block(quoted, ("> ", KEY))]
    session = sitting.review.sessions.get(quote.session)
    origin = []
    if sitting.is_backlog and session:
        origin = [
            Block((f"{day(session.updated)} {session.format}: {session.title}", "$primary"), most=1)
        ]
    gutter = (_gutter(">", quote.turn, quote.role), KEY)
    if (around := sitting.excerpt(quote)) is None:
        return [*origin, Block(quoted, gutter)]
    body = line((around.lead_in, MUTED), quoted, (around.follow_on, MUTED))
    return [*origin, *neighbour(around.before, 1), Block(body, gutter), *neighbour(around.after, 2)]


def _gutter(mark: str, index: int, role: str) -> str:
    return f"{mark}{index:<4}{SPEAKERS[role]:<6}"


def matches_counted(sitting: Sitting, item: Item, match: Match | None, key_for: KeyFor) -> str:
    matches = sitting.review.known.matches(item)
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
    return "replaces" if item.revises else match.relation.replace("related", "similar")


def similar(
    sitting: Sitting, item: Item, match: Match | None, key_for: KeyFor, *, marks: bool
) -> list[Block]:
    if match is None:
        return [remark("Nothing like this is stored.")]
    entry = sitting.review.known.memory.entries[match.id]
    facts = f"saved {day(entry.added)} in {entry.topic}, from {count(len(entry.sources), 'source')}"
    kind = _kind(item, match)
    offers = (line((key_for(action), KEY), f" {text}  ") for action, text in _CHOICES[kind].items())
    verdict = (f"{kind}{': ' * bool(match.reason)}{match.reason}; ", WARNING)
    return [
        *comparison(match.text, item.text, marks=marks),
        Block(line(verdict, (facts, MUTED)), most=2),
        Block(line(*offers)),
    ]


def summary(sitting: Sitting) -> list[Block]:
    drafted = sitting.review.decisions.summary
    return summary_blocks(drafted) if drafted else [remark(why_no_summary(sitting))]


def summary_author(sitting: Sitting) -> str:
    drafted = sitting.review.decisions.summary
    return authorship(drafted) if drafted else ""


def why_no_summary(sitting: Sitting) -> str:
    if sitting.is_backlog or sitting.is_import:
        return "A summary belongs to a single session's review."
    if sitting.review.drafts[0].summary:
        return "Its summary is approved already; see Sessions."
    least = sitting.workspace.settings.min_messages
    return f"A session of under {least} messages is not summarised."
