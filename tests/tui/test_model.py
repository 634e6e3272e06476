import asyncio
import re
import threading

from memcurator.curator import Curator
from tests.llm.server import Response, answer, google_error, lesson
from tests.sessions import CENTS, PNPM, write_session

INFERRED = lesson("The checkout page is reviewed first.", "Please look at the checkout page.")


async def test_nothing_is_sent_before_consent_which_is_asked_once(launch, server, curator, repo):
    async with launch(write_session(repo, PNPM)) as user:
        assert "free tier" in user.reads
        await user.press("p", "G")
        assert PNPM in user.reads
        assert server.received == []
        await user.press("escape", "y")
        assert "1 session" in user.status
        await user.press("s", "space", "c", "enter")
    ((_, summary),) = curator.store.read().summaries
    assert (summary.title, summary.author) == ("Mend the nightly export", "gemini-3.8-flash")

    async with launch(write_session(repo, CENTS, id="bbbb2222")) as user:
        assert "free tier" not in user.reads
    assert len(server.received) == 2


async def test_a_refusal_is_remembered(launch, server, repo):
    path = write_session(repo, PNPM)
    async with launch(path) as user:
        await user.press("G", "enter")
    async with launch(path) as user:
        assert "0 of 1 decided" in user.sees and "free tier" not in user.reads
    assert server.received == []


async def test_the_models_list_replaces_all_that_is_untouched(launch, server, repo, monkeypatch):
    monkeypatch.setenv("MEMCURATOR_LLM", "gemini")
    gate = threading.Event()
    server.will(Response(answer(INFERRED, lesson(f"Model: {PNPM}", PNPM, 2)), gate=gate))
    async with launch(write_session(repo, PNPM, CENTS), (200, 30), wait=False) as user:
        await asyncio.to_thread(server.asked.wait, 20)
        await user.rush("space")
        gate.set()
        await user.wait()
        assert f"[+] {PNPM}" in user.sees
        assert re.search(rf"> \[ \] {INFERRED['text']}", user.sees)
        assert "Model: " not in user.sees
        assert f"] {CENTS}" not in user.sees
        await user.press("u")
        assert f"[ ] Model: {PNPM}" in user.sees
        await user.press("full_stop")
        assert CENTS in user.sees


async def test_an_empty_answer_stands_and_says_so(launch, server, repo, monkeypatch):
    monkeypatch.setenv("MEMCURATOR_LLM", "gemini")
    async with launch(write_session(repo, PNPM)) as user:
        await user.press("j")
        assert "The model found no lesson worth keeping." in user.sees
        assert f"] {PNPM[:20]}" not in user.sees
        await user.press("M")
    assert len(server.received) == 1


async def test_a_review_takes_in_the_draft_that_the_inbox_pays_for(
    launch, server, repo, monkeypatch
):
    monkeypatch.setenv("MEMCURATOR_LLM", "gemini")
    gate = threading.Event()
    server.will(Response(answer(INFERRED), gate=gate))
    write_session(repo, PNPM)
    async with launch() as user:
        await user.press("D")
        await user.rush("y")
        await asyncio.to_thread(server.asked.wait, 20)
        await user.rush("enter", "M")
        assert "The model has it in hand" in user.status
        gate.set()
        await user.wait()
        assert f"] {INFERRED['text'][:20]}" in user.sees
    assert len(server.received) == 1


async def test_a_failure_costs_none_of_the_review(launch, server, curator, repo, monkeypatch):
    monkeypatch.setenv("MEMCURATOR_LLM", "gemini")
    server.will(google_error(403, "PERMISSION_DENIED"))
    async with launch(write_session(repo, PNPM)) as user:
        assert "403" in user.status
        await user.press("1")
        assert "draft failed" in user.sees and "403" in user.app.screen.details.plain
        await user.press("enter")
        await user.press("space", "c", "enter")
    assert [entry.text for entry in curator.store.read().live] == [PNPM]
    assert "model:" in (curator.home.logs / "memcurator.log").read_text()


async def test_a_request_can_be_cancelled(launch, server, repo, monkeypatch):
    monkeypatch.setenv("MEMCURATOR_LLM", "gemini")
    server.will(Response(answer(INFERRED), gate=threading.Event()))
    async with launch(write_session(repo, PNPM), wait=False) as user:
        await asyncio.to_thread(server.asked.wait, 20)
        await user.press("X")
        assert "Stopped" in user.status
        assert INFERRED["text"] not in user.sees


async def test_a_queue_states_its_cost_and_offers_summaries(
    launch, server, curator, repo, monkeypatch
):
    monkeypatch.setenv("MEMCURATOR_LLM", "gemini")
    write_session(repo, PNPM)
    write_session(repo, CENTS, id="bbbb2222")
    async with launch() as user:
        await user.press("D")
        assert "2 sessions in 2 requests" in user.reads
        assert server.received == []
        await user.press("y", "b", "A", "c", "enter")
    assert len(server.received) == 2
    assert [record.state for record, _ in curator.store.read().summaries] == ["reviewed"] * 2


async def test_what_arrives_behind_the_preview_is_not_dismissed(launch, server, repo, monkeypatch):
    monkeypatch.setenv("MEMCURATOR_LLM", "gemini")
    gate = threading.Event()
    server.will(Response(answer(INFERRED), gate=gate))
    path = write_session(repo, PNPM)
    async with launch(path, wait=False) as user:
        await asyncio.to_thread(server.asked.wait, 20)
        await user.rush("c", "d")
        gate.set()
        await user.wait()
        await user.press("enter")
        assert INFERRED["text"] in user.sees


def test_the_llm_flag_holds_in_other_projects(repo, tmp_path, monkeypatch):
    monkeypatch.setenv("MEMCURATOR_LLM", "gemini")
    (other := tmp_path / "other").mkdir()
    write_session(other, PNPM)
    ours = Curator(repo, llm="none")
    inbox = ours.inbox(everywhere=True)
    inbox.refresh()
    theirs = ours.owner_of(inbox.rows()[0])
    assert (theirs.checkout.root, theirs.settings.llm) == (other, "none")
