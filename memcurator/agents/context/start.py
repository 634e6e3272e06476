"""What a session is given, worked out from the store, and the derived files that hooks read."""

from pathlib import Path

from memcurator import log
from memcurator.agents.context.brief import (
    Brief,
    load_brief,
    load_stale,
    save_brief,
    save_stale,
    version_of,
)
from memcurator.agents.context.indexing import current_index, refresh_index
from memcurator.agents.context.layout import AGENT_MAX_CHARS, Context, Limits, called_for, compose
from memcurator.agents.context.loaded import LoadedText
from memcurator.agents.context.ranking import make_brief
from memcurator.agents.context.relevance import for_prompt
from memcurator.config import Settings
from memcurator.model.memory import Memory
from memcurator.store import Store
from memcurator.store.check_notes import known_stale
from memcurator.text import count, shorten

NO_PROJECT = "none"  # never an id, so that a store opened with it holds only what is global


def context(
    store: Store,
    settings: Settings,
    query: str = "",
    max_chars: int | None = None,
    loaded: LoadedText | None = None,
) -> str:
    """What a hook would give an agent now. `max_chars` replaces the setting and agents' limits."""
    return _compose(store, settings, store.read(), query, max_chars, loaded).text


def prompt_context(store: Store, prompt: str, loaded: LoadedText | None = None) -> Context:
    """What a prompt would bring to a session that has been given nothing yet."""
    indexes = [current_index(store, folder) for folder in _folders(store)]
    found = for_prompt(indexes, prompt)
    for index in indexes:
        index.close()
    new = (each for each in found if not (loaded and loaded.states(each.text, each.imported_words)))
    return called_for(((entry.id, entry.text) for entry in new), known_stale(store))


def delivered_ids(store: Store, settings: Settings, memory: Memory | None = None) -> set[str]:
    """The entries that fit the start context."""
    return _compose(store, settings, memory or store.read()).ids


def refresh_context(store: Store) -> None:
    """Bring the files that hooks read up to date."""
    for folder in _folders(store):
        _current_brief(store, folder)
    save_stale(store.folder, known_stale(store))
    for folder in _folders(store):
        refresh_index(store, folder)


def refresh_after_write(store: Store, settings: Settings) -> list[str]:
    """Returns a note for the user if the write pushed entries out of the start context."""
    before = _saved_ids(store, settings)
    refresh_context(store)
    entries = store.read().entries
    gone = (entries.get(entry_id) for entry_id in sorted(before - _saved_ids(store, settings)))
    pushed = [entry for entry in gone if entry and not entry.pruned]
    if not pushed:
        return []
    first = f'{pushed[0].id} "{shorten(pushed[0].text, 50)}"'
    which = first if len(pushed) == 1 else f"{first} and {count(len(pushed) - 1, 'other')}"
    return [
        f"This pushed {count(len(pushed), 'entry')} out of the start context: {which}. "
        "What is left out comes when a prompt calls for it; a pinned entry goes first."
    ]


def rebuild_brief(store: Store, folder: Path, loaded: LoadedText | None = None) -> Brief:
    """For a hook that found the file outdated. It is served even if nothing can be written."""
    try:
        return _current_brief(store, folder, loaded)
    except OSError as error:
        log.record(store.home, "context", f"cannot rebuild the context file in {folder}: {error}")
        return _brief(store, folder, loaded)


def _folders(store: Store) -> tuple[Path, Path]:
    return store.folder, store.home.global_store


def _saved_ids(store: Store, settings: Settings) -> set[str]:
    """What fits the start context, going by the derived files as they stand."""
    briefs = filter(None, (load_brief(folder, None) for folder in _folders(store)))
    return compose(list(briefs), _limits(settings), load_stale(store.folder)).ids


def _current_brief(store: Store, folder: Path, loaded: LoadedText | None = None) -> Brief:
    """Needs no lock: whoever writes the file last then holds it against the store once more."""
    version, trimmed_for = version_of(folder), loaded.checksum if loaded else ""
    if saved := load_brief(folder, version, trimmed_for):
        return saved
    while True:
        brief = _brief(store, folder, loaded)
        save_brief(folder, version, brief, trimmed_for)
        made_from, version = version, version_of(folder)
        if version == made_from:
            return brief


def _brief(store: Store, folder: Path, loaded: LoadedText | None) -> Brief:
    return make_brief(store.read(), everywhere=folder == store.home.global_store, loaded=loaded)


def _limits(settings: Settings, max_chars: int | None = None) -> Limits:
    return Limits(
        settings.context_max_chars if max_chars is None else max_chars,
        settings.context_summary_chars,
        settings.context_summaries,
        for_agent=max_chars is None,
    )


def _compose(
    store: Store,
    settings: Settings,
    memory: Memory,
    query: str = "",
    max_chars: int | None = None,
    loaded: LoadedText | None = None,
) -> Context:
    limits = _limits(settings, max_chars)
    reach, relevance = max(limits.chars, AGENT_MAX_CHARS), _relevance(memory, query)
    briefs = [
        make_brief(memory, everywhere=everywhere, reach=reach, relevance=relevance, loaded=loaded)
        for everywhere in (False, True)
    ]
    return compose(briefs, limits, known_stale(store))


def _relevance(memory: Memory, query: str) -> dict[str, int]:
    if not query.strip():
        return {}
    from memcurator.matching import Search

    entries = memory.live
    found = Search([entry.searchable for entry in entries]).find(query)
    return {entries[index].id: len(found) - place for place, index in enumerate(found)}
