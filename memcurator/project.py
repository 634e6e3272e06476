"""Which project a folder belongs to: by its git directory, then by its remote, never by name."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
from msgspec import Struct

from memcurator.checkout import Checkout
from memcurator.errors import Blocked, MemcuratorError
from memcurator.files import locked, write_atomically
from memcurator.home import Home


class Project(Struct):
    id: str
    name: str
    places: list[str] = []
    remotes: list[str] = []


class _Contents(Struct):
    projects: list[Project] = []


class Registry:
    """The known projects, kept in projects.json."""

    def __init__(self, home: Home) -> None:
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

    def open(self, checkout: Checkout) -> Project:
        """The checkout's project, registered now if it is new or has moved."""
        known = find(self.projects(), checkout.place, checkout.remote)
        if known and checkout.place in known.places and checkout.remote in ("", *known.remotes):
            return known
        with self._editing() as projects:
            project = find(projects, checkout.place, checkout.remote)
            if project is None:
                project = Project(os.urandom(6).hex(), Path(checkout.place).name or checkout.place)
                projects.append(project)
            _tie(project, checkout)
        return project

    def link(self, checkout: Checkout, wanted: str) -> Project:
        """Tie a checkout to the project with this id or name, and to no other."""
        with self._editing() as projects:
            project = self._named(projects, wanted, checkout)
            for other in projects:
                other.places = [place for place in other.places if place != checkout.place]
                other.remotes = [remote for remote in other.remotes if remote != checkout.remote]
            _tie(project, checkout)
        return project

    def _named(self, projects: list[Project], wanted: str, checkout: Checkout) -> Project:
        found = [project for project in projects if wanted in (project.id, project.name)]
        # A moved checkout has by now been registered afresh under the same name.
        found = [project for project in found if checkout.place not in project.places] or found
        if len(found) > 1:
            ids = ", ".join(project.id for project in found)
            raise MemcuratorError(f"several projects are named {wanted}; give one id of {ids}")
        if found:
            return found[0]
        if wanted.isalnum() and (self._path.parent / "projects" / wanted).is_dir():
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


def find(projects: list[Project], place: str, remote: str) -> Project | None:
    by_place = (project for project in projects if place in project.places)
    by_remote = (project for project in projects if remote in project.remotes)
    return next(by_place, None) or next(by_remote, None)


def _tie(project: Project, checkout: Checkout) -> None:
    if checkout.place not in project.places:
        project.places.append(checkout.place)
    if checkout.remote not in ("", *project.remotes):
        project.remotes.append(checkout.remote)
