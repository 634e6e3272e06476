"""Copies of a store file, one after each write, so that restoring the newest loses nothing.

They are copies and not links, because whatever damages a file in place damages its links too.
"""

from pathlib import Path

from memcurator.files import write_atomically

RECENT = 5  # the latest writes
DAILY = 7  # and the last write of this many days
_MICROSECONDS_A_DAY = 86_400_000_000


class Backups:
    def __init__(self, store_folder: Path) -> None:
        self.folder = store_folder / "backups"

    def paths(self) -> list[Path]:
        """Newest first."""
        found = [path for path in self.folder.glob("*.json") if path.stem.isdecimal()]
        return sorted(found, key=lambda path: int(path.stem), reverse=True)

    def add(self, serial: int, data: bytes) -> None:
        # After a restore, the store's serial can be behind those of its backups.
        serial = max([serial, *(int(path.stem) + 1 for path in self.paths()[:1])])
        # Not synced: a power cut can cost this copy, but then the store itself is whole.
        write_atomically(self.folder / f"{serial}.json", data, sync=False)
        paths = self.paths()
        last_of_day = {int(path.stem) // _MICROSECONDS_A_DAY: path for path in reversed(paths)}
        kept = {*paths[:RECENT], *list(last_of_day.values())[-DAILY:]}
        for path in set(paths) - kept:
            path.unlink()
