"""TinyDB over a storage that replaces its file in one step, once for each change set."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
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
    Documents that TinyDB does not touch pass through as the records that they were read into.
    """

    def __init__(self, path: Path, tables: Tables) -> None:
        self._path = path
        self._tables: dict[str, dict[str, Any]] = msgspec.structs.asdict(tables)

    def read(self) -> dict[str, dict[str, Any]]:
        return self._tables

    def write(self, data: dict[str, dict[str, Any]]) -> None:
        self._tables = data

    def save(self) -> tuple[bytes, Tables]:
        """Check the new documents, replace the file, and say what it now holds."""
        in_order = {
            name: dict(sorted(zip(map(int, table), table.values(), strict=True)))
            for name, table in self._tables.items()
        }
        tables = msgspec.convert(in_order, Tables)
        data = msgspec.json.encode(tables)
        write_atomically(self._path, data)
        return data, tables


def update(path: Path, tables: Tables, updates: Updates) -> tuple[bytes, Tables]:
    """Make the updates to a file that holds `tables`, all or nothing."""
    storage = AtomicStorage(path, tables)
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
