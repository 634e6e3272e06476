"""The three-way comparison of a destination's files, the store, and what they last agreed on."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from memcurator.model.memory import Entry, Memory
from memcurator.model.topics import is_global
from memcurator.redact import redact
from memcurator.rulefiles.personal import Personal
from memcurator.sharing.exports.contents import Contents
from memcurator.sharing.exports.destination import Destination
from memcurator.sharing.exports.line import ABSENT, Line, joined, version_of
from memcurator.sharing.sync.git_history import Commit, GitHistory
from memcurator.sharing.sync.reading import identify, read
from memcurator.sharing.sync.state import Options, SyncState
from memcurator.sharing.sync.versions import Versions
from memcurator.text import caseless, fingerprint, wording


class Incoming(Struct, frozen=True):
    """A change in the files that the store does not have."""

    line: Line  # as it would be stored; for a removal, as it is now, with the file that lacks it
    version: str  # what the files have
    anchor: str  # names this change in the source or the rejection that settles it
    entry: Entry | None = None  # what the store has under its id, live or pruned
    clash: bool = False
    commit: Commit | None = None  # the one that made it


class Comparison:
    """An entry goes by the id that it has in the files."""

    def __init__(
        self, destination: Destination, memory: Memory, states: Sequence[SyncState]
    ) -> None:
        path = str(destination.path)
        known = (state for state in states if state.path == path)
        self.destination = destination
        self.state = next(known, SyncState(path, destination.per_topic))
        self.memory = memory
        self.git = GitHistory(destination)
        self.contents = Contents(destination)
        self._files = read(self.contents, self.git, self.state.resolved)
        aliases = dict(pair for state in (*states, self.state) for pair in state.aliases.items())
        self.state.aliases = aliases = identify(memory, self._files, aliases)
        self._entries = {aliases.get(key, key): entry for key, entry in memory.entries.items()}
        self._ours = {
            key: replace(Line.of(entry), id=key)
            for key, entry in self._entries.items()
            if not entry.pruned
        }
        self._versions = Versions(self.state, states, self.git, self._files.lines)

    @cached_property
    def incoming(self) -> list[Incoming]:
        """What waits for a decision. While anything does, exporting would overwrite it."""
        typed = (Incoming(line, line.version, _anchor(line.text)) for line in self._files.typed)
        return [each for each in (*self._changes.values(), *typed) if not self._settled(each)]

    def attributed(self) -> list[Incoming]:
        """What waits, each with the commit that made it if one did."""
        if not self.incoming:
            return []
        made = self.git.arrivals(self.state.commit, self.git.merge.theirs if self.git.merge else "")
        return [replace(it, commit=made.get((it.line.id, it.version))) for it in self.incoming]

    def outgoing(self, options: Options, personal: Personal) -> list[Line]:
        """The lines that the files should hold."""
        protects = self.destination.protects
        wanted = {
            key: self._entries[key]
            for key, ours in self._ours.items()
            if (options.everywhere or not is_global(ours.topic)) and not protects(ours.topic)
        }
        personal.allow(self.contents.files)
        public = {entry.id for entry in personal.without(wanted.values())}
        lines = [self._exported(key, options) for key in wanted if wanted[key].id in public]
        theirs = {
            key
            for key, entry in self._entries.items()
            if key in self._ours
            and entry.id not in public
            and (key in self.state.received or key != entry.id)
        }
        # A teammate's entry is not ours to delete just because ours is global or personal.
        shared = {wording(each.text) for each in self._ours.values() if is_global(each.topic)}
        kept = {
            line.id: line
            for line in self._files.lines
            if protects(line.topic)
            or (line.id in theirs and (line.id in wanted or not is_global(line.topic)))
            or (line.id not in self._entries and line.topic and wording(line.text) in shared)
        }
        lines = [*kept.values(), *lines]
        return [line for line in lines if is_global(line.topic) or not self.destination.is_global]

    def agree_on_files(self) -> SyncState:
        """After an import: note what the store now shares with the files, or has decided on."""
        for key in self._ids():
            change, ours = self._changes.get(key), version_of(self._ours.get(key))
            if change and self._settled(change):
                self.state.receive(key, change.version)
            elif self._in_files(key) == {ours}:
                self.state.receive(key, ours)
        self.state.files = ""  # so the next export compares every line
        if not self.incoming:
            self.state.commit = self.git.head
        return self.state

    def agree_on_export(self, lines: Iterable[Line]) -> SyncState:
        self.agree_on_files()
        written = {line.id: line.version for line in lines}
        for key in written.keys() | self.state.trails.keys():
            self.state.agree(key, written.get(key, ABSENT))
        self.state.resolved = self.git.merge.theirs if self.git.merge else ""
        self.state.commit = self.git.head
        return self.state

    def _exported(self, key: str, options: Options) -> Line:
        there = next(filter(None, self._files.entries.get(key, ())), None)
        if not options.quotes and not (there and there.ref):
            return self._ours[key]
        return replace(Line.of(self._entries[key], quoted=options.quotes, there=there), id=key)

    def _ids(self) -> list[str]:
        # A block or a folder that is gone altogether is no wish to delete every entry.
        return list(self._files.entries | self._entries) if self._files.managed else []

    def _in_files(self, key: str) -> set[str]:
        return set(map(version_of, self._files.entries.get(key, [None])))

    @cached_property
    def _changes(self) -> dict[str, Incoming]:
        changes = {}
        for key in self._ids():
            news = [
                line for line in self._files.entries.get(key, [None]) if self._is_change(key, line)
            ]
            if news and (change := self._change(key, next(filter(None, news), None))):
                changes[key] = change
        return changes

    def _is_change(self, key: str, line: Line | None) -> bool:
        ours, version = self._ours.get(key), version_of(line)
        if version == version_of(ours):
            return False
        if line is None and ours and is_global(ours.topic):
            return False  # everyone who exports without global entries removes them
        if line is None and key in self._files.entries:
            return True  # one side of a conflict
        if key not in self._entries:
            # An entry that we wrote and then undid may go. Someone else's is offered again.
            written_here = key in self.state.trails and key not in self.state.received
            return not (written_here and self._versions.seen(key, version))
        beside_ours = ours and ours.version in self._in_files(key) and not self.git.merge
        if beside_ours and self._versions.seen(key, version):
            return False  # an older copy, left by keeping both sides of a conflict
        file = line.path if line else self.destination.file_of(self._entries[key].topic)
        return self._versions.is_change(key, version, file)

    def _change(self, key: str, theirs: Line | None) -> Incoming | None:
        entry, ours, version = self._entries.get(key), self._ours.get(key), version_of(theirs)
        contested = len(self._in_files(key)) > 1
        # The count makes the same change a new one when it is made a second time.
        times = len(self.state.trails.get(key, ())) if entry else 0
        anchor = fingerprint(key, version, str(times))
        base, mine = self.state.base(key), version_of(ours)
        if ours and not theirs and replace(ours, files=()).version == base:
            mine = base  # earlier releases did not export an entry's files
        clash = bool(entry) and not self._versions.follows(key, version, mine)
        if theirs is None:
            ours = self._ours[key]
            gone = replace(ours, path=self.destination.file_of(ours.topic))
            return Incoming(gone, version, anchor, entry, clash or contested)
        if ours and not theirs.in_full:
            theirs = replace(theirs, files=ours.files, when=ours.when)
        if ours and (not theirs.topic or is_global(ours.topic)):
            theirs = replace(theirs, topic=ours.topic, category=ours.category)
        if clash and ours and ours.version != base and (both := joined(ours, theirs, base)):
            theirs, clash = both, False
        if theirs.version == version_of(ours) and not contested:
            return None
        return Incoming(theirs, version, anchor, entry, clash or contested)

    def _settled(self, change: Incoming) -> bool:
        if change.anchor in self._anchors:
            return True
        if change.version == ABSENT:
            return False
        text = redact(change.line.text)
        repeats = change.entry is None and wording(text) in self._wordings
        return repeats or self.memory.is_forgotten(text)

    @cached_property
    def _wordings(self) -> set[str]:
        return {wording(line.text) for line in self._ours.values()}

    @cached_property
    def _anchors(self) -> set[str]:
        """Those of all that has been approved or rejected."""
        approved = (it for entry in self.memory.entries.values() for it in entry.sources)
        rejected = (it for each in self.memory.rejections.values() for it in each.sources)
        return {source.anchor for source in (*approved, *rejected)}


def _anchor(text: str) -> str:
    """Names a line that has no id, wherever it is met."""
    return fingerprint(caseless(redact(text)))
