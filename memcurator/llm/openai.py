"""Any server that speaks OpenAI's chat completions: Ollama, llama.cpp, a gateway."""

import re
import unicodedata
from collections import Counter
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec import Struct

from memcurator.config import Settings
from memcurator.llm import web
from memcurator.llm.complaints import is_overflow
from memcurator.llm.protocol import (
    ModelError,
    NotSetUp,
    RateLimited,
    Reply,
    Request,
    Throttled,
    TransientError,
    quoted,
)
from memcurator.redact import redact

if TYPE_CHECKING:
    import httpx2

# Not OPENAI_API_KEY: a key that was meant for one vendor must not go to whatever URL is set.
KEY_VARIABLE = "MEMCURATOR_OPENAI_API_KEY"

_PATH = "/chat/completions"
_USUAL_CONTEXTS = (2048, 4096, 8192, 16_384, 32_768)
_MAKE_ROOM = "lower llm_chunk_bytes, or give the model a larger context"


class _Part(Struct):
    text: str = ""


class _Message(Struct):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    reasoning_content: object = None
    reasoning: object = None

    @property
    def text(self) -> str:
        """Given a schema, some servers file a reasoning model's whole answer as its reasoning."""
        content = self.content
        if isinstance(content, list):
            content = "".join(part.text for part in content)
        places = (content, self.reasoning_content, self.reasoning)
        return next((text for text in places if isinstance(text, str) and text.strip()), "")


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
    message: object = None  # where some servers put an error's words
    detail: object = None  # and others


class OpenAI:
    seen_formats: frozenset[str] = frozenset()
    chunk_bytes = 24_000  # with the instructions and the reply, this fits 12,000 tokens

    def __init__(self, settings: Settings) -> None:
        self._base = settings.openai_base_url.strip().rstrip("/").removesuffix(_PATH)
        self._model = settings.openai_model
        self.name = self._model or "the OpenAI-compatible server"
        self.label = "a local server" if web.is_loopback(self._base) else "your server"
        self.vendor = web.owner(self._base)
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
            raise NotSetUp(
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
            raise self._refusal(response, completion, key)
        return self._reply(completion, request, key)

    def _reply(self, completion: _Completion, request: Request, key: str) -> Reply:
        if completion.choices is None:
            raise NotSetUp(f"{self.destination} sent no chat completion; check openai_base_url")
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
        if not message.text:
            raise ModelError(f"{self.name} sent an empty reply; try again, or use another model")
        usage = completion.usage or _Usage()
        read, written = usage.prompt_tokens or 0, usage.completion_tokens or 0
        return Reply(message.text, read + written, self._dropped_input(request, read))

    def _dropped_input(self, request: Request, read: int) -> tuple[str, ...]:
        """Ollama answers a prompt that overflows its context, and does not say what it left out."""
        fewest = _fewest_tokens(request.instructions + request.content)
        filled = any(abs(read - size) <= 4 for size in _USUAL_CONTEXTS)
        if not 0 < read < (2 * fewest if filled else fewest):
            return ()
        return (f"{self.name} read only {read:,} tokens, so it likely missed part; {_MAKE_ROOM}",)

    def _refusal(
        self, response: "httpx2.Response", completion: _Completion, key: str
    ) -> ModelError:
        error = completion.error
        if not isinstance(error, _Error):
            error = _Error(str(error or completion.message or completion.detail or ""))
        status, kind = response.status_code, f"{error.type} {error.code}"
        said = quoted(f"HTTP {status}: {error.message}" if error.message else f"HTTP {status}", key)
        wait = web.retry_after(response.headers)
        if "insufficient_quota" in kind or status == 402:
            return RateLimited(f"the account's quota or credit is used up{said}; add to it")
        if status == 429 or error.code == 429:
            return Throttled(f"{self.name} is at its rate limit{said}; try again later", wait)
        if status in (401, 403):
            return NotSetUp(f"the server wants a valid key{said}; put it in {KEY_VARIABLE}")
        if status == 413 or is_overflow(f"{kind}. {error.message or response.text}"):
            return ModelError(f"the request is too long for {self.name}{said}; {_MAKE_ROOM}")
        if status in web.RETRIED_STATUSES:
            busy = f"{self.name} is busy, loading or failing{said}; try again later"
            return TransientError(busy, wait)
        failure = NotSetUp if status in (404, 405) else ModelError
        return failure(
            f"the server refused the request{said}; check openai_model, and openai_base_url, "
            "which usually ends in /v1"
        )


def _fewest_tokens(text: str) -> float:
    """Fewer than any tokenizer is likely to make of it. English has about 4 characters a token."""
    # Indentation and ruled lines take few tokens, however long they are.
    counts = Counter(re.sub(r"(.)\1{2,}", r"\1", text, flags=re.DOTALL))
    return sum(count / _most_in_a_token(character) for character, count in counts.items())


def _most_in_a_token(character: str) -> float:
    if character.isascii():
        return 7
    is_ideographic = unicodedata.east_asian_width(character) == "W"  # or kana, or Hangul
    return 2.5 if is_ideographic else 5.5


def _lacks_structured_output(complaint: str) -> bool:
    return "response_format" in complaint or "json_schema" in complaint
