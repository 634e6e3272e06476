import pytest

from memcurator.curator import Curator
from memcurator.rulefiles import edits, targets
from memcurator.rulefiles.project import RuleFiles


class Desk:
    """Stages changes to a project's rule files, as the Audit screen does."""

    def __init__(self, root, user_home):
        self.root, self._user_home, self.staged = root, user_home, []

    def path(self, name):
        return self._user_home / name[2:] if name.startswith("~/") else self.root / name

    def write(self, files):
        for name, text in files.items():
            self.path(name).parent.mkdir(parents=True, exist_ok=True)
            self.path(name).write_bytes(text if isinstance(text, bytes) else text.encode())

    def read(self, name="CLAUDE.md"):
        return self.path(name).read_bytes().decode()

    @property
    def curator(self):
        """As a new process would open it."""
        return Curator(self.root)

    @property
    def store(self):
        return self.curator.store

    @property
    def files(self):
        return RuleFiles(self.root)

    @property
    def texts(self):
        return [entry.text for entry in self.store.read().live]

    def nodes(self, *words, name="CLAUDE.md", files=None):
        nodes = (files or self.files).file(self.path(name)).nodes
        return [next(node for node in nodes if each in node.source) for each in words]

    def rules(self, name):
        files = self.files
        return [line.text for line in files.rules_in(files.file(self.path(name)))]

    def delete(self, *words, name="CLAUDE.md"):
        self.staged += edits.deleting(self.nodes(*words, name=name))
        return self

    def reword(self, words, text):
        self.staged += edits.rewording(*self.nodes(words), text)
        return self

    def move(self, *words, to="", globs="tests/**", name="CLAUDE.md"):
        target = targets.Target(self.path(to))
        if not to:
            target = targets.for_globs(self.root, "claude-code", globs, "")
        self.staged += edits.moving(self.nodes(*words, name=name), target, self.files)
        return self

    def remember(self, *words, name="CLAUDE.md"):
        files = self.files
        nodes = self.nodes(*words, name=name, files=files)
        self.staged += edits.remembering(nodes, files, self.store.read())
        return self

    @property
    def batch(self):
        return self.curator.batch(self.staged, "app")

    def save(self):
        written, self.staged = self.batch.write(), []
        return written


@pytest.fixture
def desk(repo, user_home):
    return Desk(repo, user_home)
