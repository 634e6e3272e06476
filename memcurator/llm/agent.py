"""A coding agent as the model: run headless and lean, on the user's own log-in and provider."""

import asyncio
import json
import os
import re
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from memcurator.config import Settings
from memcurator.known_agents import AGENTS
from memcurator.llm import complaints
from memcurator.llm.programs import Run, find_program, last_words
from memcurator.llm.protocol import Alive, Client, ModelError, NotSetUp, Reply, Request, quoted
from memcurator.loose_json import Json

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


class Agent(Client):
    vendor: ClassVar[str]
    package: ClassVar[str]  # on npm
    log_in: ClassVar[str]  # how, in words that follow "to log in,"
    logged_out_status: ClassVar[int | None] = None
    agent: ClassVar[str]  # its name in the table of agents
    key_variable: ClassVar[str]  # it bills this key, when headless even in place of a log-in
    provider_variables: ClassVar[tuple[str, ...]] = ()  # each sends it to another account

    def __init__(self, settings: Settings) -> None:
        known = AGENTS[self.agent]
        self.label, self.program, self.home = known.label, known.program, known.folder
        self._model = self.model_for(settings.agent_model)
        self.name = f"{self.label} ({self._model})" if self._model else self.label
        self.destination = f"{self.vendor}, through {self.name}"
        key, self._withheld = self.key_variable, dict[str, None]()
        payer = "Your own log-in there pays, or the account that its settings name."
        if provider := next(filter(_is_on, self.provider_variables), ""):
            given = f", or that of {key}, which it is given too," * bool(os.environ.get(key))
            payer = f"{provider} is set, so the account behind that{given} pays."
        elif os.environ.get(key) and self.is_logged_in():
            payer, self._withheld = f"{payer} Your {key} is kept from it.", {key: None}
        elif os.environ.get(key):
            payer = f"The account of the key in {key} pays, by the token: no log-in was found."
        self.notice = (
            f"{self.label} sends it to {self.vendor}, or to the provider that you set up in it, "
            f"under your terms there. {payer} Secrets are redacted first, but prose and code "
            "are not."
        )

    def model_for(self, setting: str) -> str:
        return setting

    @abstractmethod
    def is_logged_in(self) -> bool:
        """Whether it has an account to use without `key_variable`. No credential is read."""

    @abstractmethod
    def body(self, request: Request) -> dict[str, Any]:
        """The `instructions`, the `prompt` for stdin, and the `schema` if the agent takes one."""

    @abstractmethod
    def prepare(self, body: dict[str, Any], folder: Path) -> tuple[list[str], dict[str, str]]:
        """Writes the files that a run in `folder` needs, and gives its arguments and variables."""

    @abstractmethod
    def read(self, run: Run) -> Outcome:
        """Also of a run that was stopped part-way."""

    def clean_up(self, folder: Path) -> None:
        """Removes what the agent saved of a run in `folder`."""

    async def send(self, request: Request, alive: Alive) -> Reply:
        if not (program := find_program(self.program)):
            raise NotSetUp(
                f"{self.label} is not installed, or {self.program} is not on PATH; install it "
                f"with `npm install -g {self.package}`, or use another model"
            )
        body = self.body(request)
        with Run(self.clean_up) as run:
            arguments, variables = self.prepare(body, run.folder)
            command = [program, *arguments, *([f"--model={self._model}"] if self._model else [])]
            try:
                status = await run.execute(command, body["prompt"], variables | self._withheld)
            except asyncio.CancelledError as cancelled:
                raise cancelled from self._still_retrying(self.read(run).retrying)
        outcome = self.read(run)
        if status or outcome.error:
            raise self._failure(status, outcome.error, run.stderr)
        return Reply(outcome.text, outcome.tokens)

    def _failure(self, status: int, error: str, stderr: str) -> ModelError:
        if not error and (flag := _UNKNOWN_FLAG.search(stderr)):
            return NotSetUp(
                f"this {self.label} is too old for an option that memcurator needs"
                f"{quoted(flag[0])}; update it, or memcurator if it is already the newest"
            )
        cause = error or last_words(stderr) or f"exit status {status}"
        if status == self.logged_out_status:
            cause = f"not logged in: {cause}"
        return self._explained(cause) or ModelError(
            f"{self.name} failed{quoted(cause)}; try again, or check that `{self.program}` works "
            "in a terminal"
        )

    def _still_retrying(self, cause: str) -> ModelError | None:
        if not cause:
            return None
        return self._explained(cause) or ModelError(
            f"{self.name} was still retrying at the time limit{quoted(cause)}; check the network "
            "and try again later, or raise llm_timeout"
        )

    def _explained(self, cause: str) -> ModelError | None:
        advice = f"to log in, {self.log_in}", "set agent_model to one that it offers"
        return complaints.explained(self.name, cause, *advice)


def _is_on(variable: str) -> bool:
    return os.environ.get(variable, "").lower() not in ("", "0", "false")


def events(output: str) -> Iterator[Json]:
    """Agents print notices among them, which read as empty."""
    return (Json(line.strip()).parsed for line in output.split("\n"))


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
