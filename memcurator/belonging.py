"""Which of the known projects a checkout belongs to. Hooks ask this too, so it imports little."""

import json
import os
from pathlib import Path

from memcurator.errors import Blocked
from memcurator.git import Checkout
from memcurator.home import Home

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from typing import Any

    Listed = dict[str, Any]  # a Project, as projects.json has it


def project_id(home: Home, checkout: Checkout) -> str:
    """Empty for a folder that is not registered."""
    try:
        return id_among(json.loads(home.registry.read_bytes()).get("projects", []), checkout)
    except FileNotFoundError:
        return ""
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise Blocked(f"{home.registry} is damaged; see `memcurator doctor`") from error


def id_among(projects: "list[Listed]", checkout: Checkout) -> str:
    """By its git directory, then by its remote, and never by name."""
    for project in projects:
        if _was_here(project, checkout) and not _has_parted(project, checkout):
            return str(project["id"])
    remote = checkout.remote
    for project in projects:
        if remote in project.get("remotes", ()) and not _has_parted(project, checkout):
            return str(project["id"])
    return ""


def _was_here(project: "Listed", checkout: Checkout) -> bool:
    """Not if this is another repository, made where the project's used to be."""
    if checkout.place not in project.get("places", ()):
        return False
    birth = project.get("births", {}).get(checkout.place, 0)
    is_reborn = birth and checkout.birth and not checkout.born_at(birth)
    return not is_reborn or checkout.remote in project.get("remotes", ())


def _has_parted(project: "Listed", checkout: Checkout) -> bool:
    """Whether no shared remote leads from it to the checkout that was seen first.

    Copies of one template start with one remote, and then each gets its own.
    """
    places, linked = project.get("places", []), project.get("linked", ())
    if places == [checkout.place] or checkout.place in linked or not _is_repository(checkout):
        return False
    # The project is named after its first folder, whatever order the places have come to be in.
    places = sorted(places, key=lambda place: os.path.basename(place) != project["name"])
    others = (checkout if at == checkout.place else Checkout(Path(at)) for at in places)
    standing = [each for each in others if _is_repository(each) and _was_here(project, each)]
    if not standing or standing[0] is checkout:
        return False
    remotes = {each.place: each.remotes for each in standing}
    reached = remotes[standing[0].place].union(*(remotes.get(at, ()) for at in linked))
    for _ in standing:
        reached.update(*(theirs for theirs in remotes.values() if theirs & reached))
    return bool(reached or checkout.remotes) and reached.isdisjoint(checkout.remotes)


def _is_repository(checkout: Checkout) -> bool:
    return checkout.git_dir is not None and not checkout.needs_repair
