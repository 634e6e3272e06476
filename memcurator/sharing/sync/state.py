"""What was last agreed between the store and each destination. It holds hashes, never text."""

from msgspec import Struct


class Options(Struct, frozen=True, omit_defaults=True):
    """What an export holds beyond this project's entries."""

    everywhere: bool = False  # global entries
    quotes: bool = False


class SyncState(Struct, omit_defaults=True):
    path: str
    per_topic: bool = False
    target: str = ""  # set once we have exported there
    options: Options = Options()
    commit: str = ""  # HEAD when nothing was last waiting
    resolved: str = ""  # the commit being merged, if the last export settled a conflict with it
    trails: dict[str, list[str]] = {}  # each entry's agreed versions, the latest last
    received: set[str] = set()  # ids that were in the files before we wrote them
    aliases: dict[str, str] = {}  # a stored entry's id, and the one that it has in the files
    files: str = ""  # a checksum of the files as we last wrote them
    topics: dict[str, str] = {}  # and of each topic's entries then

    def base(self, entry_id: str) -> str | None:
        """The version last agreed, or None if there never was one."""
        trail = self.trails.get(entry_id)
        return trail[-1] if trail else None

    def agree(self, entry_id: str, version: str) -> None:
        if (self.base(entry_id) or "") != version:
            self.trails.setdefault(entry_id, []).append(version)

    def receive(self, entry_id: str, version: str) -> None:
        """Agree on a version that was found in the files."""
        if version and entry_id not in self.trails:
            self.received.add(entry_id)
        self.agree(entry_id, version)
