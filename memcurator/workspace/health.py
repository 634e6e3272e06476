"""Check a project's memory, and remember what was stale so that the context can mark it."""

from collections.abc import Callable, Collection, Sequence

from msgspec import Struct

from memcurator import log
from memcurator.errors import MemcuratorError
from memcurator.model.health import Finding
from memcurator.model.memory import Entry, Memory
from memcurator.model.progress import Progress
from memcurator.text import fingerprint
from memcurator.workspace import sidecar
from memcurator.workspace.core import Workspace

FILE_NAME = "health.json"
# How long reading the project's files and history may take.
FULL_SECONDS = 6.0
PREVIEW_SECONDS = 0.6


class _Notes(Struct):
    """What one full check leaves for the next. Fingerprints stand in for all text."""

    stale: dict[str, str] = {}  # an id, and the state in which the entry was judged
    noticed: dict[str, str] = {}
    seen: dict[str, str] = {}


def check(
    workspace: Workspace,
    memory: Memory | None = None,
    topics: Collection[str] | None = None,
    progress: Progress | None = None,
    warn: Callable[[str], None] | None = None,
) -> list[Finding]:
    """The findings, most pressing first, for the stored memory or for a planned one.

    With `topics`, only those that concern these topics, and quickly enough for a preview.
    `warn` is told of whatever could not be checked; by default that goes to the log.
    """
    from memcurator.curation.health import (
        conflicts,
        duplicates,
        overlaps,
        oversize,
        references,
        secret,
        transient,
    )

    warn = warn or (lambda message: log.record(workspace.home, "health", message))
    is_stored = memory is None or memory is workspace.memory()
    memory = memory or workspace.memory()
    entries, by_topic = memory.live, memory.topics
    if topics is None:
        judged, overlapping = entries, overlaps.among(entries, progress)
    else:
        judged = [entry for entry in entries if entry.topic in topics]
        overlapping = overlaps.touching(entries, judged, progress)

    notes = _load(workspace)
    stale = _stale(workspace, judged, notes, PREVIEW_SECONDS if topics else FULL_SECONDS, warn)
    if is_stored and topics is None:
        notes.stale = {each.ids[0]: _state(memory.entries[each.ids[0]]) for each in stale}
        _save(workspace, notes, warn)
    return [
        *secret.find(judged),
        *conflicts.find(entries, overlapping),
        *duplicates.find(entries, overlapping),
        *stale,
        *references.find(judged, memory),
        *transient.find(judged),
        *(_ineffective(workspace, memory) if topics is None else ()),
        *oversize.find(by_topic, [name for name in by_topic if topics is None or name in topics]),
    ]


def known_stale(workspace: Workspace) -> set[str]:
    """The entries that the last full check found stale, less those mended or confirmed since."""
    stale = _load(workspace).stale
    entries = workspace.memory().entries if stale else {}
    return {key for key, state in stale.items() if key in entries and _state(entries[key]) == state}


def _stale(
    workspace: Workspace,
    entries: Sequence[Entry],
    notes: _Notes,
    seconds: float,
    warn: Callable[[str], None],
) -> list[Finding]:
    from memcurator.curation.health import stale

    root = workspace.root
    git, folder = stale.Git(root, seconds), stale.Folder(root, notes.seen, seconds)
    codebase = stale.Repository(root, git) if workspace.checkout.git_dir else folder
    findings = list(stale.find(entries, codebase, notes.noticed))
    if trouble := git.trouble or folder.trouble:
        warn(f"Some stale entries may have been missed: {trouble}.")
    return findings


def _ineffective(workspace: Workspace, memory: Memory) -> list[Finding]:
    from memcurator.curation.health import ineffective
    from memcurator.workspace.context import delivered_ids
    from memcurator.workspace.inbox import Inbox

    mentioned = ineffective.mentions(memory.live, memory, list(Inbox(workspace).drafts()))
    if not mentioned:
        return []
    from memcurator.workspace.agents import last_delivery

    delivery = ineffective.Delivery(delivered_ids(workspace, memory), last_delivery(workspace))
    return list(ineffective.find(memory, mentioned, workspace.store.history(), delivery))


def _state(entry: Entry) -> str:
    return fingerprint(entry.text, entry.confirmed, entry.sources[-1].ref, *entry.files)


def _load(workspace: Workspace) -> _Notes:
    return sidecar.load(workspace.home, workspace.folder / FILE_NAME, _Notes) or _Notes()


def _save(workspace: Workspace, notes: _Notes, warn: Callable[[str], None]) -> None:
    """The findings stand even where nothing can be written."""
    from memcurator.workspace.context import refresh_context

    before = _load(workspace)
    try:
        if notes != before:
            sidecar.save(workspace.folder / FILE_NAME, notes)
        if notes.stale != before.stale:
            refresh_context(workspace)
    except (MemcuratorError, OSError) as error:
        warn(f"Stale entries could not be marked in the context: {error}")
