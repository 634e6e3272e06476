import pytest

from memcurator.curator import Curator


class Project:
    def __init__(self, root, user_home):
        self.root, self._user_home = root, user_home

    def path(self, name):
        return self._user_home / name[2:] if name.startswith("~/") else self.root / name

    def write(self, files):
        for name, text in files.items():
            self.path(name).parent.mkdir(parents=True, exist_ok=True)
            self.path(name).write_bytes(text.encode())

    def read(self, name="CLAUDE.md"):
        return self.path(name).read_bytes().decode()

    def findings(self):
        curator = Curator(self.root)
        return [(each.kind, *each.places) for each in curator.health().audit(curator.survey())]


@pytest.fixture
def project(repo, user_home):
    return Project(repo, user_home)
