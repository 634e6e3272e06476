"""The tools as an agent sees them. Their docstrings and types are what it is told.

An answer is bounded, and inside the tag that keeps it from being learned again.
"""

from collections.abc import Callable, Sequence
from difflib import get_close_matches
from functools import cache
from typing import Annotated, Protocol

import msgspec
from pydantic import BaseModel, Field

from memcurator import log
from memcurator.agents.context.layout import CLOSING, OPENING, STALE_MARK
from memcurator.agents.context.ranking import heading, inert
from memcurator.agents.context.start import note_given
from memcurator.errors import MemcuratorError
from memcurator.matching import Search
from memcurator.model.draft import SHORTLIST
from memcurator.model.ids import completed
from memcurator.model.lessons import MAX_SUMMARY, MAX_TEXT, AgentLesson, Outcome
from memcurator.model.memory import Entry, Summary
from memcurator.model.topics import OVERVIEW, Category
from memcurator.store import Store
from memcurator.store.check_notes import known_stale
from memcurator.text import count, estimated_tokens

MAX_TOKENS = 8000  # Claude Code warns at 10,000
_NOTHING_APPROVED = "Nothing has been approved yet."

Offset = Annotated[int, Field(ge=0, description="How many results to skip.")]
Limit = Annotated[int, Field(ge=1, le=100)]
Lines = Annotated[
    str,
    Field(
        description="Lines that open with Goals:, Decisions:, Outcomes: and Open:, "
        f"up to {MAX_SUMMARY} characters in all."
    ),
]


class Lesson(BaseModel):
    text: str = Field(description=f"One sentence that stands alone, up to {MAX_TEXT} characters.")
    category: Category
    topic: str = Field("", description="An existing topic if one fits, else a word or two.")
    quote: str = Field("", description="The exact words in this session that show it, if any.")
    files: list[str] = Field([], description="The project's files that it is about.")


class Proposals(Protocol):
    def propose_entries(self, lessons: Sequence[AgentLesson], /) -> list[Outcome]: ...

    def propose_summary(self, title: str, text: str, /) -> Summary: ...


class Tools:
    """The project is opened on first use, so that a fault reaches the agent as a tool's error."""

    def __init__(self, store: Callable[[], Store], proposals: Callable[[], Proposals]) -> None:
        self._store, self._proposals = cache(store), cache(proposals)

    def search_memory(self, query: str, limit: Limit = 10) -> str:
        """Search this project's approved entries and the user's global ones, best first."""
        store = self._store()
        entries, stale = store.read().live, known_stale(store)
        found = Search([entry.searchable for entry in entries]).find(query)
        if not found:
            return "No approved entry matches."
        best = [entries[at] for at in found[:limit]]
        lines = [f"{_line(entry, stale)} (mem:{entry.topic})" for entry in best]
        return _entries_page(store, best, lines, len(found))

    def read_topic(self, topic: str = OVERVIEW, offset: Offset = 0) -> str:
        """Read a topic's entries, such as pitfalls/tests. project_overview lists the topics."""
        store = self._store()
        topics = store.read().topics
        name = topic.strip().removeprefix("mem:").removesuffix(".md")
        name = name if name in topics else store.read().aliases.get(name, name)
        if name in ("", OVERVIEW):
            lines = [f"- mem:{path} ({count(len(held), 'entry')})" for path, held in topics.items()]
            return _page(lines[offset:], len(lines), offset) if lines else _NOTHING_APPROVED
        if name not in topics:
            alike = [path for path in topics if f"/{name}/" in f"/{path}/"][:3]
            alike = alike or get_close_matches(name, topics, 1)
            near = f"did you mean {' or '.join(alike)}? " if alike else ""
            raise MemcuratorError(f"there is no such topic; {near}{OVERVIEW} lists them")
        stale, entries = known_stale(store), topics[name][offset:]
        lines = [_line(entry, stale) for entry in entries]
        return _entries_page(store, entries, lines, len(topics[name]), offset)

    def list_sessions(self, query: str = "", limit: Limit = 20, offset: Offset = 0) -> str:
        """List the approved summaries of earlier sessions: the latest, or those that match."""
        found = self._store().read().summaries
        if query.strip():
            texts = [f"{summary.title} {summary.text}" for _, summary in found]
            found = [found[at] for at in Search(texts).find(query)]
        shown = found[offset : offset + limit]
        lines = [f"- {record.session.id}: {heading(record, summary)}" for record, summary in shown]
        return _page(lines, len(found), offset) if found else "No approved summary was found."

    def read_session(self, session_id: str) -> str:
        """Read one session's summary, by its id or the start of it."""
        by_id = {pair[0].session.id: pair for pair in self._store().read().summaries}
        record, summary = by_id[completed(session_id, by_id, "session summary")]
        lines = [heading(record, summary), *summary.text.splitlines()]
        return _page(lines, len(lines))

    def propose_entries(
        self,
        entries: Annotated[list[Lesson], Field(description=f"At most {SHORTLIST}, best first.")],
    ) -> str:
        """Propose lessons for the user to review. Nothing is stored until they approve it.

        A lesson is reusable, hard-won, non-obvious and not found by a quick grep.
        Never propose task progress, diffs, logs, file contents or guesses.
        """
        lessons = msgspec.convert(entries, list[AgentLesson], from_attributes=True)
        proposed = self._proposals().propose_entries(lessons)
        lines = [
            f"- {'Waiting' if each.waiting else 'Not taken'}: {each.text}"
            + (f" ({each.remark})" if each.remark else "")
            for each in proposed
        ]
        waiting = sum(each.waiting for each in proposed)
        total = f"{waiting} of {len(proposed)} now await the user's review in `memcurator`."
        return f"{total}\n{_page(lines, len(lines))}"

    def propose_summary(self, title: str, summary: Lines) -> str:
        """Propose this session's summary for the user to review. A second replaces the first."""
        proposed = self._proposals().propose_summary(title, summary)
        return f'The summary "{proposed.title}" awaits the user\'s review in `memcurator`.'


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
