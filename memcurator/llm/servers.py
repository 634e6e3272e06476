"""What a model server says about itself. None of the user's text is sent to learn it."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from memcurator.llm import web
from memcurator.llm.protocol import ModelError
from memcurator.loose_json import Json
from memcurator.text import one_line

# Not OPENAI_API_KEY: a key that was meant for one vendor must not go to whatever URL is set.
KEY_VARIABLE = "MEMCURATOR_OPENAI_API_KEY"
CHAT_PATH = "/chat/completions"

_SECONDS = 10
# Ollama sets memory aside for all that is asked for, and loads the model anew if that changes.
_OLLAMA_CONTEXT = 16_384
_LEAST_CONTEXT = 8192  # whatever its Modelfile says: our instructions take a quarter of this
# As vLLM, LM Studio and gateways name it.
_LISTED = ("max_model_len", "loaded_context_length", "context_length", "context_window")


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
    with _asking(base := base_of(address)) as fetch:
        listing = fetch(f"{base}/models")
    if "data" not in listing:
        raise ModelError("that server does not list its models; check the address, or type a name")
    return [one_line(each["id"].text) for each in listing["data"]]


def learn(base: str, model: str, wanted: int) -> Server:
    """`wanted` is the context that the user's own size of request needs, if they set one."""
    root = base.removesuffix("/v1")
    with suppress(ModelError), _asking(base) as fetch:  # sending will say why it cannot be reached
        is_ollama = fetch(f"{root}/api/version")["version"]
        shown = fetch(f"{root}/api/show", {"model": model}) if is_ollama else Json()
        for name, most in shown["model_info"].items():
            if name.endswith(".context_length"):
                own = re.search(r"^num_ctx\s+(\d+)", shown["parameters"].text, re.M)
                asked = max(wanted, _LEAST_CONTEXT, int(own[1]) if own else _OLLAMA_CONTEXT)
                return Server(min(most.number, asked), f"{root}/api/chat")
        if llama_cpp := fetch(f"{root}/props")["default_generation_settings"]["n_ctx"].number:
            return Server(llama_cpp)
        for url in (f"{base}/models", f"{root}/api/v0/models"):
            rows = [each for each in fetch(url)["data"] if each["id"].text == model]
            if sizes := [row[name].number for row in rows for name in _LISTED if row[name].number]:
                return Server(sizes[0])
    return Server()


@contextmanager
def _asking(base: str) -> Iterator[Callable[..., Json]]:
    import httpx2

    def fetch(url: str, body: object = None) -> Json:
        reply = http.request("POST" if body else "GET", url, json=body, headers=authorisation())
        return Json(reply.text.strip()).parsed

    key, setting = web.key_in(KEY_VARIABLE), "openai_base_url"
    with web.explained(base, setting, key), web.made(httpx2.Client, base, _SECONDS, key) as http:
        yield fetch
