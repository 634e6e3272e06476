"""The changes that wait in exported files: a teammate's after a pull, or edits made by hand."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from memcurator.errors import MemcuratorError
from memcurator.model.proposal import TEAM, Proposal
from memcurator.rulefiles.project import RuleFiles
from memcurator.sharing.exports.destination import Destination
from memcurator.sharing.places import Places, shown
from memcurator.sharing.sync.comparison import Incoming
from memcurator.sharing.sync.offer import offer
from memcurator.text import fingerprint, wording


def proposals(places: Places) -> list[Proposal]:
    """All that waits in this checkout. An export that cannot be read is one with no options."""
    found, faults = [], []
    for destination in _in_order(places.known_destinations()):
        try:
            found += _waiting(places, destination)
        except MemcuratorError as error:
            text = f"{shown(destination.path)} cannot be compared with memory"
            faults.append(Proposal(fingerprint(str(error)), TEAM, text, (), reason=str(error)))
    return [*faults, *_offers(places, found)]


def proposals_in(
    places: Places,
    destinations: Iterable[Destination],
    wanted: Callable[[Incoming, Destination], bool],
) -> list[Proposal]:
    found = [
        it for each in _in_order(destinations) for it in _waiting(places, each) if wanted(it, each)
    ]
    return list(_offers(places, found))


def settle(places: Places, also: Iterable[Destination] = ()) -> None:
    """After decisions are written: note what now agrees. What is undecided is offered again."""
    for destination in dict.fromkeys([*also, *places.known_destinations()]):
        with suppress(MemcuratorError), places.in_turn(destination):
            if destination.is_in_use:
                agreement, comparison = places.agreement(destination), places.compare(destination)
                places.save(destination, comparison.agree_on_files())
                if not comparison.incoming:
                    agreement.note()


def _in_order(destinations: Iterable[Destination]) -> list[Destination]:
    """Topic files come first, since they carry provenance."""
    return sorted(destinations, key=lambda each: not each.per_topic)


def _waiting(places: Places, destination: Destination) -> list[Incoming]:
    if not destination.is_in_use or (agreement := places.agreement(destination)).is_noted:
        return []
    comparison = places.compare(destination)
    if not comparison.incoming:
        agreement.note()
    return comparison.attributed()


def _offers(places: Places, changes: list[Incoming]) -> Iterator[Proposal]:
    """One for each entry, however many exports it has reached. Of two that differ, one waits."""
    groups: dict[str, list[Incoming]] = {}
    for change in changes:
        group = groups.setdefault(change.entry.id if change.entry else _gist(change), [])
        if not group or _gist(group[0]) == _gist(change):
            group.append(change)
    offered, files = set(), RuleFiles(places.root)
    for group in groups.values():
        if not (key := group[0].line.id) or key not in offered:
            offered.add(key)
            yield offer(group, files)


def _gist(change: Incoming) -> str:
    return f" {wording(change.line.text)}" if change.version else ""
