"""What a write did or would do, in words. Previews, History and the changelog all say it so."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from msgspec.structs import replace

from memcurator.model.history import (
    AliasDelta,
    Delta,
    EntryDelta,
    FileDelta,
    RejectionDelta,
    SessionDelta,
    Verb,
)
from memcurator.model.memory import Entry
from memcurator.text import count, one_line
from memcurator.triggers.wording import sentence

Kind = Literal["entry", "summary", "file", "rejection", "session", "alias"]
Outcome = Literal["Added", "Restored", "Changed", "Merged", "Removed", "Rejected", "Noted"]

_FILES_NAMED = 3


class Effect(NamedTuple):
    delta: Delta
    kind: Kind
    outcome: Outcome  # in a reviewer's words
    verb: Verb  # in the changelog's
    topic: str  # of a file, its name
    source: str = ""
    text: str = ""  # what it says now; for one that went, what it said
    before: str = ""  # its earlier words, if it was reworded
    notes: tuple[str, ...] = ()  # what else changed
    triggers: tuple[str, ...] = ()  # a sentence for each that came or went

    def __str__(self) -> str:
        return f"{self.topic} — {self.verb} — {self.source}"


def effects(deltas: Iterable[Delta]) -> list[Effect]:
    return [effect for delta in deltas for effect in _effects(delta)]


def tally(deltas: Iterable[Delta]) -> str:
    """Such as: 2 written, 1 deleted, CLAUDE.md edited."""
    found = effects(deltas)
    verbs = Counter(each.verb for each in found if each.kind in ("entry", "summary"))
    files = [f"{each.topic} {each.verb}" for each in found if each.kind == "file"]
    if len(files) > _FILES_NAMED + 1:
        files[_FILES_NAMED:] = [f"{len(files) - _FILES_NAMED} more files"]
    said = [*(f"{number:,} {verb}" for verb, number in verbs.items()), *files]
    others = Counter(each.kind for each in found).items()
    return ", ".join(said or (count(n, kind) for kind, n in others)) or "nothing changed"


def net(deltas: Iterable[Delta]) -> list[Delta]:
    """Each entry and session from its first state to its last."""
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
    """What an agent would notice of it."""
    if entry is None or entry.pruned:
        return ()
    return entry.text, entry.topic, entry.category, entry.pinned, entry.files, entry.when


def _net_verb(delta: EntryDelta) -> Verb:
    if not _seen(delta.before):
        return "written"
    if not _seen(delta.after):
        return "consolidated" if delta.after and delta.after.merged_into else "deleted"
    return "consolidated" if delta.verb == "consolidated" else "edited"


def _effects(delta: Delta) -> Iterator[Effect]:
    match delta:
        case EntryDelta() if _seen(delta.before) or _seen(delta.after):
            yield _of_entry(delta)
        case SessionDelta():
            yield from _of_session(delta)
        case FileDelta():
            lines = ", ".join(str(hunk.line) for hunk in delta.hunks)
            if delta.created:
                yield Effect(delta, "file", "Added", "written", delta.name, "a new file")
            else:
                yield Effect(delta, "file", "Changed", "edited", delta.name, f"at line {lines}")
        case RejectionDelta(after=new) if new:
            yield Effect(delta, "rejection", "Rejected", "written", new.topic, text=new.text)
        case RejectionDelta(before=old) if old:
            text = f"No longer rejected: {old.text}"
            yield Effect(delta, "rejection", "Noted", "deleted", old.topic, text=text)
        case AliasDelta(after=str(topic)):
            text = f"{delta.key} now leads to {topic}"
            yield Effect(delta, "alias", "Noted", "written", delta.key, text=text)


def _of_entry(delta: EntryDelta) -> Effect:
    states = [entry for entry in (delta.after, delta.before) if entry]
    entry, earlier = states[0], states[-1]
    known = set(earlier.sources)
    brought = next((source for source in entry.sources if source not in known), entry.sources[0])
    # Of an entry that another project moved, only the arrival or the departure shows here.
    verb = delta.verb if len(states) == 2 else "written" if delta.after else "deleted"
    effect = Effect(delta, "entry", "Changed", verb, entry.topic, brought.ref, entry.text)
    if not _seen(delta.after):
        outcome: Outcome = "Merged" if entry.merged_into else "Removed"
        return effect._replace(outcome=outcome, text=earlier.text)
    if not _seen(delta.before):
        outcome = "Restored" if delta.before else "Added"
        effect = effect._replace(outcome=outcome)
        earlier = replace(entry, pinned=False, files=(), when=())
    gone = (f"no longer {sentence(each)}" for each in earlier.when if each not in entry.when)
    return effect._replace(
        before=earlier.text if earlier.text != entry.text else "",
        notes=_besides_words(earlier, entry),
        triggers=(*gone, *(sentence(each) for each in entry.when if each not in earlier.when)),
    )


def _besides_words(before: Entry, after: Entry) -> tuple[str, ...]:
    gained = len(after.sources) - len(before.sources)
    changes = {
        f"moved from {before.topic}": before.topic != after.topic,
        f"now filed as {after.category}": before.category != after.category,
        f"about {', '.join(after.files) or 'no file'}": before.files != after.files,
        "pinned" if after.pinned else "unpinned": before.pinned != after.pinned,
        "confirmed": after.confirmed > before.confirmed,
        f"{count(abs(gained), 'source')} {'more' if gained > 0 else 'fewer'}": gained != 0,
    }
    return tuple(change for change, holds in changes.items() if holds)


def _of_session(delta: SessionDelta) -> Iterator[Effect]:
    if not (record := delta.after or delta.before):
        return
    sides = delta.before, delta.after
    names = f"sessions/{one_line(record.session.id)}", one_line(record.session.citation)
    before, after = (each.summary if each else None for each in sides)
    old, new = (one_line(f"{it.title}: {it.text}") if it else "" for it in (before, after))
    if before and after and before != after:
        yield Effect(delta, "summary", "Changed", "edited", *names, new, old)
    elif after and not before:
        notes = ("approved automatically",) if after.automatic else ()
        yield Effect(delta, "summary", "Added", "written", *names, new, notes=notes)
    elif before and not after:
        yield Effect(delta, "summary", "Removed", "deleted", *names, old)
    was, now = (each.state if each else "" for each in sides)
    if was != now:
        text = f"Marked as {now or 'not finished'}: {record.session.title}"
        yield Effect(delta, "session", "Noted", "edited", *names, text)
