"""Entries that did not work: after one was saved, the user had to say the same thing again."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from heapq import nlargest
from typing import NamedTuple

from memcurator import clock
from memcurator.agents.deliveries import ROUTES, Delivered
from memcurator.matching import Matcher
from memcurator.model.changes import Pin
from memcurator.model.draft import Candidate, Draft, Verdict
from memcurator.model.health import Finding
from memcurator.model.history import ChangeSet, EntryDelta
from memcurator.model.memory import Entry, Memory
from memcurator.model.transcript import Session

# The categories in which a person tells the agent what to do.
_INSTRUCTIONS = ("correction", "preference", "convention")
# A correction comes wrapped in "no, I told you", so it is seldom an exact duplicate of its rule.
_CLOSE_ENOUGH = 0.7
_LATEST_CORRECTIONS = 500


class Mention(NamedTuple):
    """A session in which the user said what an entry says."""

    session: str
    began: str  # a stamp; a day where only that is known
    anchors: frozenset[str]  # a fork shares these with its parent


class Delivery(NamedTuple):
    ids: set[str]  # the entries that fit the context
    last: str  # when an agent last received the context; empty if none has
    counted: Mapping[str, Delivered] = {}  # by entry id


def mentions(
    entries: Sequence[Entry], memory: Memory, drafts: Sequence[Draft]
) -> dict[str, list[Mention]]:
    """For each entry, the sessions besides its own that repeat it, each counted once."""
    sessions = {key: record.session for key, record in memory.sessions.items()}
    sessions |= {draft.session.key: draft.session for draft in drafts}
    not_human = {
        evidence.anchor
        for draft in drafts
        for candidate in draft.candidates
        for evidence in candidate.evidence
        if evidence.anchor and evidence.role != "human"
    }
    drafted = _in_drafts(entries, drafts)
    found = {}
    for entry in entries:
        if entry.id in drafted or len(entry.sources) > 1:
            every = [*drafted.get(entry.id, ()), *_in_sources(entry, sessions, not_human)]
            if distinct := _distinct(entry, every):
                found[entry.id] = distinct
    return found


def find(
    memory: Memory,
    mentioned: Mapping[str, Sequence[Mention]],
    history: Iterable[ChangeSet],
    delivery: Delivery,
) -> Iterator[Finding]:
    tended = _last_tended(history)
    for entry_id, sessions in mentioned.items():
        entry = memory.entries[entry_id]
        since = max(entry.added, entry.confirmed, tended.get(entry_id, ""))
        if later := [mention for mention in sessions if _is_after(mention.began, since)]:
            yield _finding(entry, later, delivery)


def _in_drafts(entries: Sequence[Entry], drafts: Sequence[Draft]) -> dict[str, list[Mention]]:
    said = [(d, c) for d in drafts for c in d.candidates if _is_correction(c, d.session)]
    said = nlargest(_LATEST_CORRECTIONS, said, key=lambda pair: _began(pair[0].session))
    verdicts = Matcher(entries).match([candidate.text for _, candidate in said]) if said else []
    found = defaultdict(list)
    for (draft, candidate), verdict in zip(said, verdicts, strict=True):
        if repeated := _repeated_by(candidate, verdict):
            anchors = (evidence.anchor for each in draft.candidates for evidence in each.evidence)
            session = draft.session
            mention = Mention(session.key, _began(session), frozenset(filter(None, anchors)))
            found[repeated].append(mention)
    return found


def _repeated_by(candidate: Candidate, verdict: Verdict) -> str:
    """An entry's id, if any. A user who says the opposite has changed their mind."""
    if not verdict.matches or verdict.relation == "conflict" or candidate.contradicts:
        return ""
    nearest = verdict.matches[0]
    is_close = verdict.relation == "duplicate" or nearest.score >= _CLOSE_ENOUGH
    return nearest.id if is_close else candidate.repeats


def _is_correction(candidate: Candidate, session: Session) -> bool:
    return (
        session.kind == "interactive"
        and candidate.origin not in ("agent", "import")
        and candidate.category in _INSTRUCTIONS
        and any(evidence.role == "human" for evidence in candidate.evidence)
    )


def _in_sources(
    entry: Entry, sessions: Mapping[str, Session], not_human: set[str]
) -> Iterator[Mention]:
    """A source does not say who spoke, so only an instruction's sources count."""
    for source in entry.sources[1:] if entry.category in _INSTRUCTIONS else ():
        session = sessions.get(source.session)
        by_agent = source.anchor in not_human or source.session.startswith("agent:")
        if source.session and not by_agent:
            began = _began(session) if session else source.added
            yield Mention(source.session, began, frozenset([source.anchor]) - {""})


def _began(session: Session) -> str:
    return session.started or session.updated


def _distinct(entry: Entry, every: Iterable[Mention]) -> list[Mention]:
    origin = entry.sources[0]
    sessions, anchors = {origin.session}, {origin.anchor}
    distinct = []
    for mention in sorted(every, key=lambda each: (each.session != origin.session, each.began)):
        if mention.session not in sessions and anchors.isdisjoint(mention.anchors):
            distinct.append(mention)
        sessions.add(mention.session)
        anchors |= mention.anchors
    return distinct


def _last_tended(history: Iterable[ChangeSet]) -> dict[str, str]:
    """When each entry was saved, reworded or pinned. Each of those starts the count afresh."""
    tended = {}
    for change_set in history:
        for delta in change_set.deltas:
            if not isinstance(delta, EntryDelta) or delta.after is None:
                continue
            before, after = delta.before, delta.after
            if before is None:
                counts = after.added == _day(change_set.at)  # an import is older than its arrival
            else:
                reworded = before.text != after.text and delta.verb != "consolidated"
                counts = reworded or after.pinned > before.pinned
            if counts:
                tended[delta.key] = change_set.at
    return tended


def _is_after(moment: str, other: str) -> bool:
    if "T" in moment and "T" in other:
        return moment > other
    return bool(moment and other) and _day(moment) > _day(other)


def _day(moment: str) -> str:
    return clock.local(moment).date().isoformat() if "T" in moment else moment


def _finding(entry: Entry, later: Sequence[Mention], delivery: Delivery) -> Finding:
    state, remedy = _why(entry, max(mention.began for mention in later), delivery)
    reason = f"saved on {clock.spoken(entry.added)}, corrected again {_times(len(later))}; {state}"
    reword = "reword it as a short, direct instruction"
    if entry.pinned:
        return Finding("ineffective", (entry.id,), reason, f"it is pinned already, so {reword}")
    fix = Pin(entry.id, rev=entry.rev)
    return Finding("ineffective", (entry.id,), reason, f"{remedy}, or {reword}", (fix,))


def _why(entry: Entry, corrected: str, delivery: Delivery) -> tuple[str, str]:
    """Whether the entry was ignored or never arrived, and what would help."""
    if counted := delivery.counted.get(entry.id):
        # A session's own deliveries come after it began, so that day counts as in time.
        if corrected and _day(counted.first) > _day(corrected):
            state = f"it was first delivered only after that, on {clock.spoken(counted.first)}"
            return state, "pin it to send it first"
        routes = ", ".join(f"{_times(n)} {ROUTES[route]}" for route, n in counted.routes.items())
        state = f"it was delivered ({routes}; last on {clock.spoken(counted.last)}) and ignored"
        return state, "pin it to send it first"
    if entry.id not in delivery.ids:
        return "it is not delivered, as it does not fit the context", "pin it to send it"
    if not delivery.last:
        state = "it is not delivered, as no agent has received this project's context"
        return state, "run `memcurator setup` for your agent, then pin it"
    if delivery.counted:
        return "it has never been delivered, though it fits the context now", "pin it to send it"
    # Sessions from before deliveries were counted left only this trace.
    state = f"it is delivered, and an agent last got context on {clock.spoken(delivery.last)}"
    return state, "pin it to send it first"


def _times(number: int) -> str:
    return {1: "once", 2: "twice"}.get(number, f"{number} times")
