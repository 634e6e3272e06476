"""What the Memory screen prints."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from textual.content import Content

from memcurator.agents.deliveries import Delivered
from memcurator.matching import word_diff
from memcurator.model.changes import Prune
from memcurator.model.health import Finding
from memcurator.model.history import ChangeSet
from memcurator.model.memory import Entry
from memcurator.model.topics import references
from memcurator.review.browsing import VIEWS, Branch, Browser, View
from memcurator.text import count
from memcurator.told import ROUTES
from memcurator.tui.common_view import Side, delta_blocks, side_by_side
from memcurator.tui.text import (
    BAD,
    GOOD,
    HEADING,
    KEY,
    MUTED,
    WARNING,
    Block,
    Part,
    day,
    day_and_time,
    difference,
    heading,
    labelled,
    line,
    nothing_matches,
    remark,
    spread,
)

LISTED = 20
_EMPTY = {
    "flagged": "Nothing is flagged.",
    "duplicates": "No two entries say the same.",
    "stale": "No entry cites code that is gone.",
    "pruned": "Nothing has been pruned. What you prune waits here, and can be restored.",
    "rejected": "Nothing has been rejected. What you reject in a review can be taken back here.",
}


class Look(NamedTuple):
    key_for: Callable[[str], str]
    width: int
    marks: bool  # spell differences out, since there is no colour


def branch_row(branch: Branch, width: int) -> Content:
    depth, name = branch.path.count("/"), branch.path.rpartition("/")[2] or "everything"
    label = line("  " * depth, (name, "" if depth else "$primary"))
    return spread(label, (str(branch.entries), MUTED), width)


def entry_row(browser: Browser, entry: Entry, flags: Part, in_context: bool, width: int) -> Content:
    mark: Part = "    "
    if browser.is_staged(entry):
        is_new = entry.id not in browser.stored.entries or browser.stored.entries[entry.id].pruned
        mark = ("[-] ", BAD) if entry.pruned else ("[+] ", GOOD) if is_new else ("[~] ", WARNING)
    elif in_context:
        mark = ("  * ", MUTED)
    return spread(line(mark, (entry.text, f"strike {MUTED}" if entry.pruned else "")), flags, width)


def flags(entry: Entry, findings: list[Finding]) -> Content:
    kinds = ((f" {finding.kind}", WARNING) for finding in findings[:1])
    return line((" pinned" if entry.pinned else "", MUTED), *kinds)


def delivery_count(delivered: Delivered | None) -> Part:
    return (f" {delivered.count:,}x, {day(delivered.last)}" if delivered else " never", MUTED)


def deliveries(delivered: Delivered | None) -> Block:
    if delivered is None:
        return labelled("agents", ("never delivered on this machine", MUTED))
    routes = ", ".join(f"{times:,} {ROUTES[route]}" for route, times in delivered.routes.items())
    told = f"delivered {count(delivered.count, 'time')}, last on {day_and_time(delivered.last)}"
    return labelled("agents", f"{told}: {routes}")


def views(current: View) -> Content:
    names = ((f"[{name}] ", HEADING) if name == current else (f"{name} ", MUTED) for name in VIEWS)
    return line(*names).rstrip()


def position(cursor: int, entries: Sequence[Entry]) -> str:
    return f"{cursor + 1:,} of {len(entries):,}" if entries else ""


def tally(findings: list[Finding], next_key: str) -> Part:
    if not findings:
        return ("No findings. ", MUTED)
    kinds = Counter(finding.kind for finding in findings)
    return (
        ", ".join(f"{number} {kind}" for kind, number in kinds.items()) + f" ({next_key}). ",
        WARNING,
    )


def empty(view: View, query: str, key_for: Callable[[str], str], checked: bool) -> list[Block]:
    if not checked and (view in ("flagged", "duplicates", "stale") or "is:" in query):
        return [Block("The check is still running.", " ")]
    if query:
        return [nothing_matches(query)]
    start = (
        f"Memory is empty. Review a session ({key_for('inbox')}), or add one ({key_for('add')})."
    )
    return [Block(_EMPTY.get(view, start), " ")]


def details(browser: Browser, entry: Entry, findings: list[Finding], look: Look) -> list[Block]:
    blocks = [Block((entry.text, "bold"))]
    for finding in findings:
        blocks += _finding(browser, entry, finding, look)
        if finding is findings[0]:  # the keys act on the first
            blocks += _choices(entry, finding, look.key_for)
    facts = [f"{entry.category} {entry.id}", f"revision {entry.rev}"]
    if entry.confirmed:
        facts.append(f"confirmed {day(entry.confirmed)}")
    if entry.merged_into:
        facts.append(f"merged into {entry.merged_into}")
    blocks.append(remark(", ".join(facts)))
    if entry.files:
        blocks.append(labelled("files", ", ".join(entry.files)))
    blocks += sources(entry)
    blocks += [labelled("refers", f"to {topic}") for topic in references(entry.text)]
    referrers = browser.referring_to(entry.topic)[:LISTED]
    return blocks + [labelled("used by", f"{each.topic}: {each.text}", 1) for each in referrers]


def sources(entry: Entry) -> list[Block]:
    blocks = []
    for source in entry.sources[:LISTED]:
        facts = filter(None, [source.ref, day(source.added), source.branch, source.commit[:8]])
        blocks.append(labelled("source", ", ".join(facts)))
        if source.quote:
            blocks.append(labelled("", (f'"{source.quote}"', f"italic {MUTED}")))
    if len(entry.sources) > LISTED:
        blocks.append(labelled("", f"and {count(len(entry.sources) - LISTED, 'more source')}"))
    return blocks


def _finding(browser: Browser, entry: Entry, finding: Finding, look: Look) -> list[Block]:
    blocks = [Block((finding.reason, WARNING), (f"{finding.kind}: ", f"bold {WARNING}"))]
    others = [browser.memory.entries[each] for each in finding.ids[:4] if each != entry.id][:3]
    if finding.kind == "conflict":
        this, other = Side("This", entry.added, entry.text), others[0]
        blocks += side_by_side(this, Side("Other", other.added, other.text), look.width, look.marks)
    elif finding.kind == "duplicate":
        for other in others:
            runs = word_diff(entry.text, other.text)[1]
            blocks.append(labelled("other", difference(runs, "+", look.marks), most=3))
    return blocks


def _choices(entry: Entry, finding: Finding, key_for: Callable[[str], str]) -> list[Block]:
    remedy = finding.remedy if finding.fix or finding.kind == "conflict" else ""
    pruned = {change.id for change in finding.fix if isinstance(change, Prune)}
    if pruned and finding.ids[1:]:
        remedy += f" (this one {'goes' if entry.id in pruned else 'stays'})"
    choices = {"fix": remedy, "approve": "keep as it is"}
    return [
        Block(text, (f"{key_for(action):<7} ", KEY)) for action, text in choices.items() if text
    ]


def past(entry: Entry, history: list[ChangeSet], *, marks: bool) -> list[Block]:
    blocks = [Block(), heading("History")]
    for change_set in reversed(history):
        if deltas := [delta for delta in change_set.deltas if delta.key == entry.id]:
            when = f"{day_and_time(change_set.at)}, {change_set.route}, change set {change_set.id}"
            blocks += [remark(when), *delta_blocks(deltas, marks=marks)]
    return blocks
