"""Which project a session was recorded in, even when its folder has since been deleted."""

import os
from functools import cache, cached_property
from pathlib import Path

from memcurator import git
from memcurator.git import Checkout, normalise_remote
from memcurator.home import Home
from memcurator.model.transcript import Session
from memcurator.project import Project, Registry, owner


class Owners:
    """Answers with a Checkout.place, or with nothing when the session is unassigned."""

    def __init__(self, home: Home, here: Checkout) -> None:
        self._here = here
        self._projects = Registry(home).projects()
        self._placed, self.project = cache(self._deduce), cache(self._project)

    def place(self, session: Session) -> str:
        cwd, remote = os.path.expanduser(session.cwd), normalise_remote(session.remote)
        return self._placed(cwd, remote, session.commit)

    def _project(self, place: str) -> Project | None:
        if os.path.isdir(place):
            return owner(self._projects, Checkout(Path(place)))
        return next((project for project in self._projects if place in project.places), None)

    def _deduce(self, cwd: str, remote: str, commit: str) -> str:
        if os.path.isabs(cwd) and os.path.isdir(cwd):
            return Checkout(Path(cwd)).place
        for project in self._projects:
            if remote in project.remotes and project.places:
                return project.places[-1]
        if os.path.isabs(cwd) and (place := self._around(Path(cwd), remote)):
            return place
        elsewhere = remote and self._here.remote
        return self._here.place if not elsewhere and self._has_commit(commit) else ""

    def _around(self, deleted: Path, remote: str) -> str:
        """The project that a deleted folder was, or was inside of."""
        if place := self._former_roots.get(str(deleted)):
            return place
        for folder in deleted.parents:
            if os.path.isdir(folder):
                checkout = Checkout(folder)
                # A home folder kept in git does not own every project that was ever under it.
                owns = checkout.git_dir and checkout.root != Path.home().resolve()
                return checkout.place if owns and remote in ("", checkout.remote) else ""
            if place := self._former_roots.get(str(folder)):
                return place
        return ""

    @cached_property
    def _former_roots(self) -> dict[str, str]:
        """Where checkouts once were, and the worktrees that git has not pruned yet."""
        roots = {place: place for project in self._projects for place in project.places}
        for place in list(roots):
            for pointer in Path(place).glob(".git/worktrees/*/gitdir"):
                roots[os.path.dirname(pointer.read_text("utf-8", "replace").strip())] = place
        return roots

    def _has_commit(self, commit: str) -> bool:
        if not (self._here.git_dir and commit.isalnum()):
            return False
        # Asking for its parent rules out a root commit, which copies of a template all share.
        return bool(git.output(self._here.root, "cat-file", "-t", f"{commit}^", seconds=5))
