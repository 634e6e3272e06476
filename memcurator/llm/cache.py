"""Answers already paid for, by the content of their request. A free tier allows few a day."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from memcurator import log, state
from memcurator.errors import Blocked
from memcurator.llm.protocol import Client, ModelError
from memcurator.llm.replies import rewritten
from memcurator.llm.task import Answer, Question
from memcurator.store import Store
from memcurator.text import fingerprint

MAX_ANSWERS = 2000


class Cache:
    """Holds redacted answers and never a request. Losing it costs only a second request."""

    def __init__(self, store: Store, client: Client) -> None:
        self.store, self._client = store, client
        self._folder = store.home.cache / "answers" / store.project_id

    def get(self, question: Question[Answer]) -> Answer | None:
        try:
            return question.read(msgspec.json.decode(self._path(question).read_bytes(), type=dict))
        except (OSError, msgspec.DecodeError, UnicodeDecodeError, ModelError):
            return None

    def put(self, question: Question[Any], fields: dict[str, Any]) -> None:
        # A model may arrive at erased words again, and what it says beside them gives them away.
        if rewritten(fields, self.store.read().without_forgotten) != fields:
            return
        try:
            state.save(self._path(question), fields)
        except Blocked as error:  # the answer has been paid for, and is used all the same
            log.record(self.store.home, "model", f"cannot cache an answer: {error.args[0]}")
        with suppress(FileNotFoundError):  # another process is tidying too
            saved = sorted(self._folder.glob("*.json"), key=lambda path: path.stat().st_mtime_ns)
            for path in saved[:-MAX_ANSWERS]:
                path.unlink()

    def _path(self, question: Question[Any]) -> Path:
        request = msgspec.json.encode(question.key or question.request).decode()
        name = fingerprint(self._client.destination, self._client.name, request)
        return self._folder / f"{name}.json"
