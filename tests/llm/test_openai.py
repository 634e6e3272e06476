import json

import pytest

from memcurator.config import load_settings
from memcurator.curator import Curator
from memcurator.inbox.drafting import Drafting
from memcurator.llm.openai import OpenAI
from memcurator.llm.protocol import ModelError, Reply, Request
from memcurator.llm.servers import models_at
from tests.llm.server import KEY, TOKENS, Response, openai_reply
from tests.sessions import write_session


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
        (error(429, code="insufficient_quota"), "credit.*used up"),
        (error(400, message="Your credit balance is too low"), "credit.*used up"),
        (error(403, message="Your team has used all available credits"), "credit.*used up"),
        (error(400, message="Your account does not have any credits"), "credit.*used up"),
        (error(400, message="You have reached your API usage limits"), "usage limit.*resets"),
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
async def test_a_quietly_shortened_prompt_is_a_failure(server, home, text, whole, cut):
    server.will(openai_reply("{}", read=whole), openai_reply("{}", read=cut))
    client, request = OpenAI(load_settings(home)), Request("", text, {})
    assert (await client.send(request, print)).text == "{}"
    with pytest.raises(ModelError, match=f"read only {cut:,} tokens.*llm_chunk_bytes"):
        await client.send(request, print)


def event(text=None, **fields):
    piece = {"choices": [{"delta": {"content": text}}]} | fields
    return f"data: {json.dumps(piece)}\n\n".encode()


async def test_a_slow_model_that_keeps_writing_is_no_time_out(server, call):
    await call("openai")  # so that no time goes on imports
    usage = event(choices=[], usage={"prompt_tokens": 7, "completion_tokens": 70})
    server.will([*[event("何")] * 70, b": keep-alive\n\n", usage, b"data: [DONE]\n\n"])
    assert await call("openai", seconds=0.5) == Reply("何" * 70, 77)


async def test_endless_blank_lines_are_a_time_out(server, call):
    server.will(Response(b"", drip=event(" \n")))
    with pytest.raises(ModelError, match="did not answer"):
        await call("openai", seconds=0.2)


async def test_an_endless_reply_is_stopped(server, call):
    server.will(Response(b"", drip=event("more " * 500_000)))
    with pytest.raises(ModelError, match="does not stop"):
        await call("openai")


async def test_an_error_in_the_middle_of_a_reply_is_a_failure(server, call):
    server.will([event("{}"), event(error={"message": "The runner died"})])
    with pytest.raises(ModelError, match="runner died"):
        await call("openai")


def as_ollama(server, context, parameters=""):
    shown = {"model_info": {"llama.context_length": context}, "parameters": parameters}
    server.pages |= {"/api/version": {"version": "0.24.0"}, "/api/show": shown}


@pytest.mark.parametrize(
    ("most", "parameters", "setting", "asked"),
    [
        (8192, "", 0, 8192),
        (131_072, "", 0, 16_384),
        (131_072, "top_k 5\nnum_ctx    9000", 0, 9000),
        (131_072, "num_ctx 2048", 0, 8192),
        (131_072, "", 100_000, 53_815),
    ],
)
async def test_ollama_is_asked_for_enough_context_and_told_not_to_cut(
    server, call, most, parameters, setting, asked
):
    as_ollama(server, most, parameters)
    last = {"message": {"content": "}"}, "done_reason": "stop", "eval_count": 2}
    server.will([b'{"message": {"content": "{"}}\n', json.dumps(last).encode()])
    assert await call("openai", llm_chunk_bytes=setting) == Reply("{}", 2)
    [sent] = server.received
    assert (sent.path, sent.body["truncate"]) == ("/api/chat", False)
    assert sent.body["options"] == {"num_ctx": asked}


@pytest.mark.parametrize(
    "pages",
    [
        {"/props": {"default_generation_settings": {"n_ctx": 4096}}},
        {"/v1/models": {"data": [{"id": "big"}, {"id": "small-model", "max_model_len": 4096}]}},
        {"/api/v0/models": {"data": [{"id": "small-model", "loaded_context_length": 4096}]}},
    ],
)
def test_drafts_fit_the_context_that_a_server_tells(server, repo, pages):
    write_session(repo, *(f"Packages, point {n}. " + "words " * 900 for n in range(3)))
    curator = Curator(repo)
    (inbox := curator.inbox()).refresh()
    assert "llm_chunk_bytes" in curator.job(Drafting(inbox), "openai").notice
    server.pages |= pages
    job = curator.job(Drafting(inbox), "openai")
    assert max(each.request.tokens for each in job.units[0].questions) < 4096 * 3 / 4
    assert "llm_chunk_bytes" not in job.notice and server.received == []


async def test_the_servers_own_models_are_offered(server, call):
    with pytest.raises(ModelError, match="does not list"):
        models_at(server.url)
    server.pages["/v1/models"] = {"data": [{"id": "tiny:latest"}, {"id": "big:70b"}]}
    assert models_at(f"{server.url}/v1/") == ["tiny:latest", "big:70b"]
    server.will(Response({"error": "model not found"}, 404))
    for model in ("", "mistyped"):
        with pytest.raises(ModelError, match=r"openai_model \(tiny:latest, big:70b\)"):
            await call("openai", openai_model=model)
