"""Rank a store's entries and summaries by their value to a new session, and keep the best."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from memcurator.agents.context.brief import Brief, Item, Rank, Recap
from memcurator.agents.context.layout import AGENT_MAX_CHARS
from memcurator.agents.context.loaded import LoadedText
from memcurator.model.memory import Entry, Memory, SessionRecord, Summary
from memcurator.model.topics import GLOBAL
from memcurator.redact import redact
from memcurator.text import one_line, shorten

# An agent that lacks these repeats a mistake; the rest it can often find in the code.
URGENT = frozenset({"correction", "preference", "pitfall"})
NAMED_TOPICS = 200
HEADING_CHARS = 160

# The wrapper's own tags, and the one in which Claude Code wraps a hook's output.
_TAG_OPENING = re.compile(r"<(?=[\s/]*(?:memcurator-|system-reminder))", re.IGNORECASE)
_ADDED_NOTE = re.compile(r"(?: \((?:in `[^()]*`|see [^()]*:\d+)\)){1,2}$")


def make_brief(
    memory: Memory,
    *,
    everywhere: bool = False,
    reach: int = AGENT_MAX_CHARS,
    relevance: Mapping[str, int] | None = None,
    loaded: LoadedText | None = None,
) -> Brief:
    """Enough of the project's store, or the global one, to fill a context of `reach` characters.

    `relevance` gives a positive number for each entry that a query found, more being better.
    Entries that `loaded` states are left out.
    """
    entries = entries_of(memory, everywhere)
    in_files = {e.id for e in entries if loaded.states(e.text, imported_words(e))} if loaded else ()
    entries = [entry for entry in entries if entry.id not in in_files] if in_files else entries
    topics = Counter([entry.topic for entry in entries])
    return Brief(
        items=list(_shortlist(entries, reach, relevance or {})),
        topics={_enclosed(topic): size for topic, size in topics.most_common(NAMED_TOPICS)},
        entry_count=len(entries),
        recaps=[] if everywhere else list(_recaps(memory.summaries, reach)),
        in_files=sorted(in_files),
    )


def entries_of(memory: Memory, everywhere: bool) -> list[Entry]:
    entries = memory.entries.values()
    return [it for it in entries if it.topic.startswith(GLOBAL) is everywhere and not it.pruned]


def imported_words(entry: Entry) -> str:
    """An imported entry's text less the headings and scope that import added; else nothing."""
    if not _is_imported(entry):
        return ""
    text, quote = _ADDED_NOTE.sub("", entry.text).rstrip("."), entry.sources[0].quote.rstrip(".")
    unedited = entry.rev == 1 and text.lower().endswith(quote.lower())
    return quote if unedited or text.endswith((f": {quote}", f" — {quote}")) else text


def _is_imported(entry: Entry) -> bool:
    first = entry.sources[0]
    return bool(first.quote and first.anchor) and not first.session


def _shortlist(entries: list[Entry], reach: int, relevance: Mapping[str, int]) -> Iterator[Item]:
    """The best entries of each order of length, so that long ones cannot crowd out short ones."""
    values = _values(entries, relevance)
    newest_first = range(len(entries) - 1, -1, -1)
    taken = [0] * (reach.bit_length() + 1)
    for at in sorted(newest_first, key=values.__getitem__, reverse=True):
        length = len(entries[at].text)
        if length <= reach and taken[order := length.bit_length()] < reach:
            taken[order] += length
            entry = entries[at]
            rank: Rank = [not entry.pinned, -values[at], len(entries) - at]
            text, words = inert(entry.text), imported_words(entry)
            yield rank, entry.id, _enclosed(entry.topic), text, words and inert(words)


def _values(entries: list[Entry], relevance: Mapping[str, int]) -> list[int]:
    """Pinned, relevant, not imported, urgent, then recurring, as one number that sorts quickly."""
    values = [
        entry.pinned << 48
        | (not _is_imported(entry)) << 21
        | (entry.category in URGENT) << 20
        | len(entry.sources)
        for entry in entries
    ]
    if relevance:
        for at, entry in enumerate(entries):
            values[at] |= relevance.get(entry.id, 0) << 22
    return values


def _recaps(summaries: Sequence[tuple[SessionRecord, Summary]], reach: int) -> Iterator[Recap]:
    """Headings until they alone would fill a context, and lines until those would."""
    headings = bodies = 0
    for record, summary in summaries:
        if headings > reach:
            return
        title = heading(record, summary)
        headings += len(title)
        lines = []
        for line in filter(str.strip, summary.text.splitlines()):
            if len(line) > reach or bodies > 2 * reach:
                lines.append("")  # stands for a line that can never fit
            else:
                lines.append(inert(line))
                bodies += len(line)
        yield title, lines


def heading(record: SessionRecord, summary: Summary) -> str:
    day = (record.session.updated or record.approved)[:10]
    title = shorten(inert(summary.title), HEADING_CHARS)
    unchecked = "(automatic summary, not reviewed)" if summary.automatic else ""
    return " ".join(filter(None, (day, title, unchecked)))


def inert(text: str) -> str:
    """One line that cannot close the wrapper, nor carry a secret from a store edited by hand."""
    return _enclosed(redact(one_line(text)))


def _enclosed(text: str) -> str:
    return _TAG_OPENING.sub("&lt;", one_line(text))
