"""Entries and summaries in the order of their value to a new session, and safe to give to one."""

import re
from collections.abc import Iterator, Mapping
from datetime import timedelta

from memcurator import clock
from memcurator.model.memory import Entry, Memory, SessionRecord, Summary
from memcurator.model.topics import GLOBAL
from memcurator.redact import redact
from memcurator.text import fingerprint, letters, one_line, shorten

# An agent that lacks these repeats a mistake; the rest it can often find in the code.
URGENT = frozenset({"correction", "preference", "pitfall"})
HEADING_CHARS = 160
OPEN_FOR = timedelta(weeks=2)  # by then, what a session left open has been done or dropped

# The wrapper's own tags, and the one in which Claude Code wraps a hook's output.
_TAG_OPENING = re.compile(r"<(?=[\s/]*(?:memcurator-|system-reminder))", re.IGNORECASE)
_ADDED_NOTE = re.compile(r"(?: \((?:in `[^()]*`|see [^()]*:\d+)\)){1,2}$")
_OPEN_ITEMS = re.compile(r"(?ims)^Open:.*?(?=^(?:Goals|Decisions|Outcomes):|\Z)")

Recap = tuple[str, list[str]]  # a summary's heading and lines


def ranked(memory: Memory, relevance: Mapping[str, int], needed: Mapping[str, int]) -> list[Entry]:
    """Best first. Both mappings are by id, and more is better."""

    def value(entry: Entry) -> tuple[int | str, ...]:
        return (
            entry.pinned,
            relevance.get(entry.id, 0),
            not entry.when,  # a trigger brings it anyway
            needed.get(entry.id, 0),
            not is_imported(entry),
            entry.category in URGENT,
            len(entry.sources),
            entry.sources[0].added,
            entry.topic.startswith(GLOBAL),
        )

    return sorted(memory.live, key=value)[::-1]  # of equals, the one that was stored last


def recaps(memory: Memory, most: int) -> Iterator[Recap]:
    long_ago = clock.stamp(clock.now() - OPEN_FOR)
    for record, summary in memory.summaries[:most]:
        text = _OPEN_ITEMS.sub("", summary.text) if _ended(record) < long_ago else summary.text
        yield heading(record, summary), [inert(line) for line in text.splitlines() if line.strip()]


def heading(record: SessionRecord, summary: Summary) -> str:
    title = shorten(inert(summary.title), HEADING_CHARS)
    unchecked = "(automatic summary, not reviewed)" if summary.automatic else ""
    return " ".join(filter(None, (_ended(record)[:10], title, unchecked)))


def _ended(record: SessionRecord) -> str:
    return record.session.updated or record.approved


def day_of(entry: Entry) -> str:
    """When it was last known to hold."""
    return max(entry.sources[-1].added, entry.confirmed[:10])


def digests(entry: Entry) -> list[str]:
    """By these a rule file is known to say it. An imported entry says what its own line does."""
    quote = _imported_words(entry)
    return [digest(entry.text), *([digest(quote, is_quote=True)] if quote else [])]


def digest(text: str, *, is_quote: bool = False) -> str:
    """An export and a hook each escape some characters in their own way."""
    if "&" in text:
        text = re.sub(r"&#(\d\d\d?);", lambda entity: chr(int(entity[1])), text)
        text = text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
    return fingerprint("quoted" if is_quote else "", letters(text))


def link_of(entry: Entry) -> str:
    """`DIGEST FILE` of the line on which it rests, if it is linked to one."""
    if not (entry.linked and (place := entry.imported_from)):
        return ""
    return f"{digest(entry.latest_import.quote, is_quote=True)} {place.file}"


def _imported_words(entry: Entry) -> str:
    """The words of the line that an entry came from, if it adds only what stood above them."""
    if not is_imported(entry):
        return ""
    quote = entry.latest_import.quote
    text, words = _ADDED_NOTE.sub("", entry.text).rstrip("."), quote.rstrip(".")
    unedited = entry.rev == 1 and words.lower() in text.lower()
    return quote if unedited or text.endswith((f": {words}", f" — {words}")) else ""


def is_imported(entry: Entry) -> bool:
    first = entry.sources[0]
    return bool(first.quote and first.anchor) and not first.session


def inert(text: str) -> str:
    """One line that cannot close the wrapper, nor carry a secret from a store edited by hand."""
    return enclosed(redact(one_line(text)))


def enclosed(text: str) -> str:
    return _TAG_OPENING.sub("&lt;", one_line(text))
