"""The changelog: `topic-path — verb — source citation`, or with the words, for a pull request."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from msgspec.structs import replace

from memcurator import clock
from memcurator.model.history import ChangeSet, Delta, EntryDelta, SessionDelta, Verb
from memcurator.model.memory import Entry, Memory
from memcurator.sharing.exports.escaping import CODE_SPAN
from memcurator.text import one_line

# What Markdown could take for markup. An underscore inside a word is not.
_MARKUP = re.compile(r"[\\`*\[\]<>|~$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")
# In a pull request, code may stay code, and a bare @name or #12 would notify someone.
_IN_WORDS = re.compile(
    rf"(?P<code>{CODE_SPAN})|(?<![\w`])(?P<link>[@#]\w[\w/-]*)|{_MARKUP.pattern}"
)
_TITLE = "# Memory changelog"
_NOTHING = "No changes."


class Line(NamedTuple):
    topic: str
    verb: Verb
    source: str
    text: str = ""  # what the entry or summary says now; for one that went, what it said
    before: str = ""  # its earlier words, if it was reworded
    note: str = ""  # what else changed

    def fields(self, *, words: bool = False) -> dict[str, str]:
        """As JSON has it."""
        plain = {"topic": self.topic, "verb": self.verb, "source": self.source}
        return plain | {"text": self.text, "before": self.before} if words else plain

    def __str__(self) -> str:
        return f"{self.topic} — {self.verb} — {self.source}"


def lines(change_sets: Sequence[ChangeSet], *, net: bool = False) -> list[Line]:
    """One for each entry or summary that changed. With `net`, only those that end up different."""
    deltas = [delta for change_set in change_sets for delta in change_set.deltas]
    return list(filter(None, map(_line, _net(deltas) if net else deltas)))


def safe(found: Iterable[Line], memory: Memory) -> list[Line]:
    """History may be older than a rule of redaction, or than another project's `forget`."""
    clear = memory.safe_text
    return [line._replace(text=clear(line.text), before=clear(line.before)) for line in found]


def markdown(change_sets: Sequence[ChangeSet], *, net: bool = False) -> str:
    """The plain form, which holds no entry's words."""
    if net:
        return _document(["\n".join(_bullets(lines(change_sets, net=True)))])
    return _document(
        "\n".join([_heading(change_set), "", *_bullets(found)])
        for change_set in change_sets
        if (found := lines([change_set]))
    )


def markdown_with_words(found: Sequence[Line]) -> str:
    return _document(
        "\n".join([f"## {_escaped(topic)}", "", *map(_worded, changes)])
        for topic, changes in by_topic(found)
    )


def by_topic(found: Sequence[Line]) -> list[tuple[str, list[Line]]]:
    ordered = sorted(found, key=lambda line: (line.topic.startswith("sessions/"), line.topic))
    return [(topic, list(group)) for topic, group in groupby(ordered, lambda line: line.topic)]


def outcome(line: Line) -> str:
    """What happened, in a reviewer's words."""
    if line.verb == "written":
        return "Added"
    is_gone = line.verb == "deleted" or line.note.startswith("merged")
    return "Removed" if is_gone else "Changed"


def _document(sections: Iterable[str]) -> str:
    return "\n\n".join([_TITLE, *(list(filter(None, sections)) or [_NOTHING])]) + "\n"


def _bullets(found: Iterable[Line]) -> list[str]:
    return [f"- {_escaped(str(line))}" for line in found]


def _heading(change_set: ChangeSet) -> str:
    undoes = f", undoing {change_set.undoes}" if change_set.undoes else ""
    return f"## {clock.local(change_set.at):%Y-%m-%d %H:%M} (change set {change_set.id}{undoes})"


def _worded(line: Line) -> str:
    aside = _escaped("; ".join(filter(None, [line.note, f"source: {line.source}"])))
    if line.before:
        before, after = _as_text(line.before), _as_text(line.text)
        return f"- **{outcome(line)}** ({aside})\n  - Before: {before}\n  - After: {after}"
    return f"- **{outcome(line)}:** {_as_text(line.text)} ({aside})"


def _net(deltas: Iterable[Delta]) -> list[Delta]:
    """Each record from its first state to its last."""
    entries: dict[str, EntryDelta] = {}
    sessions: dict[str, SessionDelta] = {}
    for delta in deltas:
        if isinstance(delta, EntryDelta):
            entries[delta.key] = replace(delta, before=entries.get(delta.key, delta).before)
        elif isinstance(delta, SessionDelta):
            sessions[delta.key] = replace(delta, before=sessions.get(delta.key, delta).before)
    differing = (each for each in entries.values() if _seen(each.before) != _seen(each.after))
    return [*(replace(each, verb=_net_verb(each)) for each in differing), *sessions.values()]


def _seen(entry: Entry | None) -> tuple[object, ...]:
    """What a reader of memory would see of it."""
    is_live = entry is not None and not entry.pruned
    return (entry.text, entry.topic, entry.category, entry.pinned) if entry and is_live else ()


def _net_verb(delta: EntryDelta) -> Verb:
    if not _seen(delta.before):
        return "written"
    if not _seen(delta.after):
        return "consolidated" if delta.after and delta.after.merged_into else "deleted"
    return "consolidated" if delta.verb == "consolidated" else "edited"


def _line(delta: Delta) -> Line | None:
    if isinstance(delta, EntryDelta):
        return _entry_line(delta)
    return _summary_line(delta) if isinstance(delta, SessionDelta) else None


def _entry_line(delta: EntryDelta) -> Line | None:
    states = [entry for entry in (delta.after, delta.before) if entry]
    if all(entry.pruned for entry in states):
        return None
    entry, earlier = states[0], states[-1]
    known = set(earlier.sources)
    brought = next((source for source in entry.sources if source not in known), entry.sources[0])
    # Of an entry that another project moved, only the arrival or the departure shows here.
    verb = delta.verb if len(states) == 2 else "written" if delta.after else "deleted"
    if entry.pruned:
        note = "merged into another entry" if entry.merged_into else ""
        return Line(entry.topic, verb, brought.ref, earlier.text, note=note)
    if earlier.pruned:
        return Line(entry.topic, verb, brought.ref, entry.text)
    before = earlier.text if earlier.text != entry.text else ""
    return Line(entry.topic, verb, brought.ref, entry.text, before, _besides_words(earlier, entry))


def _besides_words(before: Entry, after: Entry) -> str:
    changes = {
        f"moved from {before.topic}": before.topic != after.topic,
        "pinned" if after.pinned else "unpinned": before.pinned != after.pinned,
        "confirmed": after.confirmed > before.confirmed,
        "a further source": len(after.sources) > len(before.sources),
    }
    return ", ".join(change for change, holds in changes.items() if holds)


def _summary_line(delta: SessionDelta) -> Line | None:
    before, after = (record.summary if record else None for record in (delta.before, delta.after))
    record = delta.after or delta.before
    if before == after or record is None:
        return None
    verb: Verb = "edited" if before and after else "written" if after else "deleted"
    old, new = (one_line(f"{it.title}: {it.text}") if it else "" for it in (before, after))
    topic, source = f"sessions/{one_line(record.session.id)}", one_line(record.session.citation)
    return Line(topic, verb, source, new or old, old if new else "")


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)


def _as_text(words: str) -> str:
    def inert(found: re.Match[str]) -> str:
        return found["code"] or (f"`{found[0]}`" if found["link"] else f"\\{found[0]}")

    return _IN_WORDS.sub(inert, words)
