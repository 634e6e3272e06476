"""Change sets that have left the store file, so that history does not slow each write."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from memcurator.errors import Blocked
from memcurator.files import write_atomically
from memcurator.model.history import ChangeSet

MAX_INLINE_DELTAS = 500


def is_due(change_sets: Sequence[ChangeSet]) -> bool:
    return sum(len(change_set.deltas) for change_set in change_sets) > MAX_INLINE_DELTAS


class Archive:
    """A file counts only once the store names it, so one that a kill left behind does no harm."""

    def __init__(self, store_folder: Path) -> None:
        self.folder = store_folder / "history"
        self._cache: dict[str, tuple[bytes, list[ChangeSet]]] = {}

    def read(self, name: str) -> list[ChangeSet]:
        path = self.folder / name
        try:
            data = path.read_bytes()
            if name not in self._cache or self._cache[name][0] != data:
                self._cache[name] = data, msgspec.json.decode(data, type=list[ChangeSet])
        except FileNotFoundError:
            return []
        except (OSError, msgspec.DecodeError, UnicodeDecodeError) as error:
            raise Blocked(
                f"cannot read {path} ({error}). Move it aside to go on without those change sets"
            ) from error
        return self._cache[name][1]

    def write(self, name: str, change_sets: Sequence[ChangeSet]) -> None:
        write_atomically(self.folder / name, msgspec.json.encode(change_sets))
