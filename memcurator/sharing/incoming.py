"""How many changes wait in exported files, and where."""

from pathlib import Path
from typing import NamedTuple

from memcurator.sharing import team
from memcurator.sharing.places import Places


class TeamChanges(NamedTuple):
    changes: int
    paths: list[Path]


def incoming(places: Places) -> TeamChanges:
    found = team.proposals(places)
    names = {each.ref.partition(":")[0] for proposal in found for each in proposal.evidence}
    return TeamChanges(len(found), sorted(map(Path, names)))
