"""Which stored entry a line stands for. Two people may approve the same words under two ids."""

from collections.abc import Mapping

from msgspec.structs import replace

from memcurator.model.memory import Memory
from memcurator.model.topics import is_global
from memcurator.sharing.sync.reading import Reading
from memcurator.text import wording


def identify(memory: Memory, files: Reading, known: Mapping[str, str]) -> dict[str, str]:
    """The ids that stored entries go by in the files, where those are not their own.

    The id that is already there wins, and of two the lower, so both people choose alike.
    A line that has only lost its tag is given its id back.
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
