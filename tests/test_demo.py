import os
import shutil

from memcurator.demo import demo_curator
from memcurator.inbox.drafting import Drafting
from tests.sessions import PNPM, write_session


async def test_the_demo_drafts_from_samples_and_touches_nothing(repo, home, monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "dummy")
    write_session(repo, PNPM)
    with demo_curator() as curator:
        assert "GEMINI_API_KEY" not in os.environ
        provider, answer = curator.consent().in_app()
        inbox = curator.inbox(everywhere=True)
        inbox.refresh()
        drafts = [each.result for each in await curator.job(Drafting(inbox), provider).run()]
        rows = inbox.rows()
        opened = curator.reviews().open_kept(rows[0].session.key)
        flags = {flag for item in opened.review.shown() for flag in opened.warnings(item)}
    assert answer == "unasked"
    assert [len(draft.by_model) for draft in drafts] == [5, 2, 2]  # every quote is real
    assert {draft.model for draft in drafts} == {"sample answers"}
    assert {"duplicate", "conflict"} <= flags
    assert {row.project for row in rows} == {"billing-api"}
    assert not (home.data.exists() or curator.checkout.root.exists())
    assert os.environ["GEMINI_API_KEY"] == "dummy"


def test_the_demo_finds_the_editor_and_no_agent(tmp_path, monkeypatch):
    for name in ("claude", "codex", "gemini", "an-editor"):
        (tmp_path / name).touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    with demo_curator() as curator:
        assert curator.consent().offered() == ["command"]
        assert shutil.which("an-editor")
