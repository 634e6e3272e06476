"""Vectors kept on disk by the hash of their text, so that each entry is embedded once."""

import os
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from memcurator import log
from memcurator.files import make_private_folder
from memcurator.home import Home
from memcurator.text import fingerprint


class VectorCache:
    """A file of `hash vector` lines, only ever appended to. A damaged line is embedded again."""

    def __init__(self, home: Home, model: str, size: int) -> None:
        self._home = home
        self._path = home.cache / "vectors" / f"{model}.txt"
        self._size = size  # of one vector, in bytes

    def vectors(
        self, texts: Sequence[str], embed: Callable[[list[str]], Iterable[bytes]]
    ) -> list[bytes]:
        keys = list(map(fingerprint, texts))
        missing = {
            key: text for key, text in zip(keys, texts, strict=True) if key not in self._known
        }
        added = {}
        try:
            for key, vector in zip(missing, embed(list(missing.values())), strict=True):
                added[key] = vector
        finally:  # an interrupted first run keeps what it has done
            self._known.update(added)
            self._save(added)
        return [self._known[key] for key in keys]

    @cached_property
    def _known(self) -> dict[str, bytes]:
        known = {}
        with suppress(OSError), self._path.open("rb") as file:
            for line in file:
                with suppress(ValueError):
                    key, encoded = line.split()
                    known[key.decode()] = b64decode(encoded, validate=True)
        return {key: vector for key, vector in known.items() if len(vector) == self._size}

    def _save(self, vectors: dict[str, bytes]) -> None:
        if not vectors:
            return
        # Each line opens with its break, so that a torn one cannot spoil the next.
        lines = (b"\n%s %s" % (key.encode(), b64encode(vector)) for key, vector in vectors.items())
        try:
            _append(self._path, b"".join(lines))
        except OSError as error:
            log.record(self._home, "semantic", f"cannot write {self._path}: {error.strerror}")


def _append(path: Path, data: bytes) -> None:
    make_private_folder(path.parent)
    with open(path, "ab", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(data)
