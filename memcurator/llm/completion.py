"""A server's reply, whether it came whole, as OpenAI's events or as Ollama's lines."""

import re
from contextlib import suppress

import msgspec
from msgspec import Struct

_WORDS = re.compile(rb'"(?:content|reasoning\w*|thinking)": ?"(?:\s|\\[nrt])*+[^"]')


class _Message(Struct):
    content: str | list[dict[str, object]] | None = None
    refusal: str | None = None
    reasoning_content: object = None
    reasoning: object = None


class _Choice(Struct):
    message: _Message | None = None
    delta: _Message | None = None
    finish_reason: str | None = None


class _Piece(Struct):
    choices: list[_Choice] | None = None
    usage: dict[str, object] | None = None
    error: dict[str, object] | str | None = None
    message: _Message | str | None = None  # Ollama's; others put an error's words here
    detail: object = None  # or here
    done_reason: str | None = None
    prompt_eval_count: int = 0
    eval_count: int = 0


class Completion(Struct):
    is_chat: bool = False
    content: str = ""
    reasoning: str = ""
    refusal: str = ""
    ending: str = ""
    error: str = ""
    read: int = 0  # tokens
    written: int = 0

    @property
    def text(self) -> str:
        """Given a schema, some servers file a reasoning model's whole answer as its reasoning."""
        return self.content if self.content.strip() else self.reasoning


def holds_words(received: bytes) -> bool:
    """As against a keep-alive, or the blank lines that a stuck model writes for ever."""
    return bool(_WORDS.search(received))


def read(body: str, *, is_error: bool) -> Completion:
    whole = Completion()
    for piece in _pieces([body]) or _pieces(body.split("\n")):
        if isinstance(error := piece.error, dict):
            error = " ".join(str(error.get(name) or "") for name in ("message", "type", "code"))
        words = piece.message if isinstance(piece.message, str) else piece.detail
        whole.error += str(error or (words if is_error else "") or "").strip()
        choice = next(iter(piece.choices or ()), _Choice())
        message = choice.message or choice.delta or piece.message
        whole.is_chat |= piece.choices is not None or isinstance(message, _Message)
        whole.ending = choice.finish_reason or piece.done_reason or whole.ending
        usage = piece.usage or {}
        whole.read = _count(usage.get("prompt_tokens")) or piece.prompt_eval_count or whole.read
        whole.written = _count(usage.get("completion_tokens")) or piece.eval_count or whole.written
        if isinstance(message, _Message):
            whole.content += _text(message.content)
            whole.reasoning += _text(message.reasoning_content or message.reasoning)
            whole.refusal += message.refusal or ""
    if is_error and not whole.error and "<html" not in body.lower():
        whole.error = body[:2000]
    return whole


def _pieces(texts: list[str]) -> list[_Piece]:
    pieces = []
    for text in texts:
        with suppress(msgspec.DecodeError):
            pieces.append(msgspec.json.decode(text.removeprefix("data:"), type=_Piece))
    return pieces


def _text(value: object) -> str:
    if isinstance(value, list):
        return "".join(_text(part.get("text")) for part in value if isinstance(part, dict))
    return value if isinstance(value, str) else ""


def _count(value: object) -> int:
    return value if isinstance(value, int) else 0
