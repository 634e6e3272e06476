"""Gemini, through Google's SDK: one unstreamed call with structured output."""

import asyncio
import os
import re
import ssl
import warnings
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

from memcurator.config import Settings
from memcurator.llm import complaints, gemini_errors, web
from memcurator.llm.protocol import Alive, Client, ModelError, NotSetUp, Reply, Request, quoted
from memcurator.loose_json import Json
from memcurator.redact import redact

if TYPE_CHECKING:
    import httpx2
    from google.genai.types import GenerateContentResponse

KEY_VARIABLES = ("GOOGLE_API_KEY", "GEMINI_API_KEY")  # in the SDK's own order
URL_VARIABLE = "GOOGLE_GEMINI_BASE_URL"

_GOOGLE = "https://generativelanguage.googleapis.com"
_MAX_OUTPUT_TOKENS = 16_384  # thinking is paid for out of these too


def key_variable() -> str:
    """The name of the variable that holds a key, or ""."""
    return next((name for name in KEY_VARIABLES if os.environ.get(name, "").strip()), "")


class Gemini(Client):
    label = "Gemini"
    chunk_bytes = 400_000  # well under the free tier's 250,000 tokens a minute

    def __init__(self, settings: Settings) -> None:
        self.name = settings.gemini_model.removeprefix("models/")
        self._version = settings.gemini_api_version
        if self.name.endswith("-latest") and self._version == "v1":
            self._version = "v1beta"  # the only one that knows the aliases
        base = os.environ.get(URL_VARIABLE, "").strip() or _GOOGLE
        self._base = re.sub(r"/v1(alpha|beta)?$", "", base.rstrip("/"))
        self.seen_formats = frozenset({"gemini-cli"} if self._base == _GOOGLE else ())
        self.destination = redact(
            f"{self._base}/{self._version}/models/{self.name}:generateContent"
        )
        self.notice = (
            f"The account of the key in {key_variable() or KEY_VARIABLES[1]} pays. On the free "
            "tier, Google may use what is sent to improve its products, and people may read it. "
            "Its terms say to keep confidential data out, and call for the paid tier in the EEA, "
            "Switzerland and the UK. Secrets are redacted first, but prose and code are not."
        )

    def body(self, request: Request) -> dict[str, Any]:
        # The SDK writes the real one. A test holds the two equal.
        return {
            "systemInstruction": {"role": "user", "parts": [{"text": request.instructions}]},
            "contents": [{"role": "user", "parts": [{"text": request.content}]}],
            "store": False,
            "generationConfig": {
                "maxOutputTokens": _MAX_OUTPUT_TOKENS,
                "responseMimeType": "application/json",
                "responseJsonSchema": request.schema,
                "thinkingConfig": {"thinking_level": "LOW"},
            },
        }

    async def send(self, request: Request, alive: Alive) -> Reply:
        variable = key_variable()
        if not variable:
            raise NotSetUp(
                f"Gemini needs a key: set GEMINI_API_KEY to one from {gemini_errors.KEY_PAGE}"
            )
        key = web.key_in(variable)
        # The import takes long enough to freeze a screen that shares this event loop.
        await asyncio.to_thread(import_module, "google.genai")
        from google.genai.errors import APIError

        async with web.connection(self._base, URL_VARIABLE, key) as http:
            try:
                response = await self._generate(request, key, http)
                return _reply(Json(response.model_dump(mode="json")), key)
            except APIError as error:
                raise gemini_errors.refusal(error, self.name, variable, key) from None
            except (ValueError, TypeError, AttributeError):  # how the SDK meets a foreign shape
                raise ModelError(
                    f"the reply is not the Gemini API's; check gemini_model, {URL_VARIABLE} "
                    "and any proxy or log-in page on the way"
                ) from None

    async def _generate(
        self, request: Request, key: str, http: "httpx2.AsyncClient"
    ) -> "GenerateContentResponse":
        from google import genai
        from google.genai import errors, types

        # Else the SDK loads certificates, on the event loop, for transports that we never use.
        unused = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        options = types.HttpOptions(
            base_url=self._base,
            api_version=self._version,
            httpx_async_client=http,
            client_args={"verify": unused, "trust_env": False},
            async_client_args={"verify": unused, "ssl": unused},
        )
        config = types.GenerateContentConfig(
            **self.body(request)["generationConfig"],
            store=False,
            system_instruction=request.instructions,
            automatic_continuation=False,
            automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
        )
        # A finish reason that the SDK does not know is reported by us, in the error.
        warnings.filterwarnings("ignore", category=UserWarning, module=r"google\.genai")
        with genai.Client(vertexai=False, api_key=key, http_options=options) as client:
            generate = partial(
                client.aio.models.generate_content, model=self.name, contents=request.content
            )
            try:
                return await generate(config=config)
            except errors.ClientError as error:
                if error.code != 400 or "thinking" not in str(error.message).lower():
                    raise
            # Which levels of thinking a model takes, if any, changes with each generation.
            return await generate(config=config.model_copy(update={"thinking_config": None}))


def _reply(response: Json, key: str) -> Reply:
    """The SDK raises nothing for a reply that was blocked, cut short or empty."""
    candidate = next(iter(response["candidates"]), Json())
    reason = response["prompt_feedback"]["block_reason"].text or candidate["finish_reason"].text
    if reason in ("MAX_TOKENS", "CONTINUATION"):
        raise complaints.cut_off("Gemini")
    if reason not in ("", "STOP"):
        raise complaints.declined("Gemini", quoted(reason, key))
    text = "".join(it["text"].text for it in candidate["content"]["parts"] if not it["thought"])
    return Reply(text, response["usage_metadata"]["total_token_count"].number)
