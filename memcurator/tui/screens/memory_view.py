"""What the Memory screen prints."""

from collections.abc import Callable, Sequence

from textual.content import Content

from memcurator.deliveries import Delivered
from memcurator.model.history import ChangeSet
from memcurator.model.memory import Entry
from memcurator.model.topics import references
from memcurator.review.browsing import VIEWS, Branch, Browser, View
from memcurator.text import count
from memcurator.told import ROUTES, Telling
from memcurator.triggers.wording import sentence
from memcurator.tui.common_view import delta_blocks
from memcurator.tui.text import (
    BAD,
    GOOD,
    HEADING,
    MUTED,
    WARNING,
    Block,
    Part,
    day,
    day_and_time,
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
    "stale": "No entry is known to be out of date.",
    "pruned": "Nothing has been pruned. What you prune waits here, and can be restored.",
    "rejected": "Nothing has been rejected. What you reject in a review can be taken back here.",
}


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


def empty(view: View, query: str, key_for: Callable[[str], str], checked: bool) -> list[Block]:
    if not checked and (view in ("flagged", "duplicates", "stale") or "is:" in query):
        return [Block("The check is still running.", " ")]
    if query:
        return [nothing_matches(query)]
    start = (
        f"Nothing is stored yet. Review a session ({key_for('inbox')}), add an entry "
        f"({key_for('add')}), or see the rules of your rule files in Audit ({key_for('audit')})."
    )
    return [Block(_EMPTY.get(view, start), " ")]


def details(browser: Browser, entry: Entry, about: Sequence[Block]) -> list[Block]:
    blocks = [Block((entry.text, "bold")), *about]
    blocks += [Block((f"It {sentence(each)}.", "$accent")) for each in entry.when]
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
    referrers = browser.referrers.get(entry.topic, [])[:LISTED]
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


def told(tellings: Sequence[Telling]) -> list[Block]:
    """What the latest sessions were told of it, and why."""
    blocks = [
        Block(
            f"{each.agent} {each.session_id[:8]}, {each}", (f"{day_and_time(each.at):<13}", MUTED)
        )
        for each in tellings[:LISTED]
    ]
    return [Block(), heading("Told to sessions"), *blocks] if blocks else []


def past(entry: Entry, history: list[ChangeSet]) -> list[Block]:
    blocks = [Block(), heading("History")]
    for change_set in reversed(history):
        if deltas := [delta for delta in change_set.deltas if delta.key == entry.id]:
            when = f"{day_and_time(change_set.at)}, {change_set.route}, change set {change_set.id}"
            blocks += [remark(when), *delta_blocks(deltas)]
    return blocks
