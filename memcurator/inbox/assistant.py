"""A model's help with one transcript: what would be sent, and the sending of it."""

import asyncio
from collections.abc import Callable
from functools import cached_property

import msgspec
from msgspec.structs import replace

from memcurator import log
from memcurator.config import Provider, Settings
from memcurator.errors import MemcuratorError
from memcurator.extraction.assisted.answer import Answer, parse
from memcurator.extraction.assisted.cache import Cache
from memcurator.extraction.assisted.digest import Chunk, digest
from memcurator.extraction.assisted.drafting import drafted
from memcurator.extraction.assisted.prompt import requests_for
from memcurator.extraction.draft import redacted, without_forgotten
from memcurator.llm import CLIENTS
from memcurator.llm.protocol import ModelError, Request
from memcurator.llm.retry import ask
from memcurator.model.draft import Draft
from memcurator.model.transcript import Transcript
from memcurator.store import Store

Progress = Callable[[str], None]

_TOO_SHORT = "the session is too short to send to a model (min_messages)"


class Assistant:
    """Only `run` sends anything. The requests are made once, so it sends what `preview` shows."""

    def __init__(
        self, store: Store, settings: Settings, transcript: Transcript, provider: Provider
    ) -> None:
        if provider not in CLIENTS:
            raise MemcuratorError("no model is chosen; set llm to gemini, openai or command")
        self._store, self._settings = store, settings
        self._transcript = transcript
        self._client = CLIENTS[provider](settings)
        self._cache = Cache(store.home.cache / "answers" / store.project_id, self._client)
        self.name = self._client.name
        self.destination = self._client.destination
        self.notice = self._client.notice

    @property
    def requests(self) -> int:
        """How many would be sent. Those that have been answered before are not."""
        return sum(self._cache.get(request) is None for _, request in self._plan)

    def bodies(self) -> list[object]:
        """Each request as it goes out: a JSON body, or the text for a command's stdin."""
        return [self._client.body(request) for _, request in self._plan]

    def preview(self) -> str:
        """The same, laid out for reading: the long texts follow the body that carries them."""
        shown = []
        for number, (_, request) in enumerate(self._plan, 1):
            cached = " (answered before; not sent again)" if self._cache.get(request) else ""
            shown.append(f"=== Request {number} of {len(self._plan)} to {self.destination}{cached}")
            body = self._client.body(Request("(instructions)", "(content)", request.schema))
            if isinstance(body, dict):
                shown.append(msgspec.json.encode(body).decode())
            shown += ["=== Instructions", request.instructions, "=== Content", request.content]
        return "\n\n".join(shown) or _TOO_SHORT

    async def run(self, progress: Progress | None = None) -> Draft:
        """The model's draft. Chunks that were answered before a failure are not asked again."""
        blank = Draft(redacted(self._transcript.session), turns=len(self._transcript.turns))
        plan = await asyncio.to_thread(lambda: self._plan)
        if not plan:
            return replace(blank, warnings=(_TOO_SHORT,))
        report = progress or (lambda _: None)
        answered, tokens = [], 0
        for number, (chunk, request) in enumerate(plan, 1):
            part = f" (part {number} of {len(plan)})" if len(plan) > 1 else ""
            if (answer := self._cache.get(request)) is None:
                report(f"Asking {self.name}{part}")
                try:
                    answer, used = await self._ask(request, report)
                except ModelError as error:
                    log.record(self._store.home, "model", f"{error}{part}")
                    raise ModelError(f"{error}{part}") from None
                tokens += used
            answered.append((chunk, answer))
        blank = replace(blank, model=self.name, tokens=tokens)
        memory = self._store.read()
        draft = await asyncio.to_thread(drafted, blank, answered, memory.entries)
        return without_forgotten(draft, memory)

    async def _ask(self, request: Request, progress: Progress) -> tuple[Answer, int]:
        reply = await ask(self._client, request, self._settings.llm_timeout, progress)
        if (answer := parse(reply.text)) is None:
            raise ModelError(
                f"the reply of {self.name} is not the JSON that was asked for; try again, "
                "or use another model"
            )
        if reply.warnings or not answer.parts:  # asking again may well do better
            return replace(answer, warnings=reply.warnings), reply.tokens
        try:
            self._cache.put(request, answer)
        except OSError as error:
            answer = replace(answer, warnings=(f"cannot cache the answer: {error.strerror}",))
        return answer, reply.tokens

    @cached_property
    def _plan(self) -> list[tuple[Chunk, Request]]:
        settings = self._settings
        if len(self._transcript.messages) < settings.min_messages:
            return []
        chunk_bytes = settings.llm_chunk_bytes or self._client.chunk_bytes
        chunks = digest(self._transcript, chunk_bytes)
        # Without this session's own entries, approving one does not change the request.
        key = self._transcript.session.key
        live = self._store.read().live
        entries = [entry for entry in live if entry.sources[0].session != key]
        return list(zip(chunks, requests_for(chunks, entries, chunk_bytes // 8), strict=True))
