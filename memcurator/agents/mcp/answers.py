"""The tools' answers: bounded, and inside the tag that keeps them from being learned again."""

from collections.abc import Sequence
from difflib import get_close_matches

from memcurator import log
from memcurator.agents.context.layout import CLOSING, OPENING, STALE_MARK
from memcurator.agents.context.ranking import heading, inert
from memcurator.agents.context.start import note_given
from memcurator.errors import MemcuratorError
from memcurator.matching import Search
from memcurator.model.ids import completed
from memcurator.model.lessons import Outcome
from memcurator.model.memory import Entry
from memcurator.model.topics import OVERVIEW
from memcurator.store import Store
from memcurator.store.check_notes import known_stale
from memcurator.text import count, estimated_tokens

MAX_TOKENS = 8000  # Claude Code warns at 10,000


def search(store: Store, query: str, limit: int) -> str:
    entries, stale = store.read().live, known_stale(store)
    found = Search([entry.searchable for entry in entries]).find(query)
    if not found:
        return "No approved entry matches."
    best = [entries[at] for at in found[:limit]]
    lines = [f"{_line(entry, stale)} (mem:{entry.topic})" for entry in best]
    return _entries_page(store, best, lines, len(found))


def topic(store: Store, name: str, offset: int) -> str:
    memory = store.read()
    topics = memory.topics
    name = name.strip().removeprefix("mem:").removesuffix(".md")
    name = name if name in topics else memory.aliases.get(name, name)
    if name in ("", OVERVIEW):
        lines = [f"- mem:{path} ({count(len(held), 'entry')})" for path, held in topics.items()]
    elif name in topics:
        stale, entries = known_stale(store), topics[name][offset:]
        lines = [_line(entry, stale) for entry in entries]
        return _entries_page(store, entries, lines, len(topics[name]), offset)
    else:
        alike = [path for path in topics if f"/{name}/" in f"/{path}/"][:3]
        alike = alike or get_close_matches(name, topics, 1)
        near = f"did you mean {' or '.join(alike)}? " if alike else ""
        raise MemcuratorError(f"there is no such topic; {near}{OVERVIEW} lists them")
    return _page(lines[offset:], len(lines), offset) if lines else "Nothing has been approved yet."


def sessions(store: Store, query: str, limit: int, offset: int) -> str:
    found = store.read().summaries
    if query.strip():
        texts = [f"{summary.title} {summary.text}" for _, summary in found]
        found = [found[at] for at in Search(texts).find(query)]
    lines = [
        f"- {record.session.id}: {heading(record, summary)}"
        for record, summary in found[offset : offset + limit]
    ]
    return _page(lines, len(found), offset) if found else "No approved summary was found."


def session(store: Store, wanted: str) -> str:
    by_id = {pair[0].session.id: pair for pair in store.read().summaries}
    record, summary = by_id[completed(wanted, by_id, "session summary")]
    lines = [heading(record, summary), *summary.text.splitlines()]
    return _page(lines, len(lines))


def outcomes(proposed: Sequence[Outcome]) -> str:
    lines = [
        f"- {'Waiting' if each.waiting else 'Not taken'}: {each.text}"
        + (f" ({each.remark})" if each.remark else "")
        for each in proposed
    ]
    waiting = sum(each.waiting for each in proposed)
    total = f"{waiting} of {len(proposed)} now await the user's review in `memcurator`."
    return f"{total}\n{_page(lines, len(lines))}"


def _line(entry: Entry, stale: set[str]) -> str:
    return f"- {STALE_MARK if entry.id in stale else ''}{entry.with_source}"


def _entries_page(
    store: Store, entries: list[Entry], lines: list[str], total: int, offset: int | None = None
) -> str:
    """A line for each entry. Those that fit count as delivered."""
    shown = entries[: len(_fitting(lines))]
    try:
        note_given(store, "mcp", [entry.id for entry in shown])
    except (MemcuratorError, OSError) as error:
        log.record(store.home, "mcp", f"cannot count a delivery: {error}")
    return _page(lines, total, offset)


def _fitting(lines: Sequence[str]) -> list[str]:
    shown, tokens = [], 0
    for line in map(inert, lines):
        tokens += estimated_tokens(line) + 1
        if tokens > MAX_TOKENS:
            break
        shown.append(line)
    return shown


def _page(lines: Sequence[str], total: int, offset: int | None = None) -> str:
    """`offset` is where the lines start, for a tool that can go on from there."""
    shown = _fitting(lines)
    reached = (offset or 0) + len(shown)
    if reached < total:
        go_on = "" if offset is None else f"; pass offset={reached} for the next"
        shown.append(f"[...] {total - reached} more{go_on}.")
    return "\n".join([OPENING, *shown, CLOSING])
