"""A draft's lessons and summary as proposals, and what writing them says of their sessions."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from msgspec.structs import replace

from memcurator.inbox.offers import is_stated, named_by_model, still_open
from memcurator.model.changes import Add, Mark, Reject, Summarize
from memcurator.model.draft import Candidate, Draft, Evidence
from memcurator.model.memory import Memory, Source
from memcurator.model.proposal import Caution, Option, Proposal
from memcurator.model.topics import FOLDERS
from memcurator.model.transcript import Session
from memcurator.review.lookup import MemoryLookup
from memcurator.review.settled import summary_due
from memcurator.text import fingerprint

MAX_SOURCES = 20
PASSAGES = "Passages found without a model, to put in your own words"


def of_session(draft: Draft, lookup: MemoryLookup) -> list[Proposal]:
    """Lessons by category, led by that of the strongest; then passages, and the summary."""
    sessions = {draft.session.key: draft.session}
    found = [lesson(each, sessions) for each in still_open(draft.candidates, lookup)]
    found.sort(key=lambda each: each.kind == "passage")
    return [*found, *summaries([draft], lookup.memory)]


def lesson(candidate: Candidate, sessions: Mapping[str, Session]) -> Proposal:
    """`sessions` holds those that it quotes, by key."""
    text, category, topic = candidate.text, candidate.category, candidate.topic
    quoted = [each for each in candidate.evidence if each.session in sessions]
    best = {each.session: each for each in reversed(quoted)}
    sources = tuple(_source(each, sessions) for each in quoted if best[each.session] is each)
    add = Add(text, category, topic, sources=sources[:MAX_SOURCES], files=candidate.files)
    rejected = tuple(_source(each, sessions) for each in quoted[:MAX_SOURCES])
    repeats, contradicts = named_by_model(candidate)
    return Proposal(
        id=candidate.key,
        origin=quoted[0].session if quoted else next(iter(sessions)),
        text=text,
        options=(Option("Store it as a new entry", (replace(add, when=candidate.when),)),),
        group=FOLDERS[category].title() if candidate.is_lesson else PASSAGES,
        reason=candidate.why,
        evidence=candidate.evidence,
        cautions=tuple(_cautions(candidate)),
        rejecting=(Reject(text, category, topic, rejected),),
        worth=0 if candidate.weak else 0.7 if is_stated(candidate) else 0.5,
        kind="lesson" if candidate.is_lesson else "passage",
        repeats=repeats,
        contradicts=contradicts,
    )


def summaries(drafts: Sequence[Draft], memory: Memory) -> Iterator[Proposal]:
    """One that was assembled without a model mostly repeats the first question."""
    for draft in drafts:
        if summary := summary_due(draft, memory):
            session = draft.session
            yield Proposal(
                id=fingerprint(session.key, summary.title, summary.text),
                origin=session.key,
                text=summary.title,
                options=(Option("Store the summary", (Summarize(session, summary),)),),
                group="Summary",
                worth=0.3 if draft.summary_by_model else 0,
                kind="summary",
            )


def marks(
    drafts: Sequence[Draft],
    lookup: MemoryLookup,
    decided: Sequence[Proposal],
    dismissed: Sequence[Proposal],
    opened: str = "",
    turned_down: Collection[str] = (),
) -> Iterator[Mark]:
    """A session is reviewed once none of its lessons waits.

    Unless it is the one `opened`, a model must have drafted it, and its summary be decided too.
    """
    rejected = {key for it in decided if it.choice == "rejected" for key in it.keys[:MAX_SOURCES]}
    seen = {key for each in (*decided, *dismissed) for key in each.keys} - rejected
    for draft in drafts:
        rest = [each for each in lookup.settled.remaining(draft) if rejected.isdisjoint(each.keys)]
        waiting = (it for it in rest if it.is_lesson and not it.weak and seen.isdisjoint(it.keys))
        is_done = all(map(lookup.excludes, waiting))
        if draft.session.key != opened:
            due = (each.id for each in summaries([draft], lookup.memory) if each.worth)
            is_done &= draft.drafted and {*seen, *rejected, *turned_down}.issuperset(due)
        keys = tuple(key for each in rest for key in each.keys if is_done or key in seen)
        if is_done or keys:
            yield Mark(draft.session, "reviewed" if is_done else "", draft.turns, keys)


def _cautions(candidate: Candidate) -> Iterator[Caution]:
    if candidate.overruled_by:
        yield Caution("overruled", f"A later session says the opposite: {candidate.overruled_by}")
    if candidate.loosens:
        yield Caution("relaxes a check", "This would let an agent ask less, or skip a check.")
    if candidate.reword and candidate.is_lesson:
        yield Caution("needs rewording", "This does not stand alone yet.")
    if candidate.inferred:
        yield Caution("inferred", "The model inferred this; nobody put it into words.")


def _source(evidence: Evidence, sessions: Mapping[str, Session]) -> Source:
    session = sessions[evidence.session]
    return Source(
        ref=evidence.ref or session.citation,
        quote=evidence.quote,
        session=session.key,
        anchor=evidence.anchor,
        branch=session.branch,
        commit=session.commit,
    )
