"""The demo's stand-in for a model. It plays back the answers in samples.toml, and sends nothing."""

import asyncio
import json
import re
from typing import Any

from memcurator.llm.protocol import Alive, Client, ModelError, Reply, Request

Json = dict[str, Any]


class SampleModel(Client):
    label = name = "sample answers"
    destination = "A stand-in for a model, which plays back sample answers"
    notice = (
        "This is the demo: nothing is sent. Outside it, you are offered the models that you have. "
        "When you quit, a sample agent runs into the rules that you approved."
    )

    def __init__(self, samples: Json, seconds: float) -> None:
        self._samples, self._seconds = samples, seconds

    def body(self, request: Request) -> Json:
        return {"instructions": request.instructions, "prompt": request.content}

    async def send(self, request: Request, alive: Alive) -> Reply:
        await asyncio.sleep(self._seconds)
        for session in self._samples["sessions"]:
            if "answer" in session and session["turns"][0][1] in request.content:
                return Reply(json.dumps(_draft(session["answer"], request.content)))
        for field, words in (("verdicts", "rule"), ("rules", "text")):  # verifying, and triggers
            if field in request.schema["properties"]:
                answers = _by_rule(self._samples[field], words, request.content)
                return Reply(json.dumps({field: answers}))
        if "proposals" in request.schema["properties"]:  # the samples leave nothing to tidy
            return Reply(json.dumps({"proposals": []}))
        raise ModelError("the demo has no sample answer to this")


def _draft(answer: Json, request: str) -> Json:
    """A sample names a rule by its words, and the request by the id that stands before them."""
    reports = [
        report | {"rule": shown[1]}
        for report in answer.get("reports", ())
        if (shown := re.search(rf"^(\w+) .*{re.escape(report['rule'])}", request, re.MULTILINE))
    ]
    return answer | {"reports": reports}


def _by_rule(samples: list[Json], words: str, request: str) -> list[Json]:
    """The first sample whose `about` is in a rule's words answers for that rule."""
    rules = json.loads(request[request.index("{") : request.rindex("}") + 1])["rules"]
    return [
        next(each for each in samples if each["about"] in rule[words]) | {"id": rule["id"]}
        for rule in rules
    ]
