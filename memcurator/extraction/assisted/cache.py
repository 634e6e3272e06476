"""Answers already paid for, by the content of their request. A free tier allows few a day."""

from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec.structs import replace

from memcurator import state
from memcurator.extraction.assisted.answer import Answer, ClaimedLesson
from memcurator.llm.protocol import Client, Request
from memcurator.model.memory import Memory
from memcurator.store import Store
from memcurator.text import fingerprint

MAX_ANSWERS = 500


class Cache:
    """Holds redacted answers and never a request. Losing it costs only a second request."""

    def __init__(self, store: Store, client: Client) -> None:
        self._store, self._client = store, client
        self._folder = store.home.cache / "answers" / store.project_id

    def get(self, request: Request) -> Answer | None:
        try:
            return msgspec.json.decode(self._path(request).read_bytes(), type=Answer)
        except (OSError, msgspec.DecodeError, UnicodeDecodeError):
            return None

    def put(self, request: Request, answer: Answer) -> None:
        memory = self._store.read()
        # A model may arrive at the erased words again, or have been asked before the erasure.
        lessons = (each for each in answer.lessons if not _is_forgotten(each, memory))
        state.save_words(self._path(request), replace(answer, lessons=tuple(lessons)), memory)
        with suppress(FileNotFoundError):  # another process is tidying too
            saved = sorted(self._folder.glob("*.json"), key=lambda path: path.stat().st_mtime_ns)
            for path in saved[:-MAX_ANSWERS]:
                path.unlink()

    def _path(self, request: Request) -> Path:
        client = self._client
        body = msgspec.json.encode(client.body(request)).decode()
        return self._folder / f"{fingerprint(client.destination, client.name, body)}.json"


def _is_forgotten(lesson: ClaimedLesson, memory: Memory) -> bool:
    texts = (lesson.text, lesson.why, *(each.quote for each in lesson.evidence))
    return any(map(memory.is_forgotten, texts))
