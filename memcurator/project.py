"""Which project a folder belongs to: by its git directory, then by its remote, never by name."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
from msgspec import Struct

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
        return _owner(self.projects(), checkout)

    def open(self, checkout: Checkout) -> Project:
        """The checkout's project, registered now if it is new or has moved."""
        known = self.find(checkout)
        if known and checkout.place in known.places and _remotes(known, checkout) == known.remotes:
            return known
        if checkout.needs_repair:
            raise MemcuratorError(f"cannot tell which project this is. {repair_advice(checkout)}")
        with self._editing() as projects:
            project = _owner(projects, checkout) or _founded(projects, checkout)
            _tie(projects, project, checkout)
        return project

    def earlier(self, checkout: Checkout, project: Project) -> list[Project]:
        """Projects with memory that an empty one may really be. Only the user can tell."""
        if self._has_store(project):
            return []
        others = (each for each in self.projects() if self._has_store(each))
        return [each for each in others if _resembles(each, checkout, project.name)]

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
            projects[:] = filter(self._is_in_use, projects)
        return project

    def _is_in_use(self, project: Project) -> bool:
        return bool(project.places or project.remotes) or self._has_store(project)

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


def repair_advice(checkout: Checkout) -> str:
    return (
        f"This worktree's main checkout is no longer at {checkout.place}; "
        "run `git worktree repair` where it is now."
    )


def find(projects: list[Project], place: str, remote: str) -> Project | None:
    by_place = (project for project in projects if place in project.places)
    by_remote = (project for project in projects if remote in project.remotes)
    return next(by_place, None) or next(by_remote, None)


def _owner(projects: list[Project], checkout: Checkout) -> Project | None:
    place = checkout.place
    standing = [
        project
        for project in projects
        if place not in project.places
        or not checkout.supplants(project.births.get(place, 0), project.remotes)
    ]
    return find(standing, place, checkout.remote)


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
    for other in projects:
        other.places = [place for place in other.places if place != checkout.place]
        other.births.pop(checkout.place, None)
    project.places.append(checkout.place)
    project.births[checkout.place] = checkout.birth
