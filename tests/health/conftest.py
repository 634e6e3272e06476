from datetime import UTC, datetime, timedelta

import pytest

from memcurator import clock
from memcurator.curator import Curator
from memcurator.model.changes import Add

HIDDEN_USES = {
    "large.py": b"# filler\n" * 70_000 + b"open_pool(3)\n",
    "wide.ps1": "open_pool 3\r\n".encode("utf-16"),
    "vendor/db/pool.py": b"def open_pool(size): ...\n",
    "poetry.lock": b'name = "open_pool"\n',
    "package-lock.json": b'{"packages": {"node_modules/open_pool": {}}}',
}


class Shop:
    """A real project and store, on a clock that git shares and that moves a minute at each step."""

    def __init__(self, root, git, monkeypatch):
        self.root, self._git, self._monkeypatch = root, git, monkeypatch
        self.now = datetime(2026, 11, 3, 12, tzinfo=UTC)
        monkeypatch.setattr(clock, "now", lambda: self.now)
        self.curator = Curator(root)

    def wait(self, **span):
        self.now += timedelta(**span)

    def git(self, *arguments):
        self.wait(minutes=1)
        for who in ("AUTHOR", "COMMITTER"):
            self._monkeypatch.setenv(f"GIT_{who}_DATE", clock.stamp())
        return self._git(self.root, *arguments)

    def write(self, files):
        """None deletes a file."""
        for name, text in files.items():
            path = self.root / name
            if text is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(text if isinstance(text, bytes) else text.encode())

    def commit(self, files=None):
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-qm", "Change")

    def apply(self, *changes):
        self.wait(minutes=1)
        return self.curator.batch(changes, "api").write().ids

    def add(self, text, category="convention", **fields):
        return self.apply(Add(text, category, **fields))[0]

    def entry(self, entry_id):
        return self.curator.store.read().entries[entry_id]

    def findings(self, kind, **options):
        self.wait(minutes=1)
        return [found for found in self.curator.health().check(**options) if found.kind == kind]

    def audit(self):
        return self.curator.health().audit(self.curator.survey())

    def mend(self, kind):
        """Applies the only finding's fix, which must clear it."""
        [finding] = self.findings(kind)
        self.apply(*finding.fix)
        assert self.findings(kind) == []
        return finding


@pytest.fixture
def shop(repo, git, monkeypatch):
    return Shop(repo, git, monkeypatch)


@pytest.fixture
def plain_shop(tmp_path, monkeypatch):
    """A project outside git."""
    return Shop(tmp_path, None, monkeypatch)
