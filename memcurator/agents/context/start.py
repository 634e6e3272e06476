"""What a new session is given: the best entries that fit, then the latest summaries."""

from collections import Counter
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from memcurator import state
from memcurator.agents.context import ranking
from memcurator.agents.context.layout import (
    AGENT_MAX_CHARS,
    AGENT_MAX_TOKENS,
    CLOSING,
    OPENING,
    entry_line,
    wrapped,
)
from memcurator.agents.context.loaded import LoadedText, holds
from memcurator.agents.context.ranking import Recap, day_of, enclosed, inert, link_of
from memcurator.config import Settings
from memcurator.deliveries import note_delivered
from memcurator.model.memory import Entry, Memory
from memcurator.model.topics import is_global
from memcurator.store import Store
from memcurator.store.check_notes import known_stale
from memcurator.text import count, estimated_tokens

NEEDED_FILE = "needed.json"  # the record's count, for each entry, of the sessions that needed it
INTRODUCTION = (
    "Notes that the developer approved in earlier sessions, each with its date. "
    "Where one disagrees with the code, git shows which is newer."
)
ROOM_FOR_INTRODUCTION = 600
RECAPS_HEADING = "## Recent sessions"
CUT_MARK = "  [...]"
MORE_RECAPS = "[...] `memcurator sessions` has the summaries in full."
HOW_TO_READ = "Read them with `memcurator list --topic TOPIC`."
# The note on what was left out: a bare count, one that names a topic or two, and its cap.
SHORTEST_NOTE, USEFUL_NOTE, LONGEST_NOTE = 32, 200, 700
FEWEST_WEIGHED, SHORTEST_LINE = 500, 16


class Context(NamedTuple):
    text: str  # empty, or whole lines that each end in a line break
    ids: set[str]  # of the entries in it
    in_files: set[str]  # of those left out because the agent loads them


def context(
    store: Store,
    settings: Settings,
    query: str = "",
    max_chars: int | None = None,
    loaded: LoadedText | None = None,
    memory: Memory | None = None,
    root: Path | None = None,
) -> Context:
    """What a hook would give an agent now. `max_chars` replaces the setting and agents' limits.

    In the checkout at `root`, an entry that is linked to a line goes only while that stands.
    """
    memory = memory or store.read()
    chars = min(settings.context_max_chars, AGENT_MAX_CHARS) if max_chars is None else max_chars
    entries = ranking.ranked(memory, _relevance(memory, query), _needed(store, memory))
    if root:
        entries = [it for it in entries if not it.linked or holds(link_of(it), root)]
    most = max(chars // SHORTEST_LINE, FEWEST_WEIGHED)
    in_files = _in_files(entries, loaded, most) if loaded else set()
    entries = [entry for entry in entries if entry.id not in in_files]
    topics, stale = Counter([entry.topic for entry in entries]), known_stale(store)
    recaps = list(ranking.recaps(memory, settings.context_summaries))
    while True:
        page = _Page(entries[:most], topics, stale)
        text = page.fill(chars, recaps, settings.context_summary_chars)
        if max_chars is not None or (tokens := estimated_tokens(text)) <= AGENT_MAX_TOKENS:
            return Context(text, page.ids, in_files)
        chars = len(text) * AGENT_MAX_TOKENS // tokens


def note_given(store: Store, route: str, ids: Collection[str]) -> None:
    """Count each delivery beside the store that holds the entry."""
    entries = store.read().entries
    shared = {each for each in ids if each in entries and is_global(entries[each].topic)}
    note_delivered(store.home.global_store, route, shared)
    note_delivered(store.folder, route, set(ids) - shared)


def _in_files(entries: list[Entry], loaded: LoadedText, most: int) -> set[str]:
    """Past the `most` that could be given, only those that came from a file are looked for."""
    found: set[str] = set()
    for place, entry in enumerate(entries):
        is_likely = place - len(found) < most or ranking.is_imported(entry)
        if is_likely and loaded.says(ranking.digests(entry)):
            found.add(entry.id)
    return found


def _needed(store: Store, memory: Memory) -> Counter[str]:
    """An entry that was merged since the record counted passes its sessions on."""
    needed = Counter[str]()
    for id, sessions in (state.load(store.folder / NEEDED_FILE, dict[str, int]) or {}).items():
        while id in memory.entries and (heir := memory.entries[id].merged_into):
            id = heir
        needed[id] += sessions
    return needed


def _relevance(memory: Memory, query: str) -> dict[str, int]:
    if not query.strip():
        return {}
    from memcurator.matching import Search

    entries = memory.live
    found = Search([entry.searchable for entry in entries]).find(query)
    return {entries[index].id: len(found) - place for place, index in enumerate(found)}


class _Page:
    def __init__(self, entries: list[Entry], topics: Counter[str], stale: Collection[str]) -> None:
        """`topics` counts all the entries, of which these are the best."""
        self._entries, self._topics, self._stale = entries, topics, stale
        self._lines: dict[str, list[str]] = {}  # by topic
        self.ids: set[str] = set()

    def fill(self, chars: int, recaps: list[Recap], recap_chars: int) -> str:
        """As much as fits, wrapper included."""
        introduction = INTRODUCTION if chars >= ROOM_FOR_INTRODUCTION else ""
        room = chars - _size([OPENING, *filter(None, [introduction]), CLOSING])
        if room < SHORTEST_NOTE:
            return ""
        for_recaps = _size(_recap_lines(recaps, min(recap_chars, chars // 3)))
        note_cap = min(LONGEST_NOTE, max(room // 4, min(room // 2, USEFUL_NOTE), SHORTEST_NOTE))
        for_note = 0
        while True:  # making room for the note can leave out more, which lengthens the note
            self._choose(room - for_note, room - for_note - for_recaps)
            note = self._left_out(note_cap)
            if _size(note) <= for_note:
                break
            for_note = _size(note)
        lines = [*(line for its in self._lines.values() for line in its), *note]
        lines += _recap_lines(recaps, min(recap_chars, room - _size(lines)))
        return wrapped(introduction, lines)

    def _choose(self, pinned_room: int, room: int) -> None:
        """An entry that is too long makes way for the next."""
        self._lines, self.ids, size = {}, set(), 0
        for entry in self._entries:
            left = (pinned_room if entry.pinned else room) - size
            if len(entry.text) < left:
                lines = [] if entry.topic in self._lines else [f"## {enclosed(entry.topic)}"]
                lines.append(entry_line(inert(entry.text), day_of(entry), entry.id in self._stale))
                if _size(lines) <= left:
                    self._lines.setdefault(entry.topic, []).extend(lines)
                    self.ids.add(entry.id)
                    size += _size(lines)

    def _left_out(self, room: int) -> list[str]:
        """One line on the entries that did not fit, naming as many of their topics as it can."""
        missing = self._topics - Counter({name: len(its) - 1 for name, its in self._lines.items()})
        if not missing:
            return []
        opening = f"Left out: {count(missing.total(), 'entry')}"
        topics = [enclosed(topic) for topic, _ in missing.most_common(room // 10)]
        for named in range(len(topics), 0, -1):
            others = " and other topics" if named < len(missing) else ""
            if (
                len(line := f"{opening}, in {', '.join(topics[:named])}{others}. {HOW_TO_READ}")
                < room
            ):
                return [line]
        return [f"{opening}."]


def _recap_lines(recaps: list[Recap], room: int) -> list[str]:
    """Every summary whole if they fit; else their headings, then whole lines from the latest."""
    recaps = [(f"- {heading}", [f"  {line}" for line in body]) for heading, body in recaps]
    whole = [RECAPS_HEADING, *(line for heading, body in recaps for line in (heading, *body))]
    if _size(whole) <= room:
        return whole if recaps else []

    room -= _size([RECAPS_HEADING, MORE_RECAPS])
    shown = []
    for heading, body in recaps:
        if (needed := _size([heading, CUT_MARK])) > room:
            break
        room -= needed
        shown.append((heading, body))
    lines = []
    for heading, body in shown:
        kept = []
        for line in body:
            if _size([line]) <= room:
                room -= _size([line])
                kept.append(line)
        lines += [heading, *kept, *([CUT_MARK] if len(kept) < len(body) else [])]
    return [RECAPS_HEADING, *lines, MORE_RECAPS] if lines else []


def _size(lines: list[str]) -> int:
    return sum(map(len, lines)) + len(lines)
