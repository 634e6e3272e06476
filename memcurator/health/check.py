"""Check a project's memory, and remember what was stale so that the context can mark it."""

from collections.abc import Callable, Collection, Sequence

from memcurator import log
from memcurator.agents.context.refresh import refresh_context
from memcurator.errors import MemcuratorError
from memcurator.health import (
    conflicts,
    duplicates,
    imported,
    overlaps,
    oversize,
    references,
    secret,
    stale,
)
from memcurator.inbox.inbox import Inbox
from memcurator.model.health import Finding
from memcurator.model.memory import Entry, Memory
from memcurator.model.progress import Progress
from memcurator.store.check_notes import CheckNotes, judged_version, load_notes, save_notes

# How long reading the project's files and history may take.
FULL_SECONDS = 6.0
PREVIEW_SECONDS = 0.6

Warn = Callable[[str], None]


class Health:
    """The inbox's drafts show which entries the user has had to say again."""

    def __init__(self, inbox: Inbox) -> None:
        self._inbox, self._store, self._checkout = inbox, inbox.store, inbox.checkout

    def check(
        self,
        memory: Memory | None = None,
        topics: Collection[str] | None = None,
        progress: Progress | None = None,
        warn: Warn | None = None,
    ) -> list[Finding]:
        """The findings, most pressing first, for the stored memory or for a planned one.

        With `topics`, only those that concern these topics, and quickly enough for a preview.
        `warn` is told of whatever could not be checked; by default that goes to the log.
        """
        store = self._store
        warn = warn or (lambda message: log.record(store.home, "health", message))
        is_stored = memory is None or memory is store.read()
        memory = memory or store.read()
        entries, by_topic = memory.live, memory.topics
        if topics is None:
            judged, overlapping = entries, overlaps.among(entries, progress)
        else:
            judged = [entry for entry in entries if entry.topic in topics]
            overlapping = overlaps.touching(entries, judged, progress)

        notes = load_notes(store)
        gone = self._stale(judged, notes, PREVIEW_SECONDS if topics else FULL_SECONDS, warn)
        if is_stored and topics is None:
            ids = (finding.ids[0] for finding in gone)
            notes.stale = {key: judged_version(memory.entries[key]) for key in ids}
            self._save(notes, warn)
        names = [name for name in by_topic if topics is None or name in topics]
        return [
            *secret.find(judged),
            *conflicts.find(entries, overlapping),
            *duplicates.find(entries, overlapping),
            *(imported.find(memory, self._checkout.root) if topics is None else ()),
            *gone,
            *references.find(judged, memory),
            *oversize.find(by_topic, names),
        ]

    def _stale(
        self, entries: Sequence[Entry], notes: CheckNotes, seconds: float, warn: Warn
    ) -> list[Finding]:
        root = self._checkout.root
        git, folder = stale.Git(root, seconds), stale.Folder(root, notes.seen, seconds)
        codebase = stale.Repository(root, git) if self._checkout.git_dir else folder
        findings = list(stale.find(entries, codebase, notes.noticed))
        if trouble := git.trouble or folder.trouble:
            warn(f"Some stale entries may have been missed: {trouble}.")
        return findings

    def _save(self, notes: CheckNotes, warn: Warn) -> None:
        """The findings stand even where nothing can be written."""
        before = load_notes(self._store)
        try:
            if notes != before:
                save_notes(self._store, notes)
            if notes.stale != before.stale:
                refresh_context(self._store)
        except (MemcuratorError, OSError) as error:
            warn(f"Stale entries could not be marked in the context: {error}")
