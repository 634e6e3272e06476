from contextlib import asynccontextmanager
from pathlib import Path

import pytest

from memcurator import transcripts
from memcurator.tui.app import CuratorApp
from memcurator.workspace import Workspace
from memcurator.workspace.answers import answering
from memcurator.workspace.sitting import open_session
from tests.llm.server import server_fixture  # noqa: F401
from tests.tui.user import User


@pytest.fixture
def workspace(repo):
    workspace = Workspace(repo)
    with answering(workspace.home) as answers:
        answers.offered_setup = True
    return workspace


@pytest.fixture
def launch(workspace):
    """Starts the app afresh, as a new process would: on the inbox, or on a transcript."""

    @asynccontextmanager
    async def run(transcript=None, size=(120, 32), wait=True, **options):
        fresh = Workspace(Path.cwd())
        sitting = open_session(fresh, transcripts.read(transcript)) if transcript else None
        async with CuratorApp(fresh, sitting=sitting, **options).run_test(size=size) as pilot:
            user = User(pilot)
            await (user.wait() if wait else pilot.pause())
            yield user

    return run
