"""The text that a new session is given, and the derived files from which hooks build it."""

from pathlib import Path

from memcurator import log
from memcurator.agents.context.brief import Brief, load_brief, save_brief, save_stale, version_of
from memcurator.agents.context.layout import AGENT_MAX_CHARS, Context, Limits, compose
from memcurator.agents.context.ranking import global_brief, project_brief
from memcurator.config import Settings
from memcurator.home import Home
from memcurator.model.memory import Memory
from memcurator.store import Store
from memcurator.store.check_notes import known_stale

NO_PROJECT = "none"  # never an id, so that a store opened with it holds only what is global


def context(store: Store, settings: Settings, query: str = "", max_chars: int | None = None) -> str:
    """What a hook would give an agent now. `max_chars` replaces the setting and agents' limits."""
    return _compose(store, settings, store.read(), query, max_chars).text


def delivered_ids(store: Store, settings: Settings, memory: Memory | None = None) -> set[str]:
    """The entries that fit the budget."""
    return _compose(store, settings, memory or store.read()).ids


def refresh_context(store: Store) -> None:
    """Bring the files that hooks read up to date."""
    for folder in (store.folder, store.home.global_store):
        _current_brief(store, folder)
    save_stale(store.folder, known_stale(store))


def rebuild_brief(home: Home, project_id: str, folder: Path) -> Brief:
    """For a hook that found the file outdated. It is served even if nothing can be written."""
    store = Store(home, project_id or NO_PROJECT)
    try:
        return _current_brief(store, folder)
    except OSError as error:
        log.record(home, "context", f"cannot rebuild the context file in {folder}: {error}")
        return _brief(store, folder)


def _current_brief(store: Store, folder: Path) -> Brief:
    """Needs no lock: whoever writes the file last then holds it against the store once more."""
    version = version_of(folder)
    if saved := load_brief(folder, version):
        return saved
    while True:
        brief = _brief(store, folder)
        save_brief(folder, version, brief)
        made_from, version = version, version_of(folder)
        if version == made_from:
            return brief


def _brief(store: Store, folder: Path) -> Brief:
    return (global_brief if folder == store.home.global_store else project_brief)(store.read())


def _compose(
    store: Store, settings: Settings, memory: Memory, query: str = "", max_chars: int | None = None
) -> Context:
    limits = Limits(
        settings.context_max_chars if max_chars is None else max_chars,
        settings.context_summary_chars,
        settings.context_summaries,
        for_agent=max_chars is None,
    )
    reach = max(limits.chars, AGENT_MAX_CHARS)
    relevance = _relevance(memory, query)
    briefs = [project_brief(memory, reach, relevance), global_brief(memory, reach, relevance)]
    return compose(briefs, limits, known_stale(store))


def _relevance(memory: Memory, query: str) -> dict[str, int]:
    if not query.strip():
        return {}
    from memcurator.matching import Search

    entries = memory.live
    found = Search([entry.searchable for entry in entries]).find(query)
    return {entries[index].id: len(found) - place for place, index in enumerate(found)}
