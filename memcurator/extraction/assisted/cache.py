"""Answers already paid for, by the content of their request. A free tier allows few a day."""

from contextlib import suppress
from pathlib import Path

import msgspec

from memcurator.extraction.assisted.answer import Answer
from memcurator.files import write_atomically
from memcurator.llm.protocol import Client, Request
from memcurator.text import fingerprint

MAX_ANSWERS = 500


class Cache:
    """Holds redacted answers and never a request. Losing it costs only a second request."""

    def __init__(self, folder: Path, client: Client) -> None:
        self._folder = folder
        self._client = client

    def get(self, request: Request) -> Answer | None:
        try:
            return msgspec.json.decode(self._path(request).read_bytes(), type=Answer)
        except (OSError, msgspec.DecodeError, UnicodeDecodeError):
            return None

    def put(self, request: Request, answer: Answer) -> None:
        write_atomically(self._path(request), msgspec.json.encode(answer), sync=False)
        with suppress(FileNotFoundError):  # another process is tidying too
            saved = sorted(self._folder.glob("*.json"), key=lambda path: path.stat().st_mtime_ns)
            for path in saved[:-MAX_ANSWERS]:
                path.unlink()

    def _path(self, request: Request) -> Path:
        body = msgspec.json.encode(self._client.body(request)).decode()
        return self._folder / f"{fingerprint(self._client.destination, body)}.json"
