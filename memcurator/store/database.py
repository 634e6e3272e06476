"""TinyDB over a storage that replaces its file in one step, once for each change set."""

from collections.abc import Iterable, Mapping
from itertools import count
from operator import attrgetter
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import asdict
from tinydb import TinyDB
from tinydb.storages import Storage
from tinydb.table import Document

from memcurator.files import write_atomically
from memcurator.model.history import AliasDelta, Delta, FileDelta
from memcurator.store.format import Alias, Tables

# For each table, the documents to store under their ids. None removes one.
Updates = dict[str, Mapping[int, Struct | None]]

_KEYS = {"entries": "id", "sessions": "session.key", "rejections": "id", "aliases": "old"}


class AtomicStorage(Storage):
    """Gathers TinyDB's writes in memory until `save`. The caller holds the file's lock.

    Stock JSONStorage overwrites its file in place after every operation, so a kill tears it.
    TinyDB copies a whole table at each step, so it is shown only the documents that will change.
    """

    def __init__(self, tables: Tables, updates: Updates) -> None:
        self._whole, self._updates = asdict(tables), updates
        self._data = {
            name: {str(doc_id): table[doc_id] for doc_id in table.keys() & updates.get(name, {})}
            for name, table in self._whole.items()
        }

    def read(self) -> dict[str, dict[str, Any]]:
        return self._data

    def write(self, data: dict[str, dict[str, Any]]) -> None:
        self._data = data

    def save(self, path: Path) -> tuple[bytes, Tables]:
        """Check the new documents, replace the file, and say what it now holds."""
        checked = asdict(msgspec.convert(self._data, Tables, str_keys=True))
        merged = {name: table | checked[name] for name, table in self._whole.items()}
        for name, records in self._updates.items():
            for doc_id in records.keys() - checked[name].keys():
                merged[name].pop(doc_id, None)
        data = msgspec.json.encode(tables := Tables(**merged))
        write_atomically(path, data)
        return data, tables


def update(path: Path, tables: Tables, updates: Updates) -> tuple[bytes, Tables]:
    """Make the updates to a file that holds `tables`, all or nothing."""
    storage = AtomicStorage(tables, updates)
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
    return storage.save(path)


def updates_for(tables: Tables, deltas: Iterable[Delta]) -> Updates:
    """A record keeps the document id that it has."""
    records: dict[str, dict[str, Any]] = {}
    for delta in deltas:
        if not isinstance(delta, FileDelta):  # which is only logged
            is_alias = isinstance(delta, AliasDelta) and delta.after
            record = Alias(delta.key, str(delta.after)) if is_alias else delta.after
            records.setdefault(str(delta.__struct_config__.tag), {})[delta.key] = record
    updates: Updates = {}
    for name, changed in records.items():
        table, key_of = getattr(tables, name), attrgetter(_KEYS[name])
        doc_ids = {key_of(record): doc_id for doc_id, record in table.items()}
        unused = count(max(table, default=0) + 1)
        updates[name] = {doc_ids.get(key) or next(unused): it for key, it in changed.items()}
    return updates
