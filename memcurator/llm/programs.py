"""Finding a program, and running it where it sees nothing of the project. It ends when we do."""

import asyncio
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from memcurator.llm.protocol import MAX_REPLY_BYTES, ModelError, NotSetUp, quoted
from memcurator.redact import redact
from memcurator.tags import INTERNAL_RUN

# In a session of its own, the program hears none of these, and Python would die without unwinding.
_FATAL = [each for each in signal.Signals if each.name in ("SIGHUP", "SIGQUIT", "SIGTERM")]
_LAST_OUTPUT_SECONDS = 1

_running: set["Run"] = set()


def find_program(name: str) -> str | None:
    found = shutil.which(os.path.expanduser(name))
    # A relative path would let whichever repository we are in supply the program.
    return found if found and os.path.isabs(found) else None


class Run(asyncio.SubprocessProtocol):
    """One run, in an empty folder, where an agent loads none of the project's instructions.

    What it printed can be read even after it was cancelled.
    """

    def __init__(self, clean_up: Callable[[Path], None] = lambda folder: None) -> None:
        """`clean_up` removes what the program saved elsewhere of a run in that folder."""
        self._clean_up, self._pid = clean_up, 0
        self._printed = {1: bytearray(), 2: bytearray()}
        self._over, self._drained = asyncio.Event(), asyncio.Event()

    def __enter__(self) -> Self:
        self.folder = Path(tempfile.mkdtemp(prefix="memcurator-")).resolve()
        _running.add(self)
        _swap_handlers(signal.SIG_DFL, _end_with_all_runs)
        return self

    def __exit__(self, *_: object) -> None:
        self._kill()
        self._clean_up(self.folder)
        shutil.rmtree(self.folder, ignore_errors=True)
        _running.discard(self)
        if not _running:
            _swap_handlers(_end_with_all_runs, signal.SIG_DFL)

    @property
    def stdout(self) -> str:
        return self._printed[1].decode(errors="replace")

    @property
    def stderr(self) -> str:
        return self._printed[2].decode(errors="replace")

    async def execute(
        self, command: Sequence[str], stdin: str, variables: Mapping[str, str | None]
    ) -> int:
        """The exit status. A variable that is None is withheld."""
        name = Path(command[0]).name
        env = {**os.environ, **variables, "PWD": str(self.folder), INTERNAL_RUN: "1"}
        try:
            process, _ = await asyncio.get_running_loop().subprocess_exec(
                lambda: self,
                *command,
                cwd=self.folder,
                env={key: value for key, value in env.items() if value is not None},
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            advice = "check that it works in a terminal"
            raise NotSetUp(f"cannot run {name}{quoted(error)}; {advice}") from None
        self._pid = process.get_pid()
        try:
            pipe: Any = process.get_pipe_transport(0)
            pipe.write(stdin.encode(errors="replace"))
            pipe.close()
            await self._over.wait()
        finally:
            self._kill()  # also the children that it leaves behind, which hold its pipes open
            with suppress(TimeoutError):
                await asyncio.wait_for(self._drained.wait(), _LAST_OUTPUT_SECONDS)
            process.close()
        if self._is_flooded:
            raise ModelError(f"{name} printed far more than any answer holds, and was stopped")
        return process.get_returncode() or 0

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if self._is_flooded:
            self._over.set()
        else:
            self._printed[fd] += data

    def process_exited(self) -> None:
        self._over.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self._drained.set()

    @property
    def _is_flooded(self) -> bool:
        return sum(map(len, self._printed.values())) > MAX_REPLY_BYTES

    def _kill(self) -> None:
        with suppress(OSError):
            if self._pid and sys.platform == "win32":
                taskkill = os.path.expandvars(r"%SystemRoot%\System32\taskkill.exe")
                subprocess.run([taskkill, "/F", "/T", "/PID", str(self._pid)], capture_output=True)
            elif self._pid:
                os.killpg(self._pid, signal.SIGKILL)
        self._pid = 0


def last_words(output: str) -> str:
    """The end of what a failed program printed, without a Node.js stack trace."""
    lines = redact(output[-100_000:]).splitlines()
    said = (line.strip() for line in lines if not line.startswith("    at "))
    return " ".join([line for line in said if line][-2:])


def _end_with_all_runs(number: int, _: object) -> None:
    for run in list(_running):
        run.__exit__()
    signal.raise_signal(number)


def _swap_handlers(old: Any, new: Any) -> None:
    """A signal that is ignored, as under nohup, or that someone else handles, stays so."""
    with suppress(ValueError):  # only the main thread may
        for each in _FATAL:
            if signal.getsignal(each) == old:
                signal.signal(each, new)
