"""What the Memory screen prints."""

from collections import Counter
from collections.abc import Callable, Sequence

from textual.content import Content

from memcurator.matching import word_diff
from memcurator.model.changes import Prune
from memcurator.model.health import Finding
from memcurator.model.history import ChangeSet
from memcurator.model.memory import Entry, Source
from memcurator.model.topics import references
from memcurator.review.browsing import VIEWS, Branch, Browser, View
from memcurator.text import count
from memcurator.tui.common_view import delta_blocks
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


def branch_row(branch: Branch, width: int) -> Content:
    depth, name = branch.path.count("/"), branch.path.rpartition("/")[2] or "everything"
    label = line("  " * depth, (name, "" if depth else "$primary"))
    return spread(label, (str(branch.entries), MUTED), width)


def entry_row(
    browser: Browser, entry: Entry, findings: list[Finding], delivered: bool, width: int
) -> Content:
    mark: Part = "    "
    if browser.is_staged(entry):
        is_new = entry.id not in browser.stored.entries or browser.stored.entries[entry.id].pruned
        mark = ("[-] ", BAD) if entry.pruned else ("[+] ", GOOD) if is_new else ("[~] ", WARNING)
    elif delivered:
        mark = ("  * ", MUTED)
    flag = line((" pinned" * entry.pinned, MUTED), *((f" {f.kind}", WARNING) for f in findings[:1]))
    return spread(line(mark, (entry.text, f"strike {MUTED}" * entry.pruned)), flag, width)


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


def empty(view: View, query: str, key_for: Callable[[str], str]) -> list[Block]:
    if query:
        return [nothing_matches(query)]
    start = (
        f"Memory is empty. Review a session ({key_for('inbox')}), or add one ({key_for('add')})."
    )
    return [Block(_EMPTY.get(view, start), " ")]


def details(
    browser: Browser,
    entry: Entry,
    findings: list[Finding],
    key_for: Callable[[str], str],
    *,
    marks: bool,
) -> list[Block]:
    blocks = [Block((entry.text, "bold"))]
    for finding in findings:
        blocks += _finding(browser, entry, finding, marks)
        if finding is findings[0]:  # the keys act on the first
            blocks += _choices(entry, finding, key_for)
    confirmed = f", confirmed {day(entry.confirmed)}" * bool(entry.confirmed)
    merged = f", merged into {entry.merged_into}" * bool(entry.merged_into)
    blocks.append(remark(f"{entry.category} {entry.id}, revision {entry.rev}{confirmed}{merged}"))
    blocks += [labelled("files", ", ".join(entry.files))] * bool(entry.files)
    blocks += [block for source in entry.sources[:LISTED] for block in _source(source)]
    if len(entry.sources) > LISTED:
        blocks.append(labelled("", f"and {count(len(entry.sources) - LISTED, 'more source')}"))
    blocks += [labelled("refers", f"to {topic}") for topic in references(entry.text)]
    referrers = browser.referring_to(entry.topic)[:LISTED]
    return blocks + [labelled("used by", f"{each.topic}: {each.text}", 1) for each in referrers]


def _finding(browser: Browser, entry: Entry, finding: Finding, marks: bool) -> list[Block]:
    blocks = [Block((finding.reason, WARNING), (f"{finding.kind}: ", f"bold {WARNING}"))]
    if finding.is_overlap:
        for other in [each for each in finding.ids if each != entry.id][:3]:
            runs = word_diff(entry.text, browser.memory.entries[other].text)[1]
            blocks.append(labelled("other", difference(runs, "+", marks), most=3))
    return blocks


def _choices(entry: Entry, finding: Finding, key_for: Callable[[str], str]) -> list[Block]:
    pruned = {change.id for change in finding.fix if isinstance(change, Prune)}
    fate = f" (this one {'goes' if entry.id in pruned else 'stays'})"
    remedy = finding.remedy + fate * bool(pruned and finding.ids[1:])
    choices = {"fix": remedy if finding.fix else "", "approve": "keep as it is"}
    return [
        Block(text, (f"{key_for(action):<7} ", KEY)) for action, text in choices.items() if text
    ]


def _source(source: Source) -> list[Block]:
    facts = filter(None, [source.ref, day(source.added), source.branch, source.commit[:8]])
    quote = [labelled("", (f'"{source.quote}"', f"italic {MUTED}"))] * bool(source.quote)
    return [labelled("source", ", ".join(facts)), *quote]


def past(entry: Entry, history: list[ChangeSet], *, marks: bool) -> list[Block]:
    blocks = [Block(), heading("History")]
    for change_set in reversed(history):
        if deltas := [delta for delta in change_set.deltas if delta.key == entry.id]:
            when = f"{day_and_time(change_set.at)}, {change_set.route}, change set {change_set.id}"
            blocks += [remark(when), *delta_blocks(deltas, marks=marks)]
    return blocks
