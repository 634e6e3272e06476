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


@pytest.mark.parametrize("place", ["reasoning_content", "reasoning"])
@pytest.mark.parametrize(("content", "text"), [(None, "{}"), ("\n", "{}"), ("[]", "[]")])
async def test_reasoning_is_the_answer_if_there_is_no_other(server, call, place, content, text):
    server.will({"choices": [{"message": {"content": content, place: "{}"}}]})
    assert (await call("openai")).text == text


@pytest.mark.parametrize(
    "response",
    [
        error(400, message="The prompt exceeds the context that is available"),
        error(500, message="Input is too long for this model"),
        Response({"object": "error", "message": "9000 is more than max_model_len"}, 400),
        Response({"error": "`inputs` tokens + `max_new_tokens` must be <= 4096"}, 422),
        Response({"detail": "Context window is full"}, 400),
        Response([{"error": {"message": "The input token count (9) exceeds the maximum"}}], 400),
        Response(b"Trying to keep 9000 tokens when context overflows", 400),
    ],
)
async def test_an_overflow_in_any_words_names_the_setting(server, call, response):
    server.will(response)
    with pytest.raises(ModelError, match=r"too long.*llm_chunk_bytes"):
        await call("openai")
    assert len(server.received) == 1


async def test_a_servers_own_timeout_is_no_overflow(server, call):
    server.will(error(500, message="context deadline exceeded"), "{}")
    assert (await call("openai")).text == "{}"


@pytest.mark.parametrize(
    ("text", "whole", "cut"),
    [
        ("Prices are whole cents. " * 1000, 5000, 4096),
        ("Цены хранятся в копейках. " * 600, 3700, 2300),
        ("价格必须以分为单位保存。" * 700, 5000, 3000),
        ("가격은 정수로 저장한다. " * 700, 4900, 2500),
        (("=" * 80 + "\n" + " " * 40 + "a word\n") * 400, 2000, 300),
    ],
    ids=["english", "russian", "chinese", "korean", "ruled"],
)
async def test_a_quietly_shortened_prompt_is_warned_of(server, home, text, whole, cut):
    server.will(openai_reply("{}", read=whole), openai_reply("{}", read=cut))
    client, request = OpenAI(load_settings(home)), Request("", text, {})
    assert not (await client.send(request)).warnings
    assert f"read only {cut:,} tokens" in (await client.send(request)).warnings[0]
