"""A coding agent as the model: run headless and lean, on the user's own log-in and provider."""

import asyncio
import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import msgspec

from memcurator.config import Settings
from memcurator.llm import complaints
from memcurator.llm.programs import Run, find_program, last_words, new_run
from memcurator.llm.protocol import ModelError, NotSetUp, RateLimited, Reply, Request, quoted

Event = TypeVar("Event")

_UNKNOWN_FLAG = re.compile(
    r"^.*(unknown (option|argument|configuration field)|unexpected argument|invalid value).*",
    re.IGNORECASE | re.MULTILINE,
)


@dataclass
class Outcome:
    """What an agent printed, in common terms."""

    text: str = ""
    tokens: int = 0
    error: str = ""  # why it gave up
    retrying: str = ""  # the last failure that it meant to try again


class Agent(ABC):
    label: str
    vendor: str
    seen_formats: frozenset[str]
    program: ClassVar[str]
    package: ClassVar[str]  # on npm
    log_in: ClassVar[str]  # how, in words that follow "to log in,"
    logged_out_status: ClassVar[int | None] = None
    chunk_bytes = 200_000

    def __init__(self, settings: Settings) -> None:
        self._model = settings.agent_model
        self.name = f"{self.label} ({self._model})" if self._model else self.label
        self.destination = f"{self.vendor}, through {self.name}"
        self.notice = (
            f"{self.label} sends it to {self.vendor}, or to the provider that you set up in it, "
            "under your own log-in and terms. It spends your quota there. Secrets are redacted "
            "first, but prose and code are not."
        )

    @abstractmethod
    def body(self, request: Request) -> dict[str, Any]:
        """The `instructions`, the `prompt` for stdin, and the `schema` if the agent takes one."""

    @abstractmethod
    def prepare(self, body: dict[str, Any], folder: Path) -> tuple[list[str], dict[str, str]]:
        """Writes the files that a run in `folder` needs, and gives its arguments and variables."""

    @abstractmethod
    def read(self, run: Run) -> Outcome:
        """Also of a run that was stopped part-way."""

    def clean_up(self, folder: Path) -> None:  # noqa: B027 (most agents save nothing)
        """Removes what the agent saved of a run in `folder`."""

    async def send(self, request: Request) -> Reply:
        program = find_program(self.program)
        if not program:
            raise NotSetUp(
                f"{self.label} is not installed, or {self.program} is not on PATH; install it "
                f"with `npm install -g {self.package}`, or use another model"
            )
        body = self.body(request)
        with new_run() as run:
            arguments, variables = self.prepare(body, run.folder)
            if self._model:
                arguments.append(f"--model={self._model}")
            try:
                status = await run.execute([program, *arguments], body["prompt"], variables)
            except asyncio.CancelledError as cancelled:
                raise cancelled from self._still_retrying(self.read(run).retrying)
            finally:
                self.clean_up(run.folder)
            outcome = self.read(run)
            if status or outcome.error:
                raise self._failure(status, outcome.error, run.stderr)
        if not outcome.text.strip():
            raise ModelError(f"{self.name} sent an empty reply; try again, or use another model")
        return Reply(outcome.text, outcome.tokens)

    def _failure(self, status: int, error: str, stderr: str) -> ModelError:
        if not error and (flag := _UNKNOWN_FLAG.search(stderr)):
            return NotSetUp(
                f"this {self.label} is too old for an option that memcurator needs"
                f"{quoted(flag[0])}; update it, or memcurator if it is already the newest"
            )
        cause = error or last_words(stderr)
        if status == self.logged_out_status:
            return self._logged_out(cause)
        return self._explained(cause) or ModelError(
            f"{self.name} failed{quoted(cause or f'exit status {status}')}; try again, or check "
            f"that `{self.program}` works in a terminal"
        )

    def _still_retrying(self, cause: str) -> ModelError | None:
        if not cause:
            return None
        return self._explained(cause) or ModelError(
            f"{self.name} was still retrying at the time limit{quoted(cause)}; check the network "
            "and try again later, or raise llm_timeout"
        )

    def _explained(self, cause: str) -> ModelError | None:
        said = quoted(cause)
        if complaints.is_over_limit(cause):
            return RateLimited(
                f"{self.name} has reached its rate or usage limit{said}; try again when that "
                "resets, or use another model"
            )
        if complaints.is_overflow(cause):
            return ModelError(
                f"the request is too long for {self.name}{said}; lower llm_chunk_bytes"
            )
        if complaints.is_logged_out(cause):
            return self._logged_out(cause)
        if complaints.is_unknown_model(cause):
            return NotSetUp(
                f"{self.label} cannot use that model{said}; set agent_model to one that it offers"
            )
        return None

    def _logged_out(self, cause: str) -> NotSetUp:
        return NotSetUp(
            f"{self.label} is not logged in, or its key was refused{quoted(cause)}; "
            f"to log in, {self.log_in}"
        )


def events(output: str, kind: type[Event]) -> Iterator[Event]:
    """The JSON lines that fit `kind`. Agents print notices, and new kinds of event, among them."""
    for line in output.split("\n"):
        with suppress(msgspec.DecodeError):
            yield msgspec.json.decode(line, type=kind)


def written(path: Path, text: str) -> Path:
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(text.encode(errors="replace"))
    return path


def json_argument(value: object) -> str:
    """JSON without the characters that cmd.exe acts on, as npm's Windows shims run through it."""
    text = json.dumps(value, separators=(",", ":"), ensure_ascii=False)
    return re.sub(r"[%!^&|<>()]", lambda found: f"\\u{ord(found[0]):04x}", text)


def not_a_command(prompt: str) -> str:
    """Agents take a prompt that opens with `/` or `!` for a command."""
    return f"Text:\n{prompt}" if prompt.lstrip().startswith(("/", "!")) else prompt
