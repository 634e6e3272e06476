"""What a model server says about itself. None of the user's text is sent to learn it."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from memcurator.llm import web
from memcurator.llm.protocol import ModelError
from memcurator.text import one_line

# Not OPENAI_API_KEY: a key that was meant for one vendor must not go to whatever URL is set.
KEY_VARIABLE = "MEMCURATOR_OPENAI_API_KEY"
CHAT_PATH = "/chat/completions"

_SECONDS = 10
# Ollama sets memory aside for all that is asked for, and loads the model anew if that changes.
_OLLAMA_CONTEXT = 16_384
_LISTED_CONTEXT = ("max_model_len", "context_length", "context_window")  # vLLM, and gateways
_FOREIGN_SHAPE = (LookupError, TypeError, AttributeError, ValueError, StopIteration)


class Server(NamedTuple):
    context: int = 0  # in tokens, for a request and its reply; 0 if it could not be learned
    ollama: str = ""  # where its own chat is, which unlike OpenAI's can be told what context to use


def base_of(address: str) -> str:
    return address.strip().rstrip("/").removesuffix(CHAT_PATH)


def authorisation() -> dict[str, str]:
    key = web.key_in(KEY_VARIABLE)
    return {"Authorization": f"Bearer {key}"} if key else {}


def models_at(address: str) -> list[str]:
    """The server's own list, or a ModelError that says why not. A screen calls it in a thread."""
    with suppress(*_FOREIGN_SHAPE):
        return [one_line(each["id"]) for each in _fetch(f"{base_of(address)}/models")["data"] or ()]
    raise ModelError("that server does not list its models; check the address, or type a name")


def learn(base: str, model: str, wanted: int) -> Server:
    """`wanted` is the context that the user's own size of request needs, if they set one."""
    root = base.removesuffix("/v1")

    def ollama() -> Server:
        _fetch(f"{root}/api/version")["version"]
        shown = _fetch(f"{root}/api/show", {"model": model})
        most = next(n for key, n in shown["model_info"].items() if key.endswith(".context_length"))
        own = re.search(r"^num_ctx\s+(\d+)", shown.get("parameters", ""), re.M)
        asked = max(wanted, int(own[1]) if own else _OLLAMA_CONTEXT)
        return Server(min(most, asked), f"{root}/api/chat")

    def llama_cpp() -> Server:
        return Server(_fetch(f"{root}/props")["default_generation_settings"]["n_ctx"])

    def listed(url: str, *fields: str) -> Server:
        row = next(each for each in _fetch(url)["data"] if each["id"] == model)
        return Server(next(filter(None, map(row.get, fields))))

    ways: list[Callable[[], Server]] = [
        ollama,
        llama_cpp,
        lambda: listed(f"{base}/models", *_LISTED_CONTEXT),
        lambda: listed(f"{root}/api/v0/models", "loaded_context_length"),  # LM Studio
    ]
    with suppress(ModelError):  # sending will say why it cannot be reached
        for way in ways:
            with suppress(*_FOREIGN_SHAPE):
                if isinstance((server := way()).context, int) and server.context > 0:
                    return server
    return Server()


def _fetch(url: str, body: object = None) -> Any:
    import httpx2

    key = web.key_in(KEY_VARIABLE)
    with (
        web.explained(url, "openai_base_url", key),
        web.made(httpx2.Client, url, _SECONDS, key) as http,
    ):
        reply = http.request("POST" if body else "GET", url, json=body, headers=authorisation())
    return reply.json()
