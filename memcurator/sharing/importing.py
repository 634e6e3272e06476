"""What files hold that memory does not: other people's rules, and changes to what we exported."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from memcurator.errors import MemcuratorError
from memcurator.files import real
from memcurator.model.proposal import IMPORT, Proposal
from memcurator.rulefiles import discovery
from memcurator.sharing import restoring, team
from memcurator.sharing.exports.destination import Destination, is_managed
from memcurator.sharing.places import Places
from memcurator.sharing.rule_import import RuleImport, read_rules
from memcurator.sharing.selection import Selection
from memcurator.store import Written
from memcurator.text import wording


def importable(places: Places) -> list[Path]:
    """The project's files for agents, and those of our exports that hold something new."""
    found = discovery.instruction_files(places.root)
    found += discovery.auto_memory(Path(places.checkout.place))
    found = [path for path in found if _has_its_own_text(places, path)]
    listed = set(map(real, found))
    exports = (each for each in places.known_destinations() if each.path not in listed)
    return found + [each.path for each in exports if _has_news(places, each)]


def read_import(places: Places, paths: Sequence[Path], *, team_only: bool = False) -> RuleImport:
    """What the files say that has been neither approved nor rejected. Nothing is stored."""
    selection = Selection(places, paths)
    found = team.proposals_in(places, selection.destinations, selection.includes)
    if team_only:
        return RuleImport(found, [], [])
    found += (it for file in selection.backups for it in restoring.proposals(places.store, file))
    rules = read_rules(selection.files, places.store.read(), places.personal(), selection.paths)
    for file in selection.backups:
        rules.warnings.append(f"{file.name} is a backup: only --approve restores all it holds.")
    said = {wording(each.text) for each in found}
    fresh = [each for each in rules.proposals if wording(each.text) not in said]
    return rules._replace(proposals=[*found, *fresh])


def approve_import(
    places: Places, paths: Sequence[Path], *, team_only: bool = False
) -> tuple[list[Written], RuleImport]:
    """Store all that needs no person to choose. Returns the writes, and what is left."""
    selection = Selection(places, paths)
    writes = [restoring.restore(places.store, file) for file in selection.backups if not team_only]
    rest = [it for it in selection.paths if it not in selection.backups]
    found = read_import(places, rest, team_only=team_only)
    plain = [change for each in found.proposals if not each.cautions for change in each.changes]
    places.personal().note([*plain, *(places.store.read().live if writes else ())])
    writes.append(places.store.apply(plain, "import"))
    team.settle(places, selection.destinations)
    return writes, found._replace(proposals=[each for each in found.proposals if each.cautions])


def to_keep(places: Places, proposals: Sequence[Proposal]) -> list[Proposal]:
    """Those that the queue must keep. The changes in this checkout's exports are read afresh."""
    fresh = {each.id for each in team.proposals(places)}
    return [replace(each, origin=IMPORT) for each in proposals if each.id not in fresh]


def _has_news(places: Places, destination: Destination) -> bool:
    try:
        return destination.is_in_use and bool(places.compare(destination).incoming)
    except MemcuratorError:
        return True  # importing it says what is wrong


def _has_its_own_text(places: Places, path: Path) -> bool:
    files = places.personal().files
    try:
        return not is_managed(path) or bool(files.rules_in(files.file(path)))
    except MemcuratorError:
        return False
