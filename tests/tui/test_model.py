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
        assert "2,200 tokens" in user.status
        await user.press("s", "space", "c", "enter")
    ((_, summary),) = curator.store.read().summaries
    assert (summary.title, summary.author) == ("Mend the nightly export", "gemini-3.8-flash")

    async with launch(write_session(repo, CENTS, id="bbbb2222")) as user:
        assert "free tier" not in user.reads
    assert len(server.received) == 2


async def test_a_refusal_is_remembered(launch, server, repo):
    path = write_session(repo, PNPM)
    async with launch(path) as user:
        await user.press("n")
    async with launch(path) as user:
        assert "assembled from the transcript" in user.sees
    assert server.received == []


async def test_late_results_leave_the_cursor_and_decisions(launch, server, repo, monkeypatch):
    monkeypatch.setenv("MEMCURATOR_LLM", "gemini")
    gate = threading.Event()
    reworded = [lesson(f"Model: {rule}", rule, turn) for turn, rule in ((2, PNPM), (4, CENTS))]
    server.will(Response(answer(INFERRED, *reworded), gate=gate))
    async with launch(write_session(repo, PNPM, CENTS), wait=False) as user:
        await user.pilot.press("space")
        screen = user.app.screen
        before, in_hand = screen.review.decisions.items, screen.in_hand
        gate.set()
        await user.wait()
        assert screen.in_hand == in_hand
        assert screen.review.decisions.items[:2] == before
        assert INFERRED["text"] in user.sees
        await user.press("u")
        assert INFERRED["text"] in user.sees


async def test_a_failure_costs_none_of_the_review(launch, server, curator, repo, monkeypatch):
    monkeypatch.setenv("MEMCURATOR_LLM", "gemini")
    server.will(google_error(403, "PERMISSION_DENIED"))
    async with launch(write_session(repo, PNPM)) as user:
        assert "The model failed" in user.status
        await user.press("space", "c", "enter")
    assert [entry.text for entry in curator.store.read().live] == [PNPM]
    assert "model:" in (curator.home.logs / "memcurator.log").read_text()


async def test_a_request_can_be_cancelled(launch, server, repo, monkeypatch):
    monkeypatch.setenv("MEMCURATOR_LLM", "gemini")
    server.will(Response(answer(INFERRED), gate=threading.Event()))
    async with launch(write_session(repo, PNPM), wait=False) as user:
        await user.press("M")
        assert "Cancelled" in user.status
        assert INFERRED["text"] not in user.sees


async def test_a_backlog_states_its_requests_and_asks(launch, server, repo, monkeypatch):
    monkeypatch.setenv("MEMCURATOR_LLM", "gemini")
    write_session(repo, PNPM)
    write_session(repo, CENTS, id="bbbb2222")
    async with launch() as user:
        await user.press("b", "M")
        assert "That takes 2 requests." in user.reads
        assert server.received == []
        await user.press("y")
    assert len(server.received) == 2


async def test_what_arrives_behind_the_preview_is_not_dismissed(launch, server, repo, monkeypatch):
    monkeypatch.setenv("MEMCURATOR_LLM", "gemini")
    gate = threading.Event()
    server.will(Response(answer(INFERRED), gate=gate))
    path = write_session(repo, PNPM)
    async with launch(path, wait=False) as user:
        await user.pilot.press("c", "d")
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
