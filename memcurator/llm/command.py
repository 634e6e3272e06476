"""Any program that reads a prompt on stdin and prints the reply, such as an agent run headless."""

import asyncio
import os
import shlex
import shutil
import signal
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, Any

import msgspec
from msgspec import Struct

from memcurator.config import Settings
from memcurator.llm.protocol import ModelError, Reply, Request, quoted
from memcurator.redact import redact

_MAX_OUTPUT_BYTES = 4_000_000


class _Envelope(Struct):
    """What Claude Code prints for `--output-format json`."""

    result: str
    is_error: bool = False
    usage: dict[str, Any] = {}


class Command:
    notice = "That program decides where the request goes, under its own provider's terms."
    chunk_bytes = 200_000

    def __init__(self, settings: Settings) -> None:
        self._arguments = settings.command
        self.name = Path(self._arguments[0]).name if self._arguments else "the command"
        self.destination = redact(shlex.join(self._arguments)) or "<command>"

    def body(self, request: Request) -> str:
        return f"{request.instructions}\n\n{request.content}\n"

    async def send(self, request: Request) -> Reply:
        # Files, since a child that the program leaves behind would hold a pipe open.
        with TemporaryFile() as stdout, TemporaryFile() as stderr:
            status = await self._run(self.body(request), stdout, stderr)
            output, complaint = _contents(stdout), _contents(stderr)
        envelope = _unwrapped(output)
        if status or envelope.is_error:
            cause = envelope.result if envelope.is_error else complaint.strip() or output
            last_words = " ".join(redact(cause).strip().splitlines()[-2:])
            raise ModelError(
                f"{self.name} failed with exit status {status}{quoted(last_words)}; "
                "check that the command works in a terminal"
            )
        if not envelope.result.strip():
            raise ModelError(f"{self.name} printed nothing; it must print the reply on stdout")
        used = (count for name, count in envelope.usage.items() if name.endswith("put_tokens"))
        return Reply(envelope.result, sum(count for count in used if isinstance(count, int)))

    async def _run(self, prompt: str, stdout: IO[bytes], stderr: IO[bytes]) -> int:
        # In an empty folder, an agent loads none of the project's instructions or hooks.
        with TemporaryDirectory(prefix="memcurator-", ignore_cleanup_errors=True) as folder:
            try:
                process = await asyncio.create_subprocess_exec(
                    self._program(),
                    *self._arguments[1:],
                    stdin=asyncio.subprocess.PIPE,
                    stdout=stdout,
                    stderr=stderr,
                    cwd=folder,
                    env=os.environ | {"PWD": folder, "MEMCURATOR_INTERNAL_RUN": "1"},
                    start_new_session=True,
                )
            except (OSError, ValueError) as error:
                raise ModelError(f"cannot run {self.name}{quoted(error)}; check command") from None
            try:
                await process.communicate(prompt.encode())
            finally:
                if process.returncode is None:
                    _kill(process)
                status = await process.wait()
            return status

    def _program(self) -> str:
        if not self._arguments:
            raise ModelError('--llm command needs the setting command = ["program", "argument"]')
        found = shutil.which(os.path.expanduser(self._arguments[0]))
        # A relative path would let whichever repository we are in supply the program.
        if not found or not os.path.isabs(found):
            raise ModelError(
                f"cannot find the program {self.name}; begin command with a name on PATH "
                "or an absolute path"
            )
        return found


def _kill(process: asyncio.subprocess.Process) -> None:
    with suppress(OSError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)


def _contents(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read(_MAX_OUTPUT_BYTES).decode(errors="replace")


def _unwrapped(output: str) -> _Envelope:
    try:
        printed = msgspec.json.decode(output)
        # With its `verbose` setting on, Claude Code prints every message, and the result last.
        return msgspec.convert(printed[-1] if isinstance(printed, list) else printed, _Envelope)
    except (msgspec.DecodeError, IndexError):
        return _Envelope(output)
