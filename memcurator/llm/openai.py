"""Any server that speaks OpenAI's chat completions: Ollama, llama.cpp, a gateway."""

import asyncio
import re
import unicodedata
from collections import Counter
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

from memcurator.config import Settings
from memcurator.llm import complaints, servers, web
from memcurator.llm.completion import WORDS, Completion
from memcurator.llm.protocol import (
    INSTRUCTION_TOKENS,
    MAX_REPLY_BYTES,
    Alive,
    Client,
    ModelError,
    NotSetUp,
    Reply,
    Request,
    quoted,
)
from memcurator.redact import redact

if TYPE_CHECKING:
    import httpx2

_REPLY_TOKENS = 4096  # or a quarter of a small context
_BYTES_PER_TOKEN = 2.1  # code takes 3, and a task adds two fifths to what it was given room for
_UNKNOWN_ROOM = 24_000
_USUAL_CONTEXTS = (2048, 4096, 8192, 16_384, 32_768)
_SMALLEST_CONTEXT = 256  # a lower count of tokens read is a server's that does not count
_READ_PER_TIME_LIMIT = 1000  # tokens; a slow machine says nothing while it reads
# Some servers refuse these. The instructions describe the reply too.
_OPTIONAL = {"response_format": "response_format|json_schema", "stream_options": "stream_options"}


class OpenAI(Client):
    def __init__(self, settings: Settings) -> None:
        self._base, self._model = servers.base_of(settings.openai_base_url), settings.openai_model
        self._chunk_bytes, self._is_local = settings.llm_chunk_bytes, web.is_loopback(self._base)
        self.name = self._model or "the OpenAI-compatible server"
        self.label = "a local server" if self._is_local else "your server"
        self.destination = redact(self._base or "<openai_base_url>")
        self.notice = (
            "The server is on this machine. Nothing leaves it unless that server passes it on."
            if self._is_local
            else "Whoever runs that server can read and keep what is sent, under their own terms. "
            f"If it charges, the account of the key in {servers.KEY_VARIABLE} pays."
        )

    @cached_property
    def _server(self) -> servers.Server:
        room = self._chunk_bytes
        wanted = room and int(room / _BYTES_PER_TOKEN) + INSTRUCTION_TOKENS + _REPLY_TOKENS
        return servers.learn(self._base, self._model, wanted)

    def room(self) -> tuple[int, str]:
        if not (context := self._server.context):
            return _UNKNOWN_ROOM, (
                "The server does not tell its context; if that is under 16,000 tokens, set "
                f"llm_chunk_bytes below {_UNKNOWN_ROOM}."
            )
        tokens = context - INSTRUCTION_TOKENS - min(context // 4, _REPLY_TOKENS)
        return min(max(int(tokens * _BYTES_PER_TOKEN), 1000), self.chunk_bytes), ""

    def body(self, request: Request) -> dict[str, Any]:
        messages = [
            {"role": "system", "content": request.instructions},
            {"role": "user", "content": request.content},
        ]
        body = {"model": self._model, "messages": messages, "stream": True}
        if self._server.ollama:
            # Else it drops the opening of what does not fit, and fills the rest with thought.
            whole = {"truncate": False, "shift": False, "think": False}
            options = {"num_ctx": self._server.context}
            return body | whole | {"format": request.schema, "options": options}
        shape = {"name": "answer", "strict": True, "schema": request.schema}
        return body | {
            "stream_options": {"include_usage": True},
            "response_format": {"type": "json_schema", "json_schema": shape},
        }

    async def send(self, request: Request, alive: Alive) -> Reply:
        if not (self._base and self._model):
            raise NotSetUp(
                "--llm openai needs the settings openai_base_url (for Ollama, "
                f"http://localhost:11434/v1) and openai_model{await self._offer()}"
            )
        key, body = web.key_in(servers.KEY_VARIABLE), await asyncio.to_thread(self.body, request)
        if self._server.ollama or (self._is_local and self._server.context):
            alive(max(1, request.tokens / _READ_PER_TIME_LIMIT))
        async with web.connection(self._base, "openai_base_url", key) as http:
            response, completion = await self._post(http, body, alive)
            for field, names in _OPTIONAL.items():
                is_refused = response.status_code in (400, 422) and field in body
                if is_refused and re.search(names, completion.error):
                    del body[field]
                    response, completion = await self._post(http, body, alive)
        if not response.is_success or completion.error:
            raise await self._refusal(response, completion, key)
        return self._reply(completion, request, key)

    async def _post(
        self, http: "httpx2.AsyncClient", body: object, alive: Alive
    ) -> tuple["httpx2.Response", Completion]:
        url, received = self._server.ollama or self._base + servers.CHAT_PATH, bytearray()
        async with http.stream("POST", url, json=body, headers=servers.authorisation()) as response:
            async for piece in response.aiter_bytes():
                received += piece
                if len(received) > MAX_REPLY_BYTES:
                    raise ModelError(f"{self.name} does not stop writing; use another model")
                if WORDS.search(piece):
                    alive(1)
        return response, Completion(received.decode(errors="replace"), response.is_success)

    def _reply(self, completion: Completion, request: Request, key: str) -> Reply:
        if not completion.is_chat:
            raise NotSetUp(f"{self.destination} sent no chat completion; check openai_base_url")
        if self._was_cut(request, completion.read):
            raise ModelError(
                f"{self.name} read only {completion.read:,} tokens, so the server cut the request; "
                f"{complaints.MAKE_ROOM}"
            )
        if completion.ending == "length":
            raise complaints.cut_off(self.name)
        if completion.refusal or completion.ending == "content_filter":
            raise complaints.declined(self.name, quoted(completion.refusal, key))
        return Reply(completion.text, completion.read + completion.written)

    def _was_cut(self, request: Request, read: int) -> bool:
        """Some servers answer a prompt that overflows their context, and do not say so."""
        fewest = _fewest_tokens(request.instructions + request.content)
        contexts = [self._server.context] if self._server.context else _USUAL_CONTEXTS
        is_full = any(abs(read - size) <= 4 for size in contexts)
        return _SMALLEST_CONTEXT <= read < (2 * fewest if is_full else fewest)

    async def _refusal(self, response: "httpx2.Response", why: Completion, key: str) -> ModelError:
        # A gateway may answer 200, and give the status only in its body.
        status = 429 if why.error.endswith("429") else response.status_code
        wait = web.retry_after(response.headers)
        if known := web.refusal(self.name, status, why.error, key, wait):
            return known
        refused = f"the server refused the request{web.said_with(status, why.error, key)}"
        if status in (401, 403):
            return NotSetUp(f"{refused}; put a valid key in {servers.KEY_VARIABLE}")
        if status in (404, 405):
            offer = await self._offer() or ", and openai_base_url, which usually ends in /v1"
            return NotSetUp(f"{refused}; check openai_model{offer}")
        return ModelError(f"{refused}; check openai_model")

    async def _offer(self) -> str:
        with suppress(ModelError):
            return quoted(", ".join(await asyncio.to_thread(servers.models_at, self._base)))
        return ""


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
