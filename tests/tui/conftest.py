from contextlib import asynccontextmanager
from pathlib import Path

import pytest

from memcurator import transcripts
from memcurator.answers import answering
from memcurator.curator import Curator
from memcurator.inbox import piles
from memcurator.tui.app import CuratorApp
from scripts.user import User
from tests.llm.server import server_fixture  # noqa: F401


@pytest.fixture(autouse=True)
def quick_user(monkeypatch):
    """One who answers a question the moment that it is on screen."""
    monkeypatch.setattr("memcurator.tui.dialogs.base.REACTION_SECONDS", 0)


@pytest.fixture
def curator(repo):
    curator = Curator(repo)
    with answering(curator.home) as answers:
        answers.offered_setup = True
    return curator


@pytest.fixture
def launch(curator):
    """Starts the app afresh, as a new process would: on the inbox, or on a transcript."""

    @asynccontextmanager
    async def run(transcript=None, size=(120, 32), wait=True, crashes=False, **options):
        fresh = Curator(Path.cwd())
        opened = None
        if transcript:
            opened = fresh.review(piles.of_transcript(fresh.inbox(), transcripts.read(transcript)))
        async with CuratorApp(fresh, opened=opened, **options).run_test(size=size) as pilot:
            user = User(pilot)
            await (user.wait() if wait else user.look())
            yield user
        log = curator.home.logs / "memcurator.log"
        assert crashes or not log.exists() or "Traceback" not in log.read_text(), log.read_text()

    return run
