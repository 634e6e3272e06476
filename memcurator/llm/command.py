"""Any program that reads a prompt on stdin and prints the reply."""

import shlex
from contextlib import suppress
from pathlib import Path

import msgspec

from memcurator.config import Settings
from memcurator.llm import claude_code
from memcurator.llm.complaints import is_logged_out, is_over_limit
from memcurator.llm.programs import find_program, last_words, new_run
from memcurator.llm.protocol import ModelError, NotSetUp, RateLimited, Reply, Request, quoted
from memcurator.redact import redact


class Command:
    notice = "That program decides where the request goes, under its own provider's terms."
    seen_formats: frozenset[str] = frozenset()
    chunk_bytes = 200_000

    def __init__(self, settings: Settings) -> None:
        self._arguments = settings.command
        self.name = Path(self._arguments[0]).name if self._arguments else "the command"
        self.label = self.name
        self.vendor = f"whichever provider {self.name} uses"
        self.destination = redact(shlex.join(self._arguments)) or "<command>"

    def body(self, request: Request) -> str:
        return f"{request.instructions}\n\n{request.content}\n"

    async def send(self, request: Request) -> Reply:
        command = [self._program(), *self._arguments[1:]]
        with new_run() as run:
            # The program may well be Claude Code.
            status = await run.execute(command, self.body(request), claude_code.NO_ATTACHMENTS)
            output, complaint = run.stdout, run.stderr
        printed = _unwrapped(output)
        text = printed.result or ""
        if status or printed.is_error:
            cause = text if printed.is_error else complaint.strip() or output
            raise self._failure(status, last_words(cause))
        if not text.strip():
            raise ModelError(f"{self.name} printed nothing; it must print the reply on stdout")
        return Reply(text, printed.tokens)

    def _program(self) -> str:
        if not self._arguments:
            raise NotSetUp('--llm command needs the setting command = ["program", "argument"]')
        if found := find_program(self._arguments[0]):
            return found
        raise NotSetUp(
            f"cannot find the program {self.name}; begin command with a name on PATH "
            "or an absolute path"
        )

    def _failure(self, status: int, cause: str) -> ModelError:
        failed = f"{self.name} failed with exit status {status}{quoted(cause)}"
        if is_over_limit(cause):
            return RateLimited(f"{failed}; try again when its limit resets")
        kind = NotSetUp if is_logged_out(cause) else ModelError
        return kind(f"{failed}; check that the command works in a terminal")


def _unwrapped(output: str) -> claude_code.Event:
    """Claude Code wraps its reply when given `--output-format json`."""
    with suppress(msgspec.DecodeError, IndexError):
        printed = msgspec.json.decode(output)
        # With its `verbose` setting on, it prints every message, and the result last.
        last = printed[-1] if isinstance(printed, list) else printed
        event = msgspec.convert(last, claude_code.Event)
        if event.result is not None:
            return event
    return claude_code.Event(result=output)
