import os
import shutil

from memcurator.demo import demo_curator
from memcurator.demo.agent import play
from memcurator.tui.app import CuratorApp
from scripts.screenshots import DECIDED, press
from tests.sessions import PNPM, write_session


async def test_the_demo_tells_its_whole_story_and_touches_nothing(repo, home, monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "dummy")
    monkeypatch.setattr("memcurator.tui.dialogs.base.REACTION_SECONDS", 0)
    write_session(repo, PNPM)
    with demo_curator() as curator:
        assert "GEMINI_API_KEY" not in os.environ
        root, app = curator.checkout.root, CuratorApp(curator)
        assert "Nothing stopped that commit" in "\n".join(play(root))
        async with app.run_test() as pilot:
            await press(pilot, *DECIDED.split(), "c", "enter", "enter", "enter")
        drafts = list(curator.inbox(everywhere=True).drafts())
        assert sorted(len(draft.by_model) for draft in drafts) == [0, 0, 2, 2, 4]  # no quote failed
        assert "due 14 days" in (root / "CLAUDE.md").read_text()
        assert "Store money as integer cents, never as floats." in curator.context()
        assert "memcurator" in (root.parent / ".claude/settings.json").read_text()
        *_, commit, stopped, check, _, again, last = play(root)
    assert "STOPPED" in stopped
    assert ("make check" in check, again, last.strip()) == (True, commit, "goes through")
    assert not (home.data.exists() or root.exists())
    assert os.environ["GEMINI_API_KEY"] == "dummy"


async def test_the_demo_proposes_triggers():
    with demo_curator() as curator:
        curator.inbox().refresh()
        await curator.job(curator.triggering(), "command").run()
        assert len(curator.queue.kept("Triggers")) == 2


def test_the_demo_finds_the_editor_and_no_agent(tmp_path, monkeypatch):
    for name in ("claude", "codex", "gemini", "an-editor"):
        (tmp_path / name).touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    with demo_curator() as curator:
        assert curator.consent().offered() == ["command"]
        assert shutil.which("an-editor")
