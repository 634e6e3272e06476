"""Bring an export up to date without reading it line by line.

While its files are byte for byte as we left them, nothing in them can be a teammate's change, and
only the topics whose entries have changed need writing.
"""

from hashlib import blake2b

import msgspec
from msgspec.structs import replace

from memcurator.files import read_bytes
from memcurator.model.memory import Entry, Memory
from memcurator.model.topics import is_global
from memcurator.redact import redact
from memcurator.sharing.exports.destination import Destination
from memcurator.sharing.exports.line import ABSENT, Line
from memcurator.sharing.sync.git_history import GitHistory
from memcurator.sharing.sync.state import SyncState
from memcurator.version import __version__


def note_written(state: SyncState, destination: Destination, memory: Memory) -> None:
    state.files = _checksum_of_files(destination)
    state.topics = {name: _checksum(each) for name, each in _topics(state, memory).items()}


def update(state: SyncState, destination: Destination, memory: Memory) -> bool:
    """Says whether that was enough. If not, nothing is changed, and a full export must compare."""
    git = GitHistory(destination)
    if destination.protected or git.merge or state.files != _checksum_of_files(destination):
        return False
    topics = _topics(state, memory)
    checksums = {name: _checksum(entries) for name, entries in topics.items()}
    changed = {name for name, _ in checksums.items() ^ state.topics.items()}
    old = {line.id: line for line in destination.lines_of(changed)}
    if not old.keys() <= memory.entries.keys():
        return False  # it may be a teammate's, under an id of theirs
    entries = [entry for name in changed for entry in topics.get(name, ())]
    if any(entry.id in state.aliases for entry in entries):
        return False
    new = [_line(entry, old.get(entry.id), state.options.quotes) for entry in entries]
    contents = destination.contents_with(new, changed, topics)
    if any(path.is_symlink() for path in contents):
        return False  # a full export checks where it leads
    destination.write(contents)
    versions = dict.fromkeys(old, ABSENT) | {line.id: line.version for line in new}
    for entry_id, version in versions.items():
        state.agree(entry_id, version)
    state.files, state.topics = _checksum_of_files(destination), checksums
    state.commit, state.resolved = git.head, ""
    return True


def _line(entry: Entry, there: Line | None, quoted: bool) -> Line:
    line = Line.of(entry, quoted=quoted)
    has_provenance = there and there.ref and there.added
    return (
        replace(line, ref=redact(there.ref), added=there.added)
        if there and has_provenance
        else line
    )


def _topics(state: SyncState, memory: Memory) -> dict[str, list[Entry]]:
    topics = memory.topics.items()
    return {name: each for name, each in topics if state.options.everywhere or not is_global(name)}


def _checksum(value: object) -> str:
    """Another release may write the same entries otherwise."""
    return blake2b(msgspec.msgpack.encode((__version__, value)), digest_size=8).hexdigest()


def _checksum_of_files(destination: Destination) -> str:
    files = destination.files()
    return _checksum(
        [(path.as_posix().encode(errors="replace"), read_bytes(path)) for path in files]
    )
