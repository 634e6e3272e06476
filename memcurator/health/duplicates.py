"""Clusters of entries that say the same thing."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from memcurator.health.overlaps import Overlap
from memcurator.model.changes import Merge
from memcurator.model.health import Finding
from memcurator.model.memory import Entry
from memcurator.model.topics import is_global


def find(entries: Sequence[Entry], overlaps: Sequence[Overlap]) -> Iterator[Finding]:
    for positions in _clusters(overlaps):
        cluster = sorted((entries[position] for position in positions), key=_precedence)
        if all(entry.confirmed for entry in cluster):
            continue
        survivor = cluster[0]
        ids = tuple(entry.id for entry in cluster)
        yield Finding(
            "duplicate",
            ids,
            f"{len(cluster)} entries say the same thing",
            f"merge them into one in {survivor.topic}, with every source",
            (Merge(ids, _wording(cluster), rev=survivor.rev),),
        )


def _clusters(overlaps: Sequence[Overlap]) -> Iterable[list[int]]:
    """Chains of duplicates, broken wherever one would join two entries that conflict."""
    opposed: defaultdict[int, list[int]] = defaultdict(list)
    for overlap in overlaps:
        if overlap.relation == "conflict":
            opposed[overlap.first].append(overlap.second)
            opposed[overlap.second].append(overlap.first)

    cluster_of: dict[int, list[int]] = {}
    for overlap in overlaps:
        if overlap.relation != "duplicate":
            continue
        ends = (cluster_of.setdefault(end, [end]) for end in (overlap.first, overlap.second))
        small, large = sorted(ends, key=len)
        if small is large or any(cluster_of.get(o) is large for m in small for o in opposed[m]):
            continue
        large.extend(small)
        cluster_of.update(dict.fromkeys(small, large))
    distinct = {cluster[0]: cluster for cluster in cluster_of.values() if len(cluster) > 1}
    return sorted(map(sorted, distinct.values()))


def _precedence(entry: Entry) -> tuple[bool, bool, str]:
    """The oldest survives, unless that would remove a global or a protected entry."""
    return not is_global(entry.topic), not entry.protected, entry.added


def _wording(cluster: Sequence[Entry]) -> str:
    """The fullest text. One project's words never replace what every project reads."""
    survivor = cluster[0]
    if survivor.protected or is_global(survivor.topic):
        return survivor.text
    return max((entry.text for entry in cluster), key=lambda text: len(text.rstrip(".")))
