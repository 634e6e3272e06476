"""The list of known projects, and how a checkout comes to be on it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
from msgspec import Struct

from memcurator.belonging import id_among
from memcurator.errors import Blocked, MemcuratorError
from memcurator.files import locked, write_atomically
from memcurator.git import Checkout
from memcurator.home import Home


class Project(Struct):
    id: str
    name: str
    places: list[str] = []
    remotes: list[str] = []
    births: dict[str, int] = {}  # Checkout.birth, for each place
    linked: list[str] = []  # the places that the user tied to it, whatever their remotes
    parted_from: str = ""  # the project whose memory it shared, until the user has been told


class _Contents(Struct):
    projects: list[Project] = []


class Registry:
    """The known projects, kept in projects.json."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._path = home.registry

    def projects(self) -> list[Project]:
        try:
            return msgspec.json.decode(self._path.read_bytes(), type=_Contents).projects
        except FileNotFoundError:
            return []
        except OSError as error:
            raise Blocked(f"cannot read {self._path}: {error.strerror}") from error
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise Blocked(
                f"{self._path} is damaged ({error}). Move it aside, then tie each checkout "
                "to its store again with `memcurator project link`"
            ) from error

    def unlisted(self) -> list[Project]:
        """Stores that projects.json does not name, as after it was lost. `link` takes their ids."""
        listed = {project.id for project in self.projects()}
        ids = sorted(path.parent.name for path in self._home.projects.glob("*/store.json"))
        return [Project(id, "unnamed") for id in ids if id not in listed]

    def find(self, checkout: Checkout) -> Project | None:
        """The checkout's project, without registering it."""
        return owner(self.projects(), checkout)

    def open(self, checkout: Checkout) -> Project:
        """The checkout's project, registered now if it is new or has moved."""
        known = self.find(checkout)
        if known and checkout.place in known.places and _remotes(known, checkout) == known.remotes:
            return known
        if checkout.needs_repair:
            raise MemcuratorError(f"cannot tell which project this is. {_repair_advice(checkout)}")
        with self._editing() as projects:
            project = owner(projects, checkout)
            if project is None:
                former = _former(projects, checkout)
                project = _founded(projects, checkout)
                if former:
                    former.remotes = [each for each in former.remotes if each != checkout.remote]
                    project.parted_from = former.id if self._has_store(former) else ""
            _tie(projects, project, checkout)
        return project

    def notices(self, checkout: Checkout, project: Project) -> list[str]:
        """What to tell a user who may miss their memory here. A parting is told once."""
        if checkout.needs_repair:
            return [_repair_advice(checkout)]
        if former := project.parted_from and self._take_parting(project):
            why = "shares no remote with" if checkout.git_dir else "is no part of the dotfiles in"
            return [
                f"This folder {why} {former.name}, so it has a memory of its own. "
                f"`memcurator project copy {former.id}` offers that one's entries for review, and "
                f"`memcurator project link {former.id}` shares them again."
            ]
        if self._has_store(project):
            return []
        return [
            f"This project has no memory yet. If it is the one known as {each.name}, "
            f"run `memcurator project link {each.id}`."
            for each in self.projects()
            if self._has_store(each) and _resembles(each, checkout, project.name)
        ]

    def _take_parting(self, project: Project) -> Project | None:
        with self._editing() as projects:
            by_id = {each.id: each for each in projects}
            listed = by_id.get(project.id, project)
            former, listed.parted_from = by_id.get(listed.parted_from), ""
        project.parted_from = ""
        return former

    def link(self, checkout: Checkout, wanted: str | None) -> Project:
        """Tie a checkout to the project with this id, name or former place, else to a new one."""
        with self._editing() as projects:
            if wanted is None:
                project = _founded(projects, checkout)
            else:
                project = self._named(projects, wanted, checkout)
            for other in projects:
                other.remotes = [remote for remote in other.remotes if remote != checkout.remote]
            _tie(projects, project, checkout)
            if checkout.place not in project.linked:
                project.linked.append(checkout.place)
            projects[:] = [it for it in projects if it.places or it.remotes or self._has_store(it)]
        return project

    def named(self, wanted: str, checkout: Checkout) -> Project:
        """The project with this id, name or former place, and another than the checkout's own."""
        return self._named(self.projects(), wanted, checkout)

    def _has_store(self, project: Project) -> bool:
        return os.path.exists(self._home.project(project.id) / "store.json")

    def _named(self, projects: list[Project], wanted: str, checkout: Checkout) -> Project:
        place = os.path.realpath(wanted)
        found = [project for project in projects if wanted in (project.id, project.name)]
        found = found or [project for project in projects if place in project.places]
        # A moved checkout has by now been registered afresh under the same name.
        found = [project for project in found if checkout.place not in project.places] or found
        if len(found) > 1:
            ids = ", ".join(project.id for project in found)
            raise MemcuratorError(f"several projects are named {wanted}; give one id of {ids}")
        if found:
            return found[0]
        if wanted.isalnum() and self._home.project(wanted).is_dir():
            projects.append(Project(wanted, checkout.root.name))
            return projects[-1]
        raise MemcuratorError(f"no project is named {wanted}; see `memcurator project list`")

    @contextmanager
    def _editing(self) -> Iterator[list[Project]]:
        with locked(self._path):
            projects = self.projects()
            yield projects
            contents = msgspec.json.encode(_Contents(projects))
            write_atomically(self._path, msgspec.json.format(contents))


def _repair_advice(checkout: Checkout) -> str:
    return (
        f"This worktree's main checkout is no longer at {checkout.place}; "
        "run `git worktree repair` where it is now."
    )


def owner(projects: list[Project], checkout: Checkout) -> Project | None:
    wanted = id_among(list(map(msgspec.structs.asdict, projects)), checkout)
    return next((project for project in projects if project.id == wanted), None)


def _former(projects: list[Project], checkout: Checkout) -> Project | None:
    """The project whose memory a checkout shared, before it turned out to be one of its own."""
    if checkout.git_dir is None:
        dotfiles = Checkout(checkout.root, past_home=True)
        return owner(projects, dotfiles) if dotfiles.git_dir else None
    return next((it for it in projects if checkout.born_at(it.births.get(checkout.place, 0))), None)


def _resembles(project: Project, checkout: Checkout, name: str) -> bool:
    homeless = not any(map(os.path.isdir, project.places))
    alike = project.name == name or any(map(checkout.born_at, project.births.values()))
    return (homeless and alike) or checkout.remote in project.remotes


def _founded(projects: list[Project], checkout: Checkout) -> Project:
    projects.append(Project(os.urandom(6).hex(), Path(checkout.place).name or checkout.place))
    return projects[-1]


def _remotes(project: Project, checkout: Checkout) -> list[str]:
    """A remote that every checkout has left, such as a template's, must lead here no more."""
    remote, remotes = checkout.remote, project.remotes
    if remote in remotes:
        return remotes
    if checkout.place in project.places and all(map(os.path.isdir, project.places)):
        in_use = {Checkout(Path(place)).remote for place in project.places}
        remotes = [each for each in remotes if each in in_use]
    return [*remotes, remote] if remote else remotes


def _tie(projects: list[Project], project: Project, checkout: Checkout) -> None:
    project.remotes = _remotes(project, checkout)
    place = checkout.place
    for other in projects:
        if other is not project:
            other.places = [each for each in other.places if each != place]
            other.linked = [each for each in other.linked if each != place]
            other.births.pop(place, None)
    if place not in project.places:
        project.places.append(place)
    project.births[place] = checkout.birth
