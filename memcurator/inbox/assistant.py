"""A model's help with one transcript: what would be sent, and the sending of it."""

import asyncio
from collections.abc import Callable

import msgspec
from msgspec.structs import replace

from memcurator import log
from memcurator.config import Provider, Settings
from memcurator.errors import Blocked, MemcuratorError
from memcurator.extraction.assisted.answer import Answer, parse
from memcurator.extraction.assisted.cache import Cache
from memcurator.extraction.assisted.digest import digest, size, unread
from memcurator.extraction.assisted.drafting import drafted
from memcurator.extraction.assisted.known import Known
from memcurator.extraction.assisted.prompt import requests_for
from memcurator.extraction.draft import blank_draft, is_long_enough, without_forgotten
from memcurator.llm.clients import CLIENTS
from memcurator.llm.protocol import Client, ModelError, Request
from memcurator.llm.retry import ask
from memcurator.model.draft import Draft
from memcurator.model.transcript import Transcript
from memcurator.store import Store

Report = Callable[[str], None]  # is told each step, in words

_TOO_SHORT = "the session is too short to send to a model (min_messages)"
BYTES_PER_TOKEN = 4
_ANSWER_TOKENS = 800


def client_for(provider: Provider, settings: Settings) -> Client:
    if provider not in CLIENTS:
        raise MemcuratorError(f"no model is chosen; set llm to one of {', '.join(CLIENTS)}")
    return CLIENTS[provider](settings)


class Assistant:
    """Only `run` sends anything, and it sends what `preview` shows."""

    def __init__(
        self,
        store: Store,
        settings: Settings,
        transcript: Transcript,
        provider: Provider,
        known: Known | None = None,
        earlier: Draft | None = None,
    ) -> None:
        """With `earlier`, the session's kept draft, only what its model has not read is sent."""
        self._store, self._settings = store, settings
        self._client = client_for(provider, settings)
        self._cache = Cache(store, self._client)
        self.name = self._client.name
        self.destination = self._client.destination
        self.notice = self._client.notice
        self._blank, self._earlier = blank_draft(transcript), earlier

        memory = store.read()
        chunk_bytes = settings.llm_chunk_bytes or self._client.chunk_bytes
        rest = unread(transcript, earlier.read_to if earlier else "")
        is_worth_sending = rest.messages and is_long_enough(transcript, settings.min_messages)
        self._chunks = digest(rest, chunk_bytes, memory.safe_text) if is_worth_sending else []
        self._room = chunk_bytes // 12
        summary = earlier.summary_by_model if earlier else None
        self._so_far: str | None = None
        if len(rest.turns) < len(transcript.turns):
            self._so_far = memory.safe_text(f"{summary.title}\n{summary.text}") if summary else ""
        # Answers are cached by these, so none is paid for again because the project has moved on.
        self._bare = requests_for(self._chunks, Known(), 0, self._so_far)
        self.tell(known or Known(memory.live, cleared=memory.safe_text))

    def tell(self, known: Known) -> None:
        """Send this with the session, in place of what was known before."""
        self._known = known
        self._requests = requests_for(self._chunks, known, self._room, self._so_far)

    @property
    def requests(self) -> int:
        """How many would be sent. Those that have been answered before are not."""
        return len(self.unanswered())

    @property
    def tokens(self) -> int:
        """Roughly how many those would take, read and written."""
        sizes = (size(each.instructions + each.content) for each in self.unanswered())
        return sum(each // BYTES_PER_TOKEN + _ANSWER_TOKENS for each in sizes)

    def unanswered(self) -> list[Request]:
        pairs = zip(self._bare, self._requests, strict=True)
        return [request for bare, request in pairs if self._cache.get(bare) is None]

    def bodies(self) -> list[object]:
        """Each request as it goes out: a JSON body, or the text for a command's stdin."""
        return [self._client.body(request) for request in self._requests]

    def preview(self) -> str:
        """The same, laid out for reading: the long texts follow the body that carries them."""
        shown, unanswered, total = [], self.unanswered(), len(self._requests)
        for number, request in enumerate(self._requests, 1):
            cached = "" if request in unanswered else " (answered before; not sent again)"
            shown.append(f"=== Request {number} of {total} to {self.destination}{cached}")
            body = self._client.body(Request("(instructions)", "(content)", request.schema))
            if isinstance(body, dict):
                shown.append(msgspec.json.encode(body).decode())
            shown += ["=== Instructions", request.instructions, "=== Content", request.content]
        return "\n\n".join(shown) or _TOO_SHORT

    async def run(
        self, report: Report | None = None, on_answer: Callable[[], None] = lambda: None
    ) -> Draft:
        """The model's draft. Chunks that were answered before a failure are not asked again."""
        if not self._chunks:
            return replace(self._blank, warnings=(_TOO_SHORT,))
        report = report or (lambda _: None)
        answers, tokens, total = [], 0, len(self._chunks)
        for number, (bare, request) in enumerate(zip(self._bare, self._requests, strict=True), 1):
            part = f" (part {number} of {total})" if total > 1 else ""
            if (answer := self._cache.get(bare)) is None:
                report(f"Asking {self.name}{part}")
                try:
                    answer, used = await self._ask(request, report)
                except ModelError as error:
                    error.args = (f"{error}{part}",)
                    log.record(self._store.home, "model", str(error))
                    raise
                answer, tokens = self._cached(bare, answer), tokens + used
                on_answer()
            answers.append(answer)
        blank = self._blank
        blank = replace(
            blank, model=self.name, tokens=tokens, read_to=blank.ending, read_turns=blank.turns
        )
        answered = list(zip(self._chunks, answers, strict=True))
        draft = await asyncio.to_thread(drafted, blank, answered, self._known, self._earlier)
        return without_forgotten(draft, self._store.read())

    async def _ask(self, request: Request, report: Report) -> tuple[Answer, int]:
        memory = self._store.read()
        reply = await ask(self._client, request, memory, self._settings.llm_timeout, report)
        if (answer := parse(reply.text)) is None:
            raise ModelError(
                f"the reply of {self.name} is not the JSON that was asked for; try again, "
                "or use another model"
            )
        return replace(answer, warnings=reply.warnings), reply.tokens

    def _cached(self, bare: Request, answer: Answer) -> Answer:
        if answer.warnings or not answer.parts:  # asking again may well do better
            return answer
        try:
            self._cache.put(bare, answer)
        except Blocked as error:
            return replace(answer, warnings=(f"cannot cache the answer: {error.args[0]}",))
        return answer
