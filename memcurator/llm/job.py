"""The one job that runs any model task: its cost first, then one unit after another."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic

import msgspec

from memcurator import log
from memcurator.config import Provider, Settings
from memcurator.errors import Blocked, Cancelled, MemcuratorError
from memcurator.home import Home
from memcurator.llm.cache import Cache
from memcurator.llm.clients import CLIENTS
from memcurator.llm.protocol import Client, NotSetUp, RateLimited, Request
from memcurator.llm.replies import answers_in, no_answer
from memcurator.llm.retry import ask
from memcurator.llm.task import Answer, Question, Result, Task, Unit
from memcurator.model.progress import Progress
from memcurator.redact import redact
from memcurator.store import Store
from memcurator.text import count, one_line

_ANSWER_TOKENS = 800


@dataclass(frozen=True)
class Outcome(Generic[Result]):
    """What became of one unit."""

    unit: Unit[Result]
    result: Result | None = None
    error: str = ""
    tokens: int = 0

    @property
    def failure(self) -> str:
        return self.error and f"{self.unit.name}: {self.error}"


class Job(Generic[Result]):
    """Only `run` sends any of the user's text, and it sends what `preview` shows.

    Making one plans the task, so a screen does that in a thread.
    """

    def __init__(
        self,
        task: Task[Result],
        provider: Provider,
        store: Store,
        settings: Settings,
        progress: Progress = lambda done, total: None,
    ) -> None:
        if provider not in CLIENTS:
            raise MemcuratorError(f"no model is chosen; set llm to one of {', '.join(CLIENTS)}")
        self.task, self.client = task, CLIENTS[provider](settings)
        self._store, self._seconds = store, settings.llm_timeout
        self._cache = Cache(store, self.client)
        room, caveat = self.client.room()
        self.notice = f"{self.client.notice} {'' if settings.llm_chunk_bytes else caveat}".strip()
        units = list(task.units(settings.llm_chunk_bytes or room, progress))
        self.units = [unit for unit in units if not unit.problem]
        # So far. A unit that could not be planned is here from the start.
        self.outcomes = [Outcome(unit, error=unit.problem) for unit in units if unit.problem]
        self._unanswered = {
            unit: [each.request for each in unit.questions if self._cache.get(each) is None]
            for unit in self.units
        }

    @property
    def requests(self) -> int:
        """How many the first round sends. Those that were answered before are not sent."""
        return sum(map(len, self._unanswered.values()))

    @property
    def tokens(self) -> int:
        """Read and written, to two figures. An agent adds a prompt of its own to each request."""
        asked = (request for requests in self._unanswered.values() for request in requests)
        return int(float(f"{sum(request.tokens + _ANSWER_TOKENS for request in asked):.2g}"))

    @property
    def amount(self) -> str:
        """`3 sessions`."""
        return count(sum(unit.size for unit in self.units), self.task.noun)

    @property
    def cost(self) -> str:
        """`3 sessions in 4 requests, about 52,000 tokens`."""
        if not self.requests:
            return f"{self.amount} from earlier answers, with no request"
        cost = f"{self.amount} in {count(self.requests, 'request')}, about {self.tokens:,} tokens"
        more = self.requests * (self.task.rounds - 1)
        return f"{cost}, and up to {count(more, 'more request')} if it asks" if more else cost

    @property
    def done(self) -> str:
        """`1 of 3 sessions`."""
        return f"{sum(each.unit.size for each in self.outcomes if not each.error)} of {self.amount}"

    @property
    def results(self) -> list[Result]:
        return [each.result for each in self.outcomes if each.result is not None]

    @property
    def failures(self) -> list[str]:
        return [each.failure for each in self.outcomes if each.error]

    @property
    def unfinished(self) -> list[Unit[Result]]:
        """The one in hand comes first."""
        ended = {each.unit for each in self.outcomes}
        return [unit for unit in self.units if unit not in ended]

    def bodies(self, *units: Unit[Result]) -> list[object]:
        """The requests, or those of some units, as they go out: JSON, or a command's stdin."""
        questions = (each for unit in units or self.units for each in unit.questions)
        return [self.client.body(each.request) for each in questions]

    def preview(self) -> str:
        """The same, laid out for reading: the long texts follow the body that carries them."""
        asked = [(unit, each.request) for unit in self.units for each in unit.questions]
        shown = []
        for number, (unit, request) in enumerate(asked, 1):
            to = f"to {self.client.destination}, about {unit.name}"
            cached = "" if request in self._unanswered[unit] else " (answered before; not sent)"
            shown.append(f"=== Request {number} of {len(asked)} {to}{cached}")
            body = self.client.body(Request("(instructions)", "(content)", request.schema))
            if isinstance(body, dict):
                shown.append(msgspec.json.encode(body).decode())
            shown += ["=== Instructions", request.instructions, "=== Content", request.content]
        return "\n\n".join(shown)

    async def run(
        self,
        on_outcome: Callable[[Outcome[Result]], None] = lambda outcome: None,
        progress: Progress = lambda done, total: None,
        report: Callable[[str], None] = lambda words: None,
    ) -> list[Outcome[Result]]:
        """Each unit has saved its work by the time that `on_outcome` hears of it.

        `progress` counts requests, and `report` is told of retries. To stop, cancel the asyncio
        task or raise Cancelled from a callback. A limit, a missing log-in or a blocked store is
        raised, and leaves its unit unfinished. Any other failure is only that unit's outcome.
        However it ends, `outcomes` holds what was done, and no answer is paid for again.
        """
        total, done = self.requests, 0
        try:
            for outcome in self.outcomes:
                outcome.unit.failed(outcome.error)
            for unit in self.units:
                progress(done, total)
                last = done + len(self._unanswered[unit])  # a second round counts with its first

                def answered(last: int = last) -> None:
                    nonlocal done
                    progress(done := min(done + 1, last), total)

                asking = _Asking(self.client, self._cache, self._seconds, report, answered)
                self.outcomes.append(await self._attempt(unit, asking))
                done = last
                on_outcome(self.outcomes[-1])
        finally:
            self.task.finish()
        return self.outcomes

    async def _attempt(self, unit: Unit[Result], asking: "_Asking") -> Outcome[Result]:
        try:
            return Outcome(unit, await unit.run(asking), tokens=asking.tokens)
        except (Cancelled, Blocked):
            raise
        except Exception as error:
            unit.failed(cause := cause_of(error, self._store.home))
            if isinstance(error, RateLimited | NotSetUp):  # the other units would fail alike
                raise
            return Outcome(unit, error=cause, tokens=asking.tokens)


@dataclass
class _Asking:
    """One unit's `Ask`."""

    client: Client
    cache: Cache
    seconds: float
    report: Callable[[str], None]
    answered: Callable[[], None]
    tokens: int = 0

    def __post_init__(self) -> None:
        self.model = self.client.name

    async def __call__(self, question: Question[Answer]) -> Answer:
        if (answer := self.cache.get(question)) is not None:
            return answer
        memory = self.cache.store.read()
        reply = await ask(self.client, question.request, memory, self.seconds, self.report)
        self.tokens += reply.tokens
        schema = question.request.schema
        found = [each | question.noted for each in answers_in(reply.text, schema, self.model)]
        fields = next(filter(question.is_answered_by, found if found[1:] else ()), found[0])
        if (answer := question.read(fields)) is None:
            raise no_answer(self.model, reply.text, fields.keys() >= set(schema["properties"]))
        if question.is_final(answer):
            self.cache.put(question, fields)
        self.answered()
        return answer


def cause_of(error: Exception, home: Home, part: str = "model") -> str:
    """One line that can be shown and kept. It is logged, and a crash with its traceback."""
    if isinstance(error, MemcuratorError):
        log.record(home, part, str(error))
        return redact(one_line(str(error)))
    where = log.record_crash(home, part, error)
    return redact(f"something unforeseen failed; see {where}")
