"""Keep the files that the quick hooks read in step with the store."""

from memcurator import state
from memcurator.agents.context.index import STALE_FILE, load_stale
from memcurator.agents.context.indexing import refresh_index
from memcurator.agents.context.start import context
from memcurator.config import Settings
from memcurator.store import Store
from memcurator.store.check_notes import known_stale
from memcurator.text import count, shorten

FITTING_FILE = "context.json"  # the ids that fitted the start context after the last write


def refresh_context(store: Store) -> None:
    if (stale := known_stale(store)) != load_stale(store.folder):
        state.save_plain(store.folder / STALE_FILE, sorted(stale))
    for folder in (store.folder, store.home.global_store):
        refresh_index(store, folder)


def refresh_after_write(store: Store, settings: Settings) -> list[str]:
    """Returns a note for the user if the write pushed entries out of the start context."""
    refresh_context(store)
    path, entries = store.folder / FITTING_FILE, store.read().entries
    before, now = set(state.load_plain(path) or ()), context(store, settings).ids
    if now != before:
        state.save_plain(path, sorted(now))
    gone = map(entries.get, sorted(before - now))
    pushed = [entry for entry in gone if entry and not entry.pruned and not entry.when]
    if not pushed:
        return []
    first = f'{pushed[0].id} "{shorten(pushed[0].text, 50)}"'
    which = first if len(pushed) == 1 else f"{first} and {count(len(pushed) - 1, 'other')}"
    return [
        f"This pushed {count(len(pushed), 'entry')} out of the start context: {which}. "
        "What is left out comes when a prompt calls for it; a pinned entry goes first."
    ]
