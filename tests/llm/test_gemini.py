import traceback

import pytest

from memcurator.config import Settings
from memcurator.llm.gemini import Gemini
from memcurator.llm.protocol import ModelError, RateLimited, Reply
from tests.llm.server import KEY, TOKENS, Response, gemini_reply, google_error


def quota(*ids, message="You exceeded your quota.", delay="0s"):
    violations = {"violations": [{"quotaId": each} for each in ids]}
    return google_error(429, "RESOURCE_EXHAUSTED", message, {"retryDelay": delay}, violations)


PER_MINUTE = "GenerateRequestsPerMinutePerProjectPerModel-FreeTier"
PER_DAY = "GenerateRequestsPerDayPerProjectPerModel-FreeTier"


async def test_the_sdk_sends_exactly_the_previewed_body(server, call, question):
    server.will("{}")
    assert await call("gemini") == Reply("{}", TOKENS)
    [sent] = server.received
    client = Gemini(Settings())
    assert sent.body == client.body(question)
    assert sent.body["store"] is False
    assert server.url + sent.path == client.destination
    assert sent.path == "/v1/models/gemini-3.8-flash:generateContent"
    assert sent.headers["x-goog-api-key"] == KEY


async def test_settings_choose_the_model_and_version_and_vertex_stays_off(
    server, call, monkeypatch
):
    monkeypatch.setenv("GOOGLE_GENAI_USE_VERTEXAI", "true")
    monkeypatch.setenv("GOOGLE_GENAI_USE_ENTERPRISE", "true")
    monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", f"{server.url}/v1beta/")
    monkeypatch.setenv("GOOGLE_API_KEY", " preferred\n")
    await call("gemini", gemini_model="models/other", gemini_api_version="v1beta")
    assert server.received[0].path == "/v1beta/models/other:generateContent"
    assert server.received[0].headers["x-goog-api-key"] == "preferred"


async def test_thoughts_are_left_out_and_their_tokens_counted(server, call):
    parts = [{"text": "hmm", "thought": True}, {"text": "{"}, {"text": "}"}]
    usage = {"promptTokenCount": 10, "thoughtsTokenCount": 7, "totalTokenCount": 17}
    server.will(
        {
            "candidates": [{"finishReason": "STOP", "content": {"parts": parts}}],
            "usageMetadata": usage,
        }
    )
    assert await call("gemini") == Reply("{}", 17)


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize(
    ("response", "message"),
    [
        ({"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}}, "declined.*PROHIBITED_CONTENT"),
        ({"candidates": [{"finishReason": "SAFETY"}]}, "declined.*SAFETY"),
        ({"candidates": [{"content": {}, "finishReason": "RECITATION"}]}, "declined.*RECITATION"),
        ({"candidates": [{"content": {}, "finishReason": "MAX_TOKENS"}]}, "cut off"),
        (gemini_reply('{"title": "Ha', "MAX_TOKENS"), "cut off.*llm_chunk_bytes"),
        (gemini_reply('{"title": "Ha', "CONTINUATION"), "cut off"),
        (gemini_reply("{}", "NOVEL_REASON"), "declined.*NOVEL_REASON"),
        ({"candidates": []}, "empty reply"),
        ({}, "empty reply"),
        (b"", "empty reply"),
        ({"candidates": [{"finishReason": "STOP"}]}, "empty reply"),
        (b"<html>Log in to the network</html>", "not the Gemini API's"),
        ({"candidates": [{"content": {"parts": [{"text": 5}]}}]}, "not the Gemini API's"),
        ({"candidates": 5}, "not the Gemini API's"),
        (
            google_error(400, "INVALID_ARGUMENT", "Bad.", {"reason": "API_KEY_INVALID"}),
            "key in GEMINI_API_KEY is not valid",
        ),
        (google_error(400, "INVALID_ARGUMENT", 'Unknown name "store"'), '"store".*v1beta'),
        (google_error(400, "FAILED_PRECONDITION"), "region.*billing"),
        (
            google_error(
                401, "UNAUTHENTICATED", "Use OAuth", {"reason": "ACCESS_TOKEN_TYPE_UNSUPPORTED"}
            ),
            "not valid; make a new one",
        ),
        (google_error(402, "RESOURCE_EXHAUSTED"), "credit.*used up"),
        (quota(message="Your project has exceeded its spending cap."), "credit.*spending cap"),
        (
            google_error(403, "PERMISSION_DENIED", f"Key {KEY} is suspended"),
            "suspended.*restrictions",
        ),
        (google_error(404, "NOT_FOUND", "Use gemini-next."), "gemini-next.*gemini_model"),
        (quota(PER_MINUTE, PER_DAY, delay="2s"), "daily quota.*gemini-3.5-flash-lite"),
        (quota(PER_DAY, message="Quota exceeded, limit: 0"), "no free quota"),
        (quota(PER_MINUTE, delay="900s"), "rate limit.*900 s"),
        (Response(b"<html>Teapot</html>", 418), r"refused the request \(HTTP 418\)"),
        (Response({"error": "no"}, 403), "restrictions"),
    ],
)
async def test_a_final_failure_is_explained_after_one_request(server, call, response, message):
    server.will(response)
    with pytest.raises(ModelError, match=message) as caught:
        await call("gemini")
    assert len(server.received) == 1
    assert KEY not in "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize(
    "response",
    [
        google_error(500, "INTERNAL"),
        google_error(503, "UNAVAILABLE"),
        google_error(504, "DEADLINE_EXCEEDED"),
        Response(b"<html>Bad gateway</html>", 502),
        Response({"error": {"code": 429}}, 429),
        quota(PER_MINUTE),
        Response(b"", drop=True),
    ],
)
async def test_a_passing_failure_is_retried(server, call, response):
    server.will(response, "{}")
    assert (await call("gemini")).text == "{}"
    assert len(server.received) == 2


@pytest.mark.parametrize(
    ("key", "message"),
    [("", "needs a key"), ("first\nsecond", "line break"), ("clé-secrète", "non-ASCII")],
)
async def test_a_missing_or_mangled_key_sends_nothing(server, call, monkeypatch, key, message):
    monkeypatch.setenv("GEMINI_API_KEY", key)
    with pytest.raises(ModelError, match=message) as caught:
        await call("gemini")
    assert not server.received
    assert not any(word in str(caught.value) for word in key.split())


async def test_a_latest_alias_goes_to_v1beta(server, call, monkeypatch):
    monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", f"{server.url}/v1")
    await call("gemini", gemini_model="gemini-flash-latest")
    assert server.received[0].path == "/v1beta/models/gemini-flash-latest:generateContent"


async def test_a_model_that_rejects_the_thinking_level_is_asked_without_it(server, call):
    server.will(google_error(400, "INVALID_ARGUMENT", "Thinking level is not supported."), "{}")
    assert (await call("gemini")).text == "{}"
    configs = [sent.body["generationConfig"] for sent in server.received]
    assert ["thinkingConfig" in config for config in configs] == [True, False]


async def test_a_daily_quota_is_a_rate_limit(server, call):
    server.will(quota(PER_DAY))
    with pytest.raises(RateLimited):
        await call("gemini")


def test_a_gateway_is_not_google(monkeypatch):
    assert Gemini(Settings()).seen_formats == {"gemini-cli"}
    monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", "https://gateway.example.com/google")
    assert not Gemini(Settings()).seen_formats
