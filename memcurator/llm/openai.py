"""Any server that speaks OpenAI's chat completions: Ollama, llama.cpp, a gateway."""

from typing import TYPE_CHECKING, Any

import msgspec
from msgspec import Struct

from memcurator.config import Settings
from memcurator.llm import web
from memcurator.llm.protocol import ModelError, Reply, Request, TransientError, quoted
from memcurator.redact import redact

if TYPE_CHECKING:
    import httpx2

# Not OPENAI_API_KEY: a key that was meant for one vendor must not go to whatever URL is set.
KEY_VARIABLE = "MEMCURATOR_OPENAI_API_KEY"

_PATH = "/chat/completions"
_MOST_BYTES_A_TOKEN = 7  # English prose has about 4
_MAKE_ROOM = "lower llm_chunk_bytes, or give the model a larger context"


class _Part(Struct):
    text: str = ""


class _Message(Struct):
    content: str | list[_Part] | None = None
    refusal: str | None = None


class _Choice(Struct):
    message: _Message | None = None
    finish_reason: str | None = None


class _Usage(Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Error(Struct):
    message: str | None = None
    type: str | None = None
    code: str | int | None = None


class _Completion(Struct):
    choices: list[_Choice] | None = None
    usage: _Usage | None = None
    error: _Error | str | None = None


class OpenAI:
    chunk_bytes = 24_000  # with the instructions and the reply, this fits 12,000 tokens

    def __init__(self, settings: Settings) -> None:
        self._base = settings.openai_base_url.strip().rstrip("/").removesuffix(_PATH)
        self._model = settings.openai_model
        self.name = self._model or "the OpenAI-compatible server"
        self.destination = redact((self._base or "<openai_base_url>") + _PATH)
        self.notice = (
            "The server is on this machine. Nothing leaves it unless that server passes it on."
            if web.is_loopback(self._base)
            else "Whoever runs that server can read and keep what is sent, under their own terms."
        )

    def body(self, request: Request) -> dict[str, Any]:
        return {
            "model": self._model,
            "messages": [
                {"role": "system", "content": request.instructions},
                {"role": "user", "content": request.content},
            ],
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "draft", "strict": True, "schema": request.schema},
            },
        }

    async def send(self, request: Request) -> Reply:
        if not (self._base and self._model):
            raise ModelError(
                "--llm openai needs the settings openai_base_url (for Ollama, "
                "http://localhost:11434/v1) and openai_model"
            )
        key = web.key_in(KEY_VARIABLE)
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        body = self.body(request)
        async with web.connection(self._base, "openai_base_url", key) as http:
            response = await http.post(self._base + _PATH, json=body, headers=headers)
            if response.status_code in (400, 422) and _lacks_structured_output(response.text):
                del body["response_format"]  # the instructions describe the reply as well
                response = await http.post(self._base + _PATH, json=body, headers=headers)
        try:
            completion = msgspec.json.decode(response.content, type=_Completion)
        except (msgspec.DecodeError, UnicodeDecodeError):
            completion = _Completion()
        if not response.is_success or completion.error:
            raise self._refusal(response, completion.error, key)
        return self._reply(completion, request, key)

    def _reply(self, completion: _Completion, request: Request, key: str) -> Reply:
        if completion.choices is None:
            raise ModelError(f"{self.destination} sent no chat completion; check openai_base_url")
        choice = next(iter(completion.choices), _Choice())
        message = choice.message or _Message()
        if choice.finish_reason == "length":
            raise ModelError(
                f"the reply of {self.name} was cut off; {_MAKE_ROOM}, or use a more capable one"
            )
        if message.refusal or choice.finish_reason == "content_filter":
            raise ModelError(
                f"{self.name} declined{quoted(message.refusal, key)}; use another model"
            )
        content = message.content or ""
        text = content if isinstance(content, str) else "".join(part.text for part in content)
        if not text.strip():
            raise ModelError(f"{self.name} sent an empty reply; try again, or use another model")
        usage = completion.usage or _Usage()
        read, written = usage.prompt_tokens or 0, usage.completion_tokens or 0
        return Reply(text, read + written, self._dropped_input(request, read))

    def _dropped_input(self, request: Request, read: int) -> tuple[str, ...]:
        """Ollama answers a prompt that overflows its context, and does not say what it left out."""
        expected = len(request.instructions + request.content) // _MOST_BYTES_A_TOKEN
        if not 0 < read < expected:
            return ()
        return (f"{self.name} read only {read:,} tokens, so it likely missed part; {_MAKE_ROOM}",)

    def _refusal(
        self, response: "httpx2.Response", error: _Error | str | None, key: str
    ) -> ModelError:
        error = error if isinstance(error, _Error) else _Error(error)
        status, kind = response.status_code, f"{error.type} {error.code}"
        said = quoted(f"HTTP {status}: {error.message}" if error.message else f"HTTP {status}", key)
        if "context" in kind or status == 413:
            return ModelError(f"the request is too long for {self.name}{said}; {_MAKE_ROOM}")
        if "insufficient_quota" in kind or status == 402:
            return ModelError(f"the account's quota or credit is used up{said}; add to it")
        if status == 429 or status in web.RETRIED_STATUSES:
            busy = f"{self.name} is busy, loading or failing{said}; try again later"
            return TransientError(busy, web.retry_after(response.headers))
        if status in (401, 403):
            return ModelError(f"the server wants a valid key{said}; put it in {KEY_VARIABLE}")
        return ModelError(
            f"the server refused the request{said}; check openai_model, and openai_base_url, "
            "which usually ends in /v1"
        )


def _lacks_structured_output(complaint: str) -> bool:
    return "response_format" in complaint or "json_schema" in complaint
