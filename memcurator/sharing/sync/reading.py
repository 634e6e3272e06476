"""What a destination says now of each entry. A git conflict is merged entry by entry."""

from collections.abc import Iterator, Mapping

from msgspec import Struct
from msgspec.structs import replace

from memcurator.model.memory import Memory
from memcurator.model.topics import is_global
from memcurator.sharing.exports import block
from memcurator.sharing.exports.contents import Contents
from memcurator.sharing.exports.line import Line, joined, version_of
from memcurator.sharing.sync.git_history import GitHistory, Merge
from memcurator.text import wording


class Reading(Struct):
    managed: bool = False  # whether any file has a block
    # More than one line for an id, or None beside a line, is a conflict between two changes.
    entries: dict[str, list[Line | None]] = {}
    typed: list[Line] = []  # lines with no id

    @property
    def lines(self) -> list[Line]:
        return [line for lines in self.entries.values() for line in lines if line]


def read(contents: Contents, git: GitHistory, resolved: str) -> Reading:
    """`resolved` is a commit whose conflicts with this branch an export has already settled."""
    reading, marked = Reading(), False
    found: dict[tuple[str, str], Line] = {}
    for path, file in contents.managed.items():
        sides = dict.fromkeys(tuple(block.side(file.lines, side)) for side in ("ours", "theirs"))
        marked |= len(sides) > 1
        for side in sides:
            lines = contents.destination.parse(list(side), path)
            reading.managed |= lines is not None
            found |= {(line.id, line.version): line for line in lines or ()}
    reading.typed = [line for line in found.values() if not line.id]
    tagged = [line for line in found.values() if line.id]
    merge = git.merge if reading.managed else None
    if merge and (marked or (merge.unmarked and merge.theirs != resolved)):
        reading.entries = dict(_merged(merge, git, tagged))
    else:  # markers that were committed have no base, so whatever either side has is kept
        for line in tagged:
            reading.entries.setdefault(line.id, []).append(line)
    return reading


def identify(memory: Memory, files: Reading, known: Mapping[str, str]) -> dict[str, str]:
    """The ids that stored entries go by in the files, where those are not their own.

    Two people may approve the same words under two ids. The one that is already there wins, and of
    two the lower, so both choose alike. A line that has only lost its tag is given its id back.
    """
    aliases = {own: shared for own, shared in known.items() if shared not in memory.entries}
    twins = {wording(entry.text): entry.id for entry in memory.live if not is_global(entry.topic)}
    strangers = files.entries.keys() - memory.entries.keys() - set(aliases.values())
    for line in files.lines:
        if line.id in strangers and (own := twins.get(wording(line.text))):
            present = aliases.get(own, own)
            if present not in files.entries or line.id < present:
                aliases[own] = line.id
    for line in files.typed:
        if own := twins.get(wording(line.text)):
            shared = aliases.get(own, own)
            files.entries.setdefault(shared, [replace(line, id=shared)])
    return aliases


def _merged(
    merge: Merge, git: GitHistory, working: list[Line]
) -> Iterator[tuple[str, list[Line | None]]]:
    """Merge the commits themselves: git's text can leave an entry under the wrong topic."""
    commits = [git.lines_at(each) or {} for each in (merge.base, git.head, merge.theirs)]
    known = {(line.id, line.text) for lines in commits for line in lines.values()}
    retyped = {line.id: line for line in working if (line.id, line.text) not in known}
    numbers = {(line.id, line.text, line.path): line.number for line in working}
    for key in commits[1] | commits[2] | retyped:
        chosen = [retyped[key]] if key in retyped else _chosen(*(each.get(key) for each in commits))
        placed = [
            line and replace(line, number=numbers.get((key, line.text, line.path), 0))
            for line in chosen
        ]
        if any(placed):
            yield key, placed


def _chosen(base: Line | None, ours: Line | None, theirs: Line | None) -> list[Line | None]:
    if version_of(theirs) in (version_of(base), version_of(ours)):
        return [ours]
    if version_of(ours) == version_of(base):
        return [theirs]
    both = ours and theirs and joined(ours, theirs, version_of(base))
    return [both] if both else [ours, theirs]
