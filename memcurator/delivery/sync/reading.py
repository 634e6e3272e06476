"""What a destination says now. A git conflict is merged entry by entry on the way."""

from collections.abc import Iterator

from msgspec import Struct

from memcurator.delivery.sync import block
from memcurator.delivery.sync.destination import Destination
from memcurator.delivery.sync.line import Line, version_of
from memcurator.delivery.sync.lineage import Lineage


class Reading(Struct):
    managed: bool = False  # whether any file has a block
    # More than one line for an id, or None beside a line, is a conflict between two changes.
    entries: dict[str, list[Line | None]] = {}
    typed: list[Line] = []  # lines with no id

    @property
    def lines(self) -> list[Line]:
        return [line for lines in self.entries.values() for line in lines if line]


def read(destination: Destination, lineage: Lineage) -> Reading:
    reading = Reading()
    for path, rows in destination.managed():
        ours_rows, theirs_rows = block.side(rows, "ours"), block.side(rows, "theirs")
        ours = destination.parse(ours_rows, path)
        theirs = ours if ours_rows == theirs_rows else destination.parse(theirs_rows, path)
        if ours is None and theirs is None:
            continue
        reading.managed = True
        stages = lineage.unmerged.get(path, {})
        if "1" in stages and len(stages) == 2:  # one side removed the file, and git kept the other
            theirs = []
        for entry_id, line in _merged(ours or [], theirs or [], stages.get("1")):
            if entry_id:
                reading.entries.setdefault(entry_id, []).append(line)
            elif line:
                reading.typed.append(line)
    return reading


def _merged(
    ours: list[Line], theirs: list[Line], base: list[Line] | None
) -> Iterator[tuple[str, Line | None]]:
    """Without git's base, whatever either side has is kept."""
    lines = {(line.id, line.version): line for line in ours + theirs}
    before = {line.id: line for line in base or ()}
    left, right = ({line.id: line for line in side} for side in (ours, theirs))
    for (entry_id, version), line in lines.items():
        sides = (left.get(entry_id), right.get(entry_id))
        if not entry_id or entry_id not in before or len(set(map(version_of, sides))) == 1:
            yield entry_id, line
        elif version != before[entry_id].version:
            yield entry_id, line
            if None in sides:
                yield entry_id, None
