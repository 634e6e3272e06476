import asyncio
import threading

import pytest
from msgspec.structs import replace

from memcurator.curator import Curator
from memcurator.errors import MemcuratorError
from memcurator.inbox.assistant import Assistant
from memcurator.log import log_file
from memcurator.model.changes import Add
from memcurator.model.memory import Source
from tests.extraction.assisted.sessions import EXPORT, fake_key, transcript, turn
from tests.llm.server import (
    KEY,
    TOKENS,
    Response,
    answer,
    google_error,
    lesson,
    openai_reply,
    server_fixture,  # noqa: F401
)

RULE = lesson("Never export from the primary.", "never run the export against the primary", 4)
LONG = transcript(*(turn("human", f"Point {n}. " + "words " * 100) for n in range(3)))


@pytest.fixture
def curator(repo, server):
    server.will(answer(RULE))
    return Curator(repo)


@pytest.mark.parametrize(
    ("setting", "key", "provider"),
    [("ask", "k", "gemini"), ("ask", " ", "none"), ("none", "k", "none"), ("openai", "", "openai")],
)
def test_the_available_provider(repo, monkeypatch, setting, key, provider):
    monkeypatch.setenv("GEMINI_API_KEY", key)
    assert Curator(repo, llm=setting).consent().in_app()[0] == provider


async def test_one_request_gives_candidates_and_a_summary(curator, server):
    assistant = Assistant(curator.store, curator.settings, EXPORT, "gemini")
    preview = assistant.preview()
    assert (assistant.requests, server.received) == (1, [])
    draft = await assistant.run()
    assert [sent.body for sent in server.received] == assistant.bodies()
    assert server.received[0].content in preview
    assert [each.text for each in draft.candidates] == [RULE["text"]]
    assert (draft.summary.author, draft.tokens) == ("gemini-3.8-flash", TOKENS)


async def test_an_answer_is_cached_by_content_model_and_project(curator, server, tmp_path):
    first = await Assistant(curator.store, curator.settings, EXPORT, "gemini").run()
    own = Source("this session", session=EXPORT.session.key)
    curator.store.apply([Add(RULE["text"], "convention", sources=(own,))], "cli")
    assert await Assistant(curator.store, curator.settings, EXPORT, "gemini").run() == replace(
        first, tokens=0
    )
    assert len(server.received) == 1

    (elsewhere := tmp_path / "elsewhere").mkdir()
    changed = [
        Assistant(
            curator.store, curator.settings, replace(EXPORT, turns=EXPORT.turns[:-1]), "gemini"
        ),
        Assistant(
            Curator(curator.checkout.root, gemini_model="other").store,
            Curator(curator.checkout.root, gemini_model="other").settings,
            EXPORT,
            "gemini",
        ),
        Assistant(Curator(elsewhere).store, Curator(elsewhere).settings, EXPORT, "gemini"),
    ]
    assert [each.requests for each in changed] == [1, 1, 1]


async def test_a_damaged_cache_or_a_doubtful_answer_is_asked_again(curator, server):
    assistant = Assistant(curator.store, curator.settings, EXPORT, "openai")
    await assistant.run()
    [saved] = curator.home.cache.glob("answers/*/*.json")
    saved.write_bytes(b"\xff{")
    server.will(openai_reply(answer(), read=9))
    assert "read only 9 tokens" in (await assistant.run()).warnings[0]
    assert assistant.requests == 1


async def test_a_failed_run_is_logged_and_resumes(curator, server, repo):
    assistant = Assistant(
        Curator(repo, llm_chunk_bytes=1000).store,
        Curator(repo, llm_chunk_bytes=1000).settings,
        LONG,
        "gemini",
    )
    server.will(answer(), google_error(403, "PERMISSION_DENIED", f"Key {KEY} is off"), answer())
    with pytest.raises(MemcuratorError, match=r"denied.*\(part 2 of 3\)"):
        await assistant.run()
    logged = log_file(curator.home).read_text()
    assert "denied" in logged and KEY not in logged
    said = []
    assert (await assistant.run(said.append)).tokens == 2 * TOKENS
    assert said == [f"Asking gemini-3.8-flash (part {n} of 3)" for n in (2, 3)]


async def test_a_cancelled_run_leaves_no_trace(curator, server):
    server.will(Response(answer(), gate=threading.Event()))
    assistant = Assistant(curator.store, curator.settings, EXPORT, "gemini")
    task = asyncio.create_task(assistant.run())
    await asyncio.to_thread(server.asked.wait, 30)
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    assert assistant.requests == 1
    assert not log_file(curator.home).exists()


async def test_no_secret_is_sent_kept_or_returned(curator, server):
    key = fake_key()
    server.will(answer(lesson(f"The token is {key}.", "I put it in the vault"), title=key))
    session = transcript(*[turn("human", f"Take {key}. I put it in the vault")] * 3, title=key)
    draft = await Assistant(curator.store, curator.settings, session, "gemini").run()
    kept = [path.read_text() for path in curator.home.data.rglob("*.json")]
    assert draft.candidates
    assert key not in repr([draft, server.received, kept])
