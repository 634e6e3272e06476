"""Vectors kept on disk by the hash of their text, so that each entry is embedded once."""

from collections.abc import Callable, Iterable, Sequence

import msgspec

from memcurator import log
from memcurator.files import write_atomically
from memcurator.home import Home
from memcurator.text import fingerprint


def cached_vectors(
    home: Home, model: str, texts: Sequence[str], embed: Callable[[list[str]], Iterable[bytes]]
) -> list[bytes]:
    path = home.cache / "vectors" / f"{model}.txt"
    try:
        known = msgspec.json.decode(path.read_bytes(), type=dict[str, bytes])
    except (OSError, UnicodeError, msgspec.DecodeError):
        known = {}
    keys = list(map(fingerprint, texts))
    if missing := {key: text for key, text in zip(keys, texts, strict=True) if key not in known}:
        try:
            known.update(zip(missing, embed(list(missing.values())), strict=True))
        finally:  # an interrupted first run keeps what it has done
            try:
                write_atomically(path, msgspec.json.encode(known), sync=False)
            except OSError as error:
                log.record(home, "semantic", f"cannot write {path}: {error.strerror}")
    return [known[key] for key in keys]
