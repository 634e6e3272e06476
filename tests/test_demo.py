import os

from memcurator.demo import demo_workspace
from memcurator.workspace.inbox import Inbox
from memcurator.workspace.sitting import open_draft
from tests.sessions import PNPM, write_session


def test_the_demo_shows_a_duplicate_and_a_conflict_and_touches_nothing(repo, home, monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "dummy")
    write_session(repo, PNPM)
    with demo_workspace() as workspace:
        assert "GEMINI_API_KEY" not in os.environ
        inbox = Inbox(workspace, everywhere=True)
        inbox.refresh()
        rows = inbox.rows()
        sitting = open_draft(workspace, rows[0].session.key)
        flags = {flag for item in sitting.review.shown() for flag in sitting.warnings(item)}
    assert {"duplicate", "conflict"} <= flags
    assert {row.project for row in rows} == {"billing-api"}
    assert not (home.data.exists() or workspace.root.exists())
    assert os.environ["GEMINI_API_KEY"] == "dummy"
