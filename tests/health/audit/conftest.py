import pytest

from memcurator.curator import Curator
from memcurator.health.audit.findings import findings
from memcurator.health.audit.proposal import Proposal
from memcurator.health.audit.staging import Staging
from memcurator.health.audit.survey import Survey


class Project:
    def __init__(self, root, user_home):
        self.root, self._user_home = root, user_home

    def path(self, name):
        return self._user_home / name[2:] if name.startswith("~/") else self.root / name

    def write(self, files):
        for name, text in files.items():
            self.path(name).parent.mkdir(parents=True, exist_ok=True)
            self.path(name).write_bytes(text if isinstance(text, bytes) else text.encode())

    def read(self, name="CLAUDE.md"):
        return self.path(name).read_bytes().decode()

    def findings(self):
        return [(each.kind, *map(str, each.places)) for each in findings(Survey(self.root))]

    @property
    def store(self):
        """As a new process would open it."""
        return Curator(self.root).store

    def open(self):
        self.staging = Staging(Survey(self.root), self.store)
        return self.staging

    def rule(self, words, name="CLAUDE.md"):
        rules = self.staging.survey.file(self.path(name)).rules
        return next(rule for rule in rules if words in rule.source)

    @property
    def proposal(self):
        return Proposal(self.staging, self.store)

    def delete(self, *words):
        self.open().delete([self.rule(each) for each in words])
        return self.proposal.write()


@pytest.fixture
def project(repo, user_home):
    return Project(repo, user_home)
