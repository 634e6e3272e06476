import os

from memcurator.demo import demo_curator
from tests.sessions import PNPM, write_session


def test_the_demo_shows_a_duplicate_and_a_conflict_and_touches_nothing(repo, home, monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "dummy")
    write_session(repo, PNPM)
    with demo_curator() as curator:
        assert "GEMINI_API_KEY" not in os.environ
        inbox = curator.inbox(everywhere=True)
        inbox.refresh()
        rows = inbox.rows()
        opened = curator.reviews().open_kept(rows[0].session.key)
        flags = {flag for item in opened.review.shown() for flag in opened.warnings(item)}
    assert {"duplicate", "conflict"} <= flags
    assert {row.project for row in rows} == {"billing-api"}
    assert not (home.data.exists() or curator.checkout.root.exists())
    assert os.environ["GEMINI_API_KEY"] == "dummy"
