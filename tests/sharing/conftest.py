import subprocess

import pytest

from memcurator.curator import Curator
from memcurator.home import Home
from memcurator.model.changes import Add
from memcurator.sharing import team as sharing_team
from memcurator.sharing.exporting import export
from memcurator.sharing.importing import approve_import, read_import


class Person:
    """A checkout and a home of one's own."""

    def __init__(self, root, home, git, target="markdown"):
        self.root, self.target, self._git = root, target, git
        self.curator = Curator(root, Home(home))

    def git(self, *arguments):
        return self._git(self.root, *arguments)

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    def retype(self, name, old, new):
        text = (self.root / name).read_text(encoding="utf-8")
        assert old in text
        self.write(name, text.replace(old, new))

    def do(self, *changes):
        return self.curator.store.apply(changes, "cli")

    def add(self, text, topic="pitfalls/tests", **fields):
        return self.do(Add(text, "pitfall", topic, **fields)).ids[0]

    def export(self, target="", **options):
        return export(self.curator.places(), target or self.target, **options)

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "Memory")

    def publish(self):
        self.export()
        self.commit()
        self.git("push", "-q", "origin", "HEAD")

    def pull(self):
        """Returns whether git merged it cleanly."""
        try:
            self.git("pull", "-q", "--no-rebase", "--no-edit", "origin", "main")
        except subprocess.CalledProcessError:
            assert self.git("ls-files", "--unmerged")
            return False
        return True

    def read(self, *paths):
        return read_import(self.curator.places(), paths or [self.root])

    def offered(self, *paths):
        return [(type(each.changes[0]).__name__, each.text) for each in self.read(*paths).proposals]

    def approve(self, *paths):
        """Returns what was left for a person."""
        return approve_import(self.curator.places(), paths or [self.root])[1].proposals

    def review(self, **choices):
        """Decide as the app does. Each keyword is a word of a proposal's text."""
        changes = [
            change
            for proposal in self.read().proposals
            for word, choice in choices.items()
            if word in proposal.text
            for change in (proposal.changes if choice == "approved" else proposal.rejecting)
        ]
        self.curator.store.apply(changes, "import")
        sharing_team.settle(self.curator.places())

    @property
    def memory(self):
        return sorted((entry.topic, entry.text) for entry in self.curator.store.read().live)

    @property
    def texts(self):
        return sorted(text for _, text in self.memory)

    @property
    def files(self):
        paths = (path for path in self.root.rglob("*.md*") if path.is_file())
        return {path.relative_to(self.root).as_posix(): path.read_bytes() for path in paths}


@pytest.fixture
def me(repo, tmp_path, git):
    return Person(repo, tmp_path / "home", git)


@pytest.fixture
def newcomer(tmp_path, git):
    folder = tmp_path / "elsewhere"
    folder.mkdir()
    return Person(folder, tmp_path / "new-home", git)


@pytest.fixture
def target():
    return "markdown"


@pytest.fixture
def team(target, tmp_path, git):
    """Two people who share the entries `a`, `b` and `c`."""
    git(tmp_path, "init", "-q", "--bare", "-b", "main", "origin.git")

    def join(name):
        git(tmp_path, "clone", "-q", "origin.git", name)
        return Person(tmp_path / name, tmp_path / f"{name}-home", git, target)

    first = join("first")
    first.git("symbolic-ref", "HEAD", "refs/heads/main")
    texts = {"a": "Apples need @cold storage", "b": "Bread goes stale", "c": "Cheese smells"}
    first.do(*(Add(text, "pitfall", "food", id=key) for key, text in texts.items()))
    first.publish()
    second = join("second")
    second.approve()
    return first, second
