"""TinyDB over a storage that replaces its file in one step, once for each change set."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import asdict
from tinydb import TinyDB
from tinydb.storages import Storage
from tinydb.table import Document

from memcurator.files import write_atomically
from memcurator.store.format import Tables

# For each table, the documents to store under their ids. None removes one.
Updates = Mapping[str, Mapping[int, Struct | None]]


class AtomicStorage(Storage):
    """Gathers TinyDB's writes in memory until `save`. The caller holds the file's lock.

    Stock JSONStorage overwrites its file in place after every operation, so a kill tears it.
    TinyDB copies a whole table at each step, so it is shown only the documents that will change.
    """

    def __init__(self, path: Path, tables: Tables, updates: Updates) -> None:
        self._path, self._updates = path, updates
        self._whole: dict[str, dict[int, Any]] = asdict(tables)
        self._shown: dict[str, dict[str, Any]] = {
            name: {str(doc_id): table[doc_id] for doc_id in table.keys() & updates.get(name, {})}
            for name, table in self._whole.items()
        }

    def read(self) -> dict[str, dict[str, Any]]:
        return self._shown

    def write(self, data: dict[str, dict[str, Any]]) -> None:
        self._shown = data

    def save(self) -> tuple[bytes, Tables]:
        """Check the new documents, replace the file, and say what it now holds."""
        checked = asdict(msgspec.convert(self._shown, Tables, str_keys=True))
        merged = {name: table | checked[name] for name, table in self._whole.items()}
        for name, records in self._updates.items():
            for doc_id in records.keys() - checked[name].keys():
                merged[name].pop(doc_id, None)
        data = msgspec.json.encode(tables := Tables(**merged))
        write_atomically(self._path, data)
        return data, tables


def update(path: Path, tables: Tables, updates: Updates) -> tuple[bytes, Tables]:
    """Make the updates to a file that holds `tables`, all or nothing."""
    storage = AtomicStorage(path, tables, updates)
    with TinyDB(storage=lambda: storage) as database:
        for name, records in updates.items():
            table = database.table(name)
            if stale := [doc_id for doc_id in records if doc_id in getattr(tables, name)]:
                table.remove(doc_ids=stale)
            table.insert_multiple(
                Document(msgspec.to_builtins(record), doc_id)
                for doc_id, record in records.items()
                if record is not None
            )
    return storage.save()
