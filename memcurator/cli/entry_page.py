"""What `get` prints: all that is known about one entry."""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from memcurator import clock
from memcurator.deliveries import Delivered
from memcurator.model.history import ChangeSet, Route, Verb
from memcurator.model.memory import Entry
from memcurator.review.effects import effects
from memcurator.text import count, one_line
from memcurator.told import ROUTES, Telling
from memcurator.triggers.wording import sentence

LATEST = 10


class Revision(Struct, frozen=True):
    """One write to an entry, and what the entry then said."""

    change_set: str
    at: str
    route: Route
    verb: Verb
    undoes: str | None
    topic: str
    text: str
    before: str  # its earlier words, if it was reworded
    notes: tuple[str, ...]  # what else changed


def revisions(entry: Entry, history: Iterable[ChangeSet]) -> list[Revision]:
    """Oldest first."""
    return [
        Revision(
            each.id,
            each.at,
            each.route,
            did.verb,
            each.undoes or None,
            did.topic,
            did.text,
            did.before,
            did.notes + did.triggers,
        )
        for each in history
        for did in effects(delta for delta in each.deltas if delta.key == entry.id)
    ]


def lines(
    entry: Entry, history: list[Revision], delivered: Delivered | None, told: list[Telling]
) -> Iterator[str]:
    yield entry.text
    yield f"{entry.id}  {entry.topic}  {', '.join(_facts(entry))}"
    if entry.files:
        yield f"About {', '.join(entry.files)}"
    yield from (f"It {sentence(trigger)}" for trigger in entry.when)
    yield "\nSources"
    for source in entry.sources:
        place = ", ".join(filter(None, [source.ref, source.branch, source.commit[:8]]))
        yield f"  {source.added}  {place}"
        if source.quote:
            yield f'    "{one_line(source.quote)}"'
    yield "\nHistory"
    yield from _history(history)
    yield "\nDeliveries"
    if delivered is None:
        yield "  No hook or MCP tool has given it to an agent yet."
    else:
        yield f"  {count(delivered.count, 'time')}, last on {_when(delivered.last)}"
        yield from (f"  {n:,} {ROUTES.get(route, route)}" for route, n in delivered.routes.items())
    yield from (f"  {_when(it.at)}  {it.agent} {it.session_id[:8]}  {it}" for it in told[:LATEST])


def _facts(entry: Entry) -> Iterator[str]:
    yield entry.category
    yield f"revision {entry.rev}"
    if entry.pinned:
        yield "pinned"
    if entry.confirmed:
        yield f"confirmed {entry.confirmed[:10]}"
    if entry.pruned:
        yield f"merged into {entry.merged_into}" if entry.merged_into else "pruned"


def _history(history: list[Revision]) -> Iterator[str]:
    for step in history:
        undoing = f", undoing {step.undoes}" if step.undoes else ""
        how = f"{step.route}, change set {step.change_set}{undoing}"
        yield f"  {_when(step.at)}  {step.verb} ({how})"
        yield from (f"    {note}" for note in step.notes)
        if step.before:
            yield f"    - {step.before}\n    + {step.text}"


def _when(stamp: str) -> str:
    return f"{clock.local(stamp):%Y-%m-%d %H:%M}"
