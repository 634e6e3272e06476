"""Bring an export up to date without reading it line by line.

While its files are byte for byte as we left them, nothing in them can be a teammate's change, and
only the topics whose entries have changed need writing.
"""

import os
from hashlib import blake2b

import msgspec

from memcurator.model.memory import Entry, Memory
from memcurator.model.topics import is_global
from memcurator.rulefiles.personal import Personal
from memcurator.sharing.exports.contents import Contents
from memcurator.sharing.exports.destination import Destination
from memcurator.sharing.exports.line import ABSENT, Line
from memcurator.sharing.sync.git_history import GitHistory
from memcurator.sharing.sync.state import SyncState
from memcurator.version import __version__


def note_written(state: SyncState, contents: Contents, memory: Memory, personal: Personal) -> None:
    state.files = _checksum_of_files(contents)
    state.topics = {
        name: _checksum(each) for name, each in _topics(state, memory, personal).items()
    }


def update(state: SyncState, destination: Destination, memory: Memory, personal: Personal) -> bool:
    """Says whether that was enough. If not, nothing is changed, and a full export must compare."""
    git, contents = GitHistory(destination), Contents(destination)
    if destination.protected or git.merge or state.files != _checksum_of_files(contents):
        return False
    personal.allow(contents.files)
    topics = _topics(state, memory, personal)
    checksums = {name: _checksum(entries) for name, entries in topics.items()}
    changed = {name for name, _ in checksums.items() ^ state.topics.items()}
    old = {line.id: line for line in contents.lines_of(changed)}
    if not old.keys() <= memory.entries.keys():
        return False  # it may be a teammate's, under an id of theirs
    entries = [entry for name in changed for entry in topics.get(name, ())]
    ids = {entry.id for entry in entries}
    if not ids.isdisjoint(state.aliases):
        return False
    if any(not memory.entries[key].pruned for key in old.keys() & state.received - ids):
        return False  # it has become personal here, or global, and may still be the team's
    new = [Line.of(it, quoted=state.options.quotes, there=old.get(it.id)) for it in entries]
    rewrites = contents.holding(new, changed)
    if any(each.before.path.is_symlink() for each in rewrites):
        return False  # a full export checks where it leads
    contents.write(rewrites)
    versions = dict.fromkeys(old, ABSENT) | {line.id: line.version for line in new}
    for entry_id, version in versions.items():
        state.agree(entry_id, version)
    state.files, state.topics = _checksum_of_files(contents), checksums
    state.commit, state.resolved = git.head, ""
    return True


def _topics(state: SyncState, memory: Memory, personal: Personal) -> dict[str, list[Entry]]:
    wanted = (
        it for it in memory.topics.items() if state.options.everywhere or not is_global(it[0])
    )
    return {name: public for name, entries in wanted if (public := personal.without(entries))}


def _checksum(value: object) -> str:
    """Another release may write the same entries otherwise."""
    return blake2b(msgspec.msgpack.encode((__version__, value)), digest_size=8).hexdigest()


def _checksum_of_files(contents: Contents) -> str:
    files = ((os.fsencode(path), it.data) for path, it in contents.files.items() if it.data)
    return _checksum(sorted(files))
