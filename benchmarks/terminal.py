"""A program in a pseudo-terminal, to see when text really reaches the screen. POSIX only."""

import fcntl
import os
import pty
import select
import struct
import subprocess
import termios
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

PATIENCE_SECONDS = 120


class Terminal:
    def __init__(
        self, command: Sequence[object], cwd: Path, variables: Mapping[str, str] = os.environ
    ) -> None:
        self._ours, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", 32, 120, 0, 0))
        self._since = time.perf_counter()
        self._process = subprocess.Popen(
            list(map(str, command)),
            cwd=cwd,
            env={**variables, "TERM": "xterm-256color"},
            stdin=theirs,
            stdout=theirs,
            stderr=theirs,
            start_new_session=True,
        )
        os.close(theirs)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.wait()
        os.close(self._ours)

    def send(self, keys: str) -> None:
        """Type, once the program has stopped drawing."""
        while select.select([self._ours], [], [], 0.15)[0]:
            os.read(self._ours, 1 << 16)
        self._since = time.perf_counter()
        os.write(self._ours, keys.encode())

    def wait_for(self, text: str) -> float:
        """Seconds from the launch, or from the last keys, until `text` was drawn."""
        drawn = b""
        while text.encode() not in drawn:
            try:
                if not select.select([self._ours], [], [], PATIENCE_SECONDS)[0]:
                    raise TimeoutError
                drawn += os.read(self._ours, 1 << 16)
            except OSError as error:
                raise RuntimeError(f"{text!r} never appeared; last: {drawn[-600:]!r}") from error
        return time.perf_counter() - self._since
