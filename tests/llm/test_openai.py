import pytest

from memcurator.config import load_settings
from memcurator.llm.openai import OpenAI
from memcurator.llm.protocol import ModelError, Reply, Request
from tests.llm.server import KEY, TOKENS, Response, openai_reply


def error(status, **fields):
    return Response({"error": fields}, status)


async def test_it_sends_the_previewed_body_with_a_nested_schema(server, call, question, home):
    server.will("{}")
    assert await call("openai") == Reply("{}", TOKENS)
    [sent] = server.received
    assert sent.path == "/v1/chat/completions"
    assert sent.body == OpenAI(load_settings(home)).body(question)
    assert sent.body["response_format"]["json_schema"]["schema"] == question.schema


async def test_only_our_own_variable_supplies_the_key(server, call, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "meant-for-another")
    await call("openai")
    monkeypatch.setenv("MEMCURATOR_OPENAI_API_KEY", "ours")
    await call("openai")
    assert [sent.headers.get("authorization") for sent in server.received] == [None, "Bearer ours"]


async def test_a_server_without_structured_output_is_asked_again_without_it(server, call):
    server.will(error(400, message="response_format is not supported"), "{}")
    assert (await call("openai")).text == "{}"
    assert ["response_format" in sent.body for sent in server.received] == [True, False]


async def test_content_in_parts_and_no_usage(server, call):
    server.will({"choices": [{"message": {"content": [{"text": "{"}, {"text": "}"}]}}]})
    assert await call("openai") == Reply("{}")


async def test_a_prompt_that_the_server_quietly_shortened_is_warned_of(server, home):
    server.will(openai_reply("{}", read=2048))
    reply = await OpenAI(load_settings(home)).send(Request("", "word " * 5000, {}))
    assert "read only 2,048 tokens" in reply.warnings[0]


@pytest.mark.parametrize(
    ("response", "message"),
    [
        (openai_reply('{"title": "Ha', "length"), "cut off.*llm_chunk_bytes"),
        (openai_reply(None, "content_filter"), "declined"),
        (openai_reply(" "), "empty reply"),
        ({"choices": []}, "empty reply"),
        (b"<html>Welcome</html>", "no chat completion"),
        (error(400, code=400, type="exceed_context_size_error"), "too long.*llm_chunk_bytes"),
        (error(400, code="context_length_exceeded"), "too long"),
        (error(429, code="insufficient_quota"), "credit is used up"),
        (error(401, message=f"Wrong key {KEY}"), "valid key.*MEMCURATOR_OPENAI_API_KEY"),
        (Response({"error": "model not found"}, 404), "model not found.*openai_model"),
        (error(200, message="Upstream failed"), "Upstream failed"),
    ],
)
async def test_a_final_failure_is_explained(server, call, monkeypatch, response, message):
    monkeypatch.setenv("MEMCURATOR_OPENAI_API_KEY", KEY)
    server.will(response)
    with pytest.raises(ModelError, match=message) as caught:
        await call("openai")
    assert len(server.received) == 1
    assert KEY not in str(caught.value)


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("", "needs the settings"),
        ("localhost:11434", "must be an http"),
        ("http://", "must be an http"),
        ("http://[::1", "must be an http"),
        ("http://127.0.0.1:99999", "must be an http"),
    ],
)
async def test_a_bad_address_is_explained(call, url, message):
    with pytest.raises(ModelError, match=message):
        await call("openai", openai_base_url=url, openai_model="m")
