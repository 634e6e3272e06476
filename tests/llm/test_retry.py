import asyncio
import socket

import pytest

from memcurator.llm.protocol import ModelError, NotSetUp, RateLimited
from tests.llm.server import Response, google_error

both = pytest.mark.parametrize("provider", ["gemini", "openai"])


@both
async def test_retries_are_bounded_and_reported(server, call, provider):
    server.will(google_error(503, "UNAVAILABLE", "Overloaded."))
    said = []
    with pytest.raises(ModelError, match=r"HTTP 503: Overloaded.*try again later"):
        await call(provider, progress=said.append)
    assert (len(server.received), len(said)) == (4, 3)


@pytest.mark.parametrize(
    ("provider", "response"),
    [
        ("gemini", google_error(429, "RESOURCE_EXHAUSTED", "Slow.", {"retryDelay": "17.5s"})),
        ("openai", Response({}, 429, {"Retry-After": "17.5"})),
    ],
)
async def test_the_wait_that_a_server_names_is_kept(server, call, monkeypatch, provider, response):
    waits, sleep = [], asyncio.sleep
    monkeypatch.setattr(asyncio, "sleep", lambda seconds: waits.append(seconds) or sleep(0))
    server.will(response, "{}")
    await call(provider)
    assert max(waits) == 17.5


@both
async def test_the_deadline_holds_against_a_dripping_reply(server, call, provider):
    server.will(Response(b"", drip=b" "))
    with pytest.raises(ModelError, match=r"did not answer within 0\.3 s"):
        await call(provider, seconds=0.3)


@both
async def test_cancelling_closes_the_connection(server, call, provider):
    server.will(Response(b"", drip=b" "))
    task = asyncio.create_task(call(provider))
    assert await asyncio.to_thread(server.asked.wait, 30)
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    assert await asyncio.to_thread(server.hung_up.wait, 30)


@both
async def test_a_loopback_request_passes_no_proxy(server, call, monkeypatch, provider):
    with socket.socket() as proxy:
        proxy.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HTTP_PROXY", f"http://127.0.0.1:{proxy.getsockname()[1]}")
        await call(provider)
    assert len(server.received) == 1


@both
async def test_a_redirect_is_not_followed(server, call, provider):
    server.will(Response(b"", 307, {"Location": f"{server.url}/elsewhere"}))
    with pytest.raises(ModelError, match="HTTP 307"):
        await call(provider)
    assert len(server.received) == 1


async def test_a_server_that_is_not_running_is_named(call):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(ModelError, match=f"cannot reach {url}.*openai_base_url"):
            await call("openai", openai_base_url=url, openai_model="m")


@both
@pytest.mark.parametrize(
    ("status", "kind", "requests"),
    [(429, RateLimited, 4), (402, RateLimited, 1), (401, NotSetUp, 1), (404, NotSetUp, 1)],
)
async def test_a_failure_that_should_stop_a_batch_has_its_kind(
    server, call, provider, status, kind, requests
):
    server.will(google_error(status, "REFUSED"))
    with pytest.raises(kind):
        await call(provider)
    assert len(server.received) == requests
