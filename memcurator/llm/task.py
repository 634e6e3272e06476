"""What a feature writes to have a model do something. `Job` runs it."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Generic, Protocol, TypeVar

from memcurator.llm.protocol import ModelError, Request
from memcurator.model.progress import Progress
from memcurator.model.transcript import Session

Answer = TypeVar("Answer")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Question(Generic[Answer]):
    request: Request
    # Is given the reply's JSON object, redacted. It returns None for one that is no answer, or
    # raises ModelError to name the cause. Neither is cached.
    read: Callable[[dict[str, Any]], Answer | None]
    # What the answer is cached by, if the request holds more than should make it be asked anew.
    key: Request | None = None
    is_final: Callable[[Answer], bool] = lambda answer: True  # else it is used, but not cached
    # Laid over the reply's fields, and cached with them: what `key` leaves out of the request.
    noted: dict[str, Any] = field(default_factory=dict)

    def is_answered_by(self, fields: dict[str, Any]) -> bool:
        with suppress(ModelError):
            return (answer := self.read(fields)) is not None and self.is_final(answer)
        return False


class Ask(Protocol):
    """Answers from the cache, or else asks the model."""

    model: str
    tokens: int  # spent on this unit so far

    async def __call__(self, question: Question[Answer]) -> Answer: ...


class Unit(ABC, Generic[Result]):
    """What succeeds or fails as one: a session, or a group of rules."""

    name: str  # in a failure and a dry run
    size = 1  # how many of the task's `noun` it holds
    questions: Sequence[Question[Any]] = ()  # its first round: the estimate and the dry run
    problem = ""  # why it cannot be asked about at all

    @abstractmethod
    async def run(self, ask: Ask) -> Result:
        """Ask the questions, and any that follow from the answers, and save what comes of them.

        A screen shares the event loop, so slow work goes to `asyncio.to_thread`.
        """

    def failed(self, cause: str) -> None:
        """Told why `run` failed, or of its `problem`."""


class OneQuestion(Unit[Result]):
    """A unit that needs one answer, which `keep` checks and saves."""

    def __init__(
        self, name: str, size: int, question: Question[Answer], keep: Callable[[Answer], Result]
    ) -> None:
        self.name, self.size, self.questions, self._keep = name, size, [question], keep

    async def run(self, ask: Ask) -> Result:
        return await asyncio.to_thread(self._keep, await ask(self.questions[0]))


class Task(ABC, Generic[Result]):
    doing: str  # "Drafting"
    noun: str  # "session"
    sends: str  # a sentence on what the requests hold, for the question that comes first
    sends_code = False  # source code needs a consent of its own
    rounds = 1  # the most requests that one question can lead to
    left = 0  # how many more of the `noun` wait than this run takes on
    sessions: Sequence[Session] = ()  # those that it sends

    @abstractmethod
    def units(self, room: int, progress: Progress) -> Iterable[Unit[Result]]:
        """The work. It sends nothing, and equal input makes equal requests.

        A request fits the model if its data is within `room` bytes, which may be as few as 2,400,
        and its instructions within 7,500.
        """

    def finish(self) -> None:
        """Called when a run ends, however it does."""
