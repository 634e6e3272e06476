"""What the last health check left beside the store, for the next one and for agents' context."""

from msgspec import Struct

from memcurator import state
from memcurator.model.memory import Entry
from memcurator.store.store import Store
from memcurator.text import fingerprint

FILE_NAME = "health.json"


class CheckNotes(Struct):
    """Fingerprints stand in for all text."""

    stale: dict[str, str] = {}  # an id, and the version in which the entry was judged
    outdated: dict[str, str] = {}  # the same, for what `verify` found
    noticed: dict[str, str] = {}
    seen: dict[str, str] = {}


def load_notes(store: Store) -> CheckNotes:
    return state.load(store.folder / FILE_NAME, CheckNotes) or CheckNotes()


def save_notes(store: Store, notes: CheckNotes) -> None:
    state.save(store.folder / FILE_NAME, notes)


def judged_version(entry: Entry) -> str:
    return fingerprint(entry.text, entry.confirmed, entry.sources[-1].ref, *entry.files)


def known_stale(store: Store) -> set[str]:
    """The entries that were found stale or outdated, less those mended or confirmed since."""
    notes = load_notes(store)
    stale = [*notes.stale.items(), *notes.outdated.items()]
    entries = store.read().entries if stale else {}
    return {
        key for key, version in stale if key in entries and judged_version(entries[key]) == version
    }
