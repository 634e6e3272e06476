"""Finding a program, and running it where it sees nothing of the project."""

import asyncio
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO

from memcurator.llm.protocol import NotSetUp, quoted
from memcurator.redact import redact
from memcurator.tags import INTERNAL_RUN

_MAX_OUTPUT_BYTES = 16_000_000


def find_program(name: str) -> str | None:
    found = shutil.which(os.path.expanduser(name))
    # A relative path would let whichever repository we are in supply the program.
    return found if found and os.path.isabs(found) else None


@dataclass
class Run:
    """One run of a program. What it printed can be read even after it was cancelled."""

    folder: Path
    _stdout: IO[bytes]
    _stderr: IO[bytes]

    @property
    def stdout(self) -> str:
        return _contents(self._stdout)

    @property
    def stderr(self) -> str:
        return _contents(self._stderr)

    async def execute(
        self, command: Sequence[str], stdin: str, variables: Mapping[str, str]
    ) -> int:
        """The exit status. Cancelling ends the program and its children."""
        try:
            process = await asyncio.create_subprocess_exec(
                *command,
                stdin=asyncio.subprocess.PIPE,
                stdout=self._stdout,
                stderr=self._stderr,
                cwd=self.folder,
                env={**os.environ, **variables, "PWD": str(self.folder), INTERNAL_RUN: "1"},
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            raise NotSetUp(
                f"cannot run {Path(command[0]).name}{quoted(error)}; "
                "check that it works in a terminal"
            ) from None
        try:
            await process.communicate(stdin.encode(errors="replace"))
        finally:
            if process.returncode is None:
                _kill_with_children(process.pid)
            status = await process.wait()
        return status


@contextmanager
def new_run() -> Iterator[Run]:
    """In an empty folder, an agent loads none of the project's instructions or hooks."""
    with (
        TemporaryDirectory(prefix="memcurator-", ignore_cleanup_errors=True) as folder,
        # Files, since a child that the program leaves behind would hold a pipe open.
        TemporaryFile() as stdout,
        TemporaryFile() as stderr,
    ):
        yield Run(Path(folder).resolve(), stdout, stderr)


def last_words(output: str) -> str:
    """The end of what a failed program printed, without a Node.js stack trace."""
    lines = [line.strip() for line in redact(output).splitlines() if not line.startswith("    at ")]
    return " ".join([line for line in lines if line][-2:])


def _kill_with_children(pid: int) -> None:
    with suppress(OSError):
        if sys.platform == "win32":
            taskkill = os.path.expandvars(r"%SystemRoot%\System32\taskkill.exe")
            subprocess.run([taskkill, "/F", "/T", "/PID", str(pid)], capture_output=True)
        else:
            os.killpg(pid, signal.SIGKILL)


def _contents(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read(_MAX_OUTPUT_BYTES).decode(errors="replace")
