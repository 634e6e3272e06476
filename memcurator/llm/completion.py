"""A server's reply, whether it came whole, as OpenAI's events or as Ollama's lines."""

import re

from memcurator.loose_json import Json

# As against a keep-alive, or the blank lines that a stuck model writes for ever.
WORDS = re.compile(rb'"(?:content|reasoning\w*|thinking)": ?"(?:\s|\\[nrt])*+[^"]')


class Completion:
    def __init__(self, body: str, is_success: bool) -> None:
        whole = Json(body.strip()).parsed
        lines = (Json(line.removeprefix("data:").strip()).parsed for line in body.split("\n"))
        pieces = list(lines) if isinstance(whole.value, str) else whole.one_or_many()
        choices = [*(choice for it in pieces for choice in list(it["choices"])[:1]), *pieces]
        messages = [it["message"] or it["delta"] for it in choices]

        def joined(parts: list[Json], *names: str) -> str:
            return "".join(part[name].prose for part in parts for name in names)

        def tokens(name: str, ollamas: str) -> int:
            return max((it["usage"][name].number or it[ollamas].number for it in pieces), default=0)

        self.is_chat = any("choices" in it or "content" in it["message"] for it in pieces)
        content = "".join(part.prose for it in messages for part in it["content"].one_or_many())
        # Given a schema, some servers file a reasoning model's whole answer as its reasoning.
        thought = joined(messages, "reasoning_content") or joined(messages, "reasoning")
        self.text = content if content.strip() else thought
        self.refusal = joined(messages, "refusal")
        self.ending = joined(choices, "finish_reason", "done_reason")
        self.read = tokens("prompt_tokens", "prompt_eval_count")
        self.written = tokens("completion_tokens", "eval_count")
        error = next((it["error"] for it in pieces if it["error"]), Json())
        self.error = " ".join(filter(None, [error.prose, error["type"].text, error["code"].text]))
        if not (is_success or self.error or "<html" in body.lower()):
            self.error = joined(pieces, "message", "detail") or body[:2000]
