"""Any program that reads a prompt on stdin and prints the reply."""

import shlex
from pathlib import Path

from memcurator.config import Settings
from memcurator.llm import claude_code, complaints
from memcurator.llm.agent import Outcome
from memcurator.llm.programs import Run, find_program, last_words
from memcurator.llm.protocol import Alive, Client, ModelError, NotSetUp, Reply, Request, quoted
from memcurator.loose_json import Json
from memcurator.redact import redact

_ADVICE = "check that the command works in a terminal"


class Command(Client):
    notice = (
        "That program decides where the request goes and who pays. It sees the keys that you have "
        "exported."
    )

    def __init__(self, settings: Settings) -> None:
        self._arguments = settings.command
        self.label = self.name = Path(self._arguments[0]).name if self._arguments else "the command"
        self.destination = redact(shlex.join(self._arguments)) or "<command>"

    def body(self, request: Request) -> str:
        return f"{request.instructions}\n\n{request.content}\n"

    async def send(self, request: Request, alive: Alive) -> Reply:
        if not self._arguments:
            raise NotSetUp('--llm command needs the setting command = ["program", "argument"]')
        if not (program := find_program(self._arguments[0])):
            raise NotSetUp(
                f"cannot find the program {self.name}; begin command with a name on PATH "
                "or an absolute path"
            )
        with Run() as run:
            # The program may well be Claude Code.
            command, variables = [program, *self._arguments[1:]], claude_code.NO_ATTACHMENTS
            status = await run.execute(command, self.body(request), variables)
        # Claude Code wraps its reply when asked for JSON; if verbose, it prints the result last.
        last = [Json(), *Json(run.stdout.strip()).parsed.one_or_many()][-1]
        printed = claude_code.result_of(last) if last["result"].text else Outcome(run.stdout)
        if status or printed.error:
            cause = last_words(printed.error or run.stderr.strip() or printed.text)
            raise complaints.explained(self.name, cause, _ADVICE, "") or ModelError(
                f"{self.name} failed with exit status {status}{quoted(cause)}; {_ADVICE}"
            )
        return Reply(printed.text, printed.tokens)
