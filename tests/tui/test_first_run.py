"""From the first question to a model's lesson in the store."""

import asyncio
import threading

from memcurator.curator import Curator
from tests.llm.server import Response, answer, google_error, lesson
from tests.sessions import CENTS, PNPM, write_session

WORDED = "Install packages with pnpm."
FOUND = answer(lesson(WORDED, PNPM, turn=2))


async def until(user, text):
    """For what shows while a job is still running."""
    for _ in range(1500):
        await user.look()
        if text in user.reads:
            return
        await asyncio.sleep(0.02)
    raise AssertionError(f"never saw {text!r} in\n{user.sees}")


async def test_a_lesson_is_stored_in_five_keys_while_the_rest_run(launch, server, curator, repo):
    write_session(repo, PNPM)
    write_session(repo, CENTS, id="bbbb2222", hours_ago=2)
    server.will(FOUND, Response(answer(), gate=threading.Event()))
    async with launch(size=(80, 24)) as user:
        await until(user, "2 sessions in 2 requests, about")
        assert "New to it: 2 of the 2 sessions" in user.reads
        assert "free tier" in user.reads
        assert "as it ends" in user.reads
        await user.press("p", "G")
        assert CENTS in user.reads
        await user.press("escape")
        assert server.received == []

        await user.rush("enter")
        await until(user, "drafted Mend the nightly export")
        await user.rush("enter", "space", "c", "enter")
        assert [entry.text for entry in curator.store.read().live] == [WORDED]

        await user.rush("X")
        await until(user, "Stopped after 1 of 2 sessions")


async def test_a_limit_stops_the_run_and_the_next_goes_on(launch, server, curator, repo):
    write_session(repo, PNPM)
    write_session(repo, CENTS, id="bbbb2222", hours_ago=2)
    curator.consent().choose("gemini")
    server.will(FOUND, google_error(429, "RESOURCE_EXHAUSTED"))
    async with launch() as user:
        await user.press("D")
        assert ("2 requests" in user.reads, server.received) == (True, [])
        await user.press("enter")
        await until(user, "Stopped after 1 of 2 sessions")
        await user.press("D")
        assert "1 session in 1 request" in user.reads


async def test_no_model_is_asked_about_once(launch, server, repo):
    write_session(repo, PNPM)
    async with launch() as user:
        assert PNPM not in user.sees
        await user.press("G", "enter")
        assert PNPM in user.sees
    assert (Curator(repo).consent().in_app()[1], server.received) == ("refused", [])


async def test_a_local_server_is_typed_in(launch, server, repo, monkeypatch):
    for name in ("GEMINI_API_KEY", "MEMCURATOR_OPENAI_BASE_URL", "MEMCURATOR_OPENAI_MODEL"):
        monkeypatch.delenv(name)
    write_session(repo, PNPM)
    server.will(FOUND)
    async with launch() as user:
        assert "install Claude Code" in user.status
        server.pages["/v1/models"] = {"data": [{"id": "large"}, {"id": "small"}]}
        await user.press("M", "enter")
        await user.retype(f"{server.url}/v1\n")
        assert "1 large 2 small" in user.reads
        await user.press("2")
        await until(user, "1 request")
        assert server.received == []
        await user.press("enter")
        await until(user, WORDED)
    assert [sent.body["model"] for sent in server.received] == ["small"]
    assert Curator(repo).consent().chosen == "openai"


async def test_a_yes_sends_no_other_projects_session(
    launch, server, repo, tmp_path, git, user_home, monkeypatch
):
    git(tmp_path, "init", "-q", "blog")
    write_session(repo, PNPM)
    write_session(tmp_path / "blog", CENTS, id="bbbb2222", hours_ago=2)
    monkeypatch.chdir(user_home)
    async with launch() as user:
        await until(user, "1 session in 1 request")
        await user.press("enter")
    assert [PNPM in sent.content for sent in server.received] == [True]


async def test_no_key_typed_before_the_question_was_on_screen_answers_it(
    launch, server, repo, monkeypatch
):
    write_session(repo, PNPM)
    monkeypatch.setattr("memcurator.tui.dialogs.base.REACTION_SECONDS", 60)
    async with launch(wait=False) as user:
        await until(user, "Have a model draft your lessons?")
        await user.rush("enter")  # meant for the row that was there a moment ago
        assert Curator(repo).consent().in_app()[1] == "unasked"
    async with launch(wait=False) as user:
        await user.type("\n\n\n")
        assert "Have a model draft your lessons?" in user.sees
    assert (Curator(repo).consent().in_app()[1], server.received) == ("unasked", [])


async def test_the_queue_opens_once_drafting_and_the_offer_to_verify_are_over(
    launch, server, curator, repo, git
):
    (repo / "CLAUDE.md").write_text("- The settings are in `shop/settings.py`.\n")
    git(repo, "add", "CLAUDE.md")
    git(repo, "commit", "-m", "Start")
    write_session(repo, PNPM)
    server.will(FOUND)
    async with launch() as user:
        await user.press("enter", "n", "space", "c", "enter")
    assert [entry.text for entry in curator.entries()] == [WORDED]


async def test_with_no_model_and_no_session_the_rule_files_are_pointed_to(launch, repo):
    (repo / "CLAUDE.md").write_text(f"- {PNPM}\n- {CENTS}\n")
    async with launch() as user:
        assert "Your rule files hold 2 rules. Audit (6)" in user.status
