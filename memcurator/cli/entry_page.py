"""`get`: all that is known about one entry."""

from collections.abc import Iterator

import click

from memcurator.cli import views
from memcurator.cli.common import command, open_curator, picked, print_json, say
from memcurator.clock import minute
from memcurator.deliveries import Delivered
from memcurator.model.history import ChangeSet
from memcurator.model.memory import Entry
from memcurator.review.effects import Effect, effects
from memcurator.text import count, one_line
from memcurator.told import ROUTES, Telling, told_of
from memcurator.triggers.wording import sentence

LATEST = 10


Revision = tuple[ChangeSet, Effect]  # one write, and what it did to the entry


@command
@click.argument("entry_id", metavar="ID")
def get(entry_id: str, as_json: bool) -> None:
    """Show one entry with its sources, its history and its deliveries to agents.

    The first four characters of an ID are enough, here and in every other command.

    $ memcurator get 3f9a
    """
    curator = open_curator()
    entry = views.entry_named(curator.store, entry_id)
    history = [
        (change_set, did)
        for change_set in curator.store.history()
        for did in effects(delta for delta in change_set.deltas if delta.key == entry.id)
    ]
    delivered = curator.deliveries().get(entry.id)
    told = told_of(curator.home, curator.project.id, entry.id)
    if as_json:
        deliveries = vars(delivered) | {"count": delivered.count} if delivered else None
        past = {"history": [_revision_json(*each) for each in history], "deliveries": deliveries}
        print_json(views.entry_json(entry) | past | {"told": list(map(vars, told))})
    else:
        say("\n".join(_lines(entry, history, delivered, told)))


def _revision_json(change_set: ChangeSet, did: Effect) -> dict[str, object]:
    return {
        "change_set": change_set.id,
        **picked(change_set, "at", "route"),
        **picked(did, "verb", "topic", "text", "before"),
        "undoes": change_set.undoes or None,
        "notes": did.notes + did.triggers,
    }


def _lines(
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
    for change_set, did in history:
        undoing = f", undoing {change_set.undoes}" if change_set.undoes else ""
        how = f"{change_set.route}, change set {change_set.id}{undoing}"
        yield f"  {minute(change_set.at)}  {did.verb} ({how})"
        yield from (f"    {note}" for note in did.notes + did.triggers)
        if did.before:
            yield f"    - {did.before}\n    + {did.text}"
    yield "\nDeliveries"
    if delivered is None:
        yield "  No hook or MCP tool has given it to an agent yet."
    else:
        yield f"  {count(delivered.count, 'time')}, last on {minute(delivered.last)}"
        yield from (f"  {n:,} {ROUTES.get(route, route)}" for route, n in delivered.routes.items())
    yield from (f"  {minute(it.at)}  {it.agent} {it.session_id[:8]}  {it}" for it in told[:LATEST])


def _facts(entry: Entry) -> Iterator[str]:
    yield entry.category
    yield f"revision {entry.rev}"
    if entry.pinned:
        yield "pinned"
    if entry.confirmed:
        yield f"confirmed {entry.confirmed[:10]}"
    if entry.pruned:
        yield f"merged into {entry.merged_into}" if entry.merged_into else "pruned"
