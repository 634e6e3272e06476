"""The demo's stand-in for a model. It plays back the answers in samples.toml, and sends nothing."""

import asyncio
import json
from collections.abc import Mapping
from typing import Any

from memcurator.llm.protocol import Alive, Client, ModelError, Reply, Request


class SampleModel(Client):
    label = name = "sample answers"
    destination = "A stand-in for a model, which plays back sample answers"
    notice = (
        "Outside the demo, this list offers Gemini, Claude Code, Codex or Gemini CLI, whichever "
        "you have. That sends your sessions to its vendor and spends your quota there."
    )

    def __init__(self, answers: Mapping[str, object], seconds: float) -> None:
        """`answers` are found by their session's opening words, and each takes `seconds`."""
        self._answers, self._seconds = answers, seconds

    def body(self, request: Request) -> dict[str, Any]:
        return {"instructions": request.instructions, "prompt": request.content}

    async def send(self, request: Request, alive: Alive) -> Reply:
        await asyncio.sleep(self._seconds)
        for opening, answer in self._answers.items():
            if opening in request.content:
                return Reply(json.dumps(answer))
        raise ModelError("the demo has sample answers only for drafting its own sessions")
