"""What an agent proposes during a session. It waits in the inbox as a draft, never in the store."""

import os
from collections.abc import Sequence

from msgspec.structs import replace

from memcurator import clock
from memcurator.activity import Activity
from memcurator.errors import MemcuratorError
from memcurator.extraction.known_topics import KnownTopics
from memcurator.files import locked
from memcurator.inbox.inbox import Inbox
from memcurator.language.topics import coin_topic
from memcurator.matching import Matcher
from memcurator.model.draft import SHORTLIST, Candidate, Draft, Evidence
from memcurator.model.lessons import MAX_SUMMARY, MAX_TEXT, AgentLesson, Outcome
from memcurator.model.memory import Memory, Summary
from memcurator.model.topics import rescoped, topic_path
from memcurator.model.transcript import Session
from memcurator.redact import redact
from memcurator.review.lookup import MemoryLookup
from memcurator.text import clean, fingerprint, one_line, shorten, wording

FORMAT = "agent"
UNTITLED = "Proposed by an agent"
MAX_WAITING = 2 * SHORTLIST  # entries in one project, from all agents together
MAX_WAITING_SUMMARIES = 10
MAX_QUOTE = 400
MAX_FILES = 8
MAX_TITLE = 120


class Proposals:
    """What one MCP server was sent. It gathers in a draft until the user has dealt with that.

    A server outlives /clear and is not told of it, so a session's start opens a new draft too.
    """

    def __init__(self, inbox: Inbox) -> None:
        self._inbox, self._store, self._drafts = inbox, inbox.store, inbox.kept
        self._key = self._conversation = ""

    def propose_entries(self, proposals: Sequence[AgentLesson]) -> list[Outcome]:
        if len(proposals) > SHORTLIST:
            raise MemcuratorError(f"propose at most {SHORTLIST} entries: choose the best")
        with locked(self._store.folder / "proposals"):
            memory = self._store.read()
            draft, lookup = self._open_draft(memory), MemoryLookup(memory)
            waiting = [
                each for other in self._unreviewed() for each in lookup.settled.remaining(other)
            ]
            outcomes = []
            for proposal in proposals:
                text = redact(one_line(proposal.text))
                try:
                    candidate = _candidate(text, proposal, draft.session, memory)
                    _refuse_unwanted(candidate, lookup, waiting)
                    remark = _remark(candidate, lookup.matcher)
                    if len(draft.candidates) >= SHORTLIST or len(waiting) >= MAX_WAITING:
                        raise MemcuratorError("enough proposals already await the user's review")
                except MemcuratorError as error:
                    outcomes.append(Outcome(shorten(text, MAX_TEXT), False, str(error)))
                    continue
                waiting.append(candidate)
                draft = replace(draft, candidates=(*draft.candidates, candidate))
                outcomes.append(Outcome(text, True, remark))
            if any(outcome.waiting for outcome in outcomes):
                self._save(draft)
        return outcomes

    def propose_summary(self, title: str, text: str) -> Summary:
        """It replaces the one that this session proposed before."""
        summary = Summary(redact(one_line(title)), redact(clean(text)).strip(), author="agent")
        _refuse_length(summary.title, MAX_TITLE, "title")
        _refuse_length(summary.text, MAX_SUMMARY, "summary")
        with locked(self._store.folder / "proposals"):
            memory = self._store.read()
            if any(memory.without_forgotten(part) != part for part in (title, summary.text)):
                raise MemcuratorError("the summary repeats something that the user has erased")
            draft = self._open_draft(memory)
            waiting = sum(other.summary is not None for other in self._unreviewed())
            if draft.summary is None and waiting >= MAX_WAITING_SUMMARIES:
                raise MemcuratorError("enough summaries already await the user's review")
            session = replace(draft.session, title=summary.title)
            self._save(replace(draft, session=session, summary=summary))
        return summary

    def _open_draft(self, memory: Memory) -> Draft:
        checkout = self._inbox.checkout
        conversation = Activity(self._store.home).latest_conversation(checkout.place)
        if conversation != self._conversation:
            self._key, self._conversation = "", conversation
        draft = self._drafts.load(self._key) if self._key else None
        if draft and self._key not in memory.sessions:
            return draft
        session = Session(
            FORMAT,
            os.urandom(6).hex(),
            title=UNTITLED,
            started=clock.stamp(),
            cwd=str(checkout.root),
            remote=redact(checkout.remote),
        )
        return Draft(session)

    def _unreviewed(self) -> list[Draft]:
        """This project's proposals whose review is not over."""
        self._inbox.index.catch_up()
        rows = (row for row in self._inbox.own_rows() if row.unreviewed)
        return self._inbox.drafts([row for row in rows if row.session.format == FORMAT])

    def _save(self, draft: Draft) -> None:
        self._drafts.save(replace(draft, session=replace(draft.session, updated=clock.stamp())))
        self._key = draft.session.key
        self._inbox.catch_up()


def _candidate(text: str, proposal: AgentLesson, session: Session, memory: Memory) -> Candidate:
    _refuse_length(text, MAX_TEXT, "text")
    # There is no transcript to check a quote against, so it stands as the agent's word.
    evidence = Evidence(
        turn=0,
        quote=shorten(redact(one_line(proposal.quote)) or text, MAX_QUOTE),
        role="agent",
        anchor=fingerprint(session.key, text),
        session=session.key,
    )
    files = tuple(shorten(redact(one_line(file)), MAX_QUOTE) for file in proposal.files[:MAX_FILES])
    category, named = proposal.category, redact(one_line(proposal.topic))
    candidate = Candidate(
        text,
        category,
        topic_path(named, category) if named else coin_topic(text, category, files),
        evidence=(evidence,),
        why="proposed by the agent; its quote is unchecked",
        origin="agent",
        files=files,
        inferred=not proposal.quote.strip(),
    )
    topic = candidate.topic if named else KnownTopics(memory.topics).reuse(candidate)
    # Only the user makes an entry global.
    return replace(candidate, topic=rescoped(topic, category, everywhere=False))


def _refuse_length(text: str, limit: int, name: str) -> None:
    if not 0 < len(text) <= limit:
        raise MemcuratorError(f"the {name} must have from 1 to {limit} characters")


def _refuse_unwanted(candidate: Candidate, lookup: MemoryLookup, waiting: list[Candidate]) -> None:
    if lookup.memory.is_forgotten(candidate.text):
        raise MemcuratorError("the user has erased this")
    if lookup.rejection(candidate.text):
        raise MemcuratorError("the user has rejected this before")
    if wording(candidate.text) in {wording(other.text) for other in waiting}:
        raise MemcuratorError("it already awaits review")


def _remark(candidate: Candidate, stored: Matcher) -> str:
    """How it stands to the nearest entry. Only an exact repeat is refused."""
    (verdict,) = stored.match([candidate.text])
    if verdict.relation == "new":
        return ""
    nearest = verdict.matches[0]
    if wording(nearest.text) == wording(candidate.text):
        raise MemcuratorError(f"it is already stored, as entry {nearest.id}")
    return f"{verdict.relation}: entry {nearest.id} says: {redact(nearest.text)}"
