"""The ways into a review of sessions: one session, or the best lessons of all that wait."""

import os
from collections.abc import Sequence
from itertools import filterfalse, islice

from msgspec.structs import replace

from memcurator.errors import MemcuratorError
from memcurator.extraction.draft import updated, without_forgotten
from memcurator.extraction.rules import from_line
from memcurator.inbox import lessons
from memcurator.inbox.inbox import Inbox
from memcurator.inbox.offers import is_stated, still_open
from memcurator.inbox.recurrence import rank
from memcurator.model.changes import Mark
from memcurator.model.draft import SHORTLIST, Candidate, Draft
from memcurator.model.progress import Progress
from memcurator.model.proposal import Proposal
from memcurator.model.transcript import Transcript
from memcurator.review.amending import storable
from memcurator.review.lookup import MemoryLookup
from memcurator.review.review import Pile, Review
from memcurator.review.staged import Staged

STATED, INFERRED = "Lessons that you stated", "Lessons that the model found"


def of_transcript(inbox: Inbox, transcript: Transcript) -> Pile:
    """Its draft is kept, so that the inbox lists it from now on."""
    fresh = inbox.draft_by_rules(transcript)

    def in_place_of(saved: Draft | None) -> Draft:
        # What is piped in may be known from its file.
        path = fresh.session.path or (saved.session.path if saved else "")
        return updated(saved, replace(fresh, session=replace(fresh.session, path=path)))

    inbox.kept.update(transcript.session.key, in_place_of)
    return of_session(inbox, transcript.session.key)._replace(transcript=transcript)


def of_session(inbox: Inbox, key: str) -> Pile:
    """From what was kept of it, whether or not its file still exists."""
    if (opened := inbox.kept.load(key)) is None:
        raise MemcuratorError("Nothing was kept of that session. Open its file by its path.")

    def offers(lookup: MemoryLookup) -> list[Proposal]:
        draft = without_forgotten(inbox.kept.load(key) or opened, lookup.memory)
        return lessons.of_session(draft, lookup)

    session, summary = opened.session, opened.summary_by_model
    title = summary.title if summary else session.title
    return Pile(title, offers, key, session, inbox.recorded_elsewhere(session))


def best_lessons(inbox: Inbox, progress: Progress, *, unassigned: bool = False) -> Pile:
    """Ten lessons, what the user stated first. The summaries of their sessions are a key away.

    With `unassigned`, they are those of the sessions that belong to no project, to be filed here.
    """
    drafts, elsewhere = _gather(inbox, progress, unassigned)
    sessions = {draft.session.key: draft.session for draft in drafts}
    at_first = MemoryLookup(inbox.store.read())
    ours = [it for draft in drafts for it in at_first.settled.remaining(draft) if it.is_lesson]
    ranked = [each for each in rank(ours, elsewhere, progress) if not each.weak]
    summarised = [draft for draft in drafts if draft.summary_by_model]

    def offers(lookup: MemoryLookup) -> list[Proposal]:
        unsettled = (each for each in ranked if not lookup.settled.covers(each.keys))
        best = still_open(islice(filterfalse(lookup.excludes, unsettled), SHORTLIST), lookup)
        due = islice(lessons.summaries(summarised, lookup.memory), SHORTLIST)
        return [
            *(
                replace(
                    lessons.lesson(each, sessions), group=STATED if is_stated(each) else INFERRED
                )
                for each in best
            ),
            *(replace(each, group="Summaries", worth=0 if best else each.worth) for each in due),
        ]

    note = f"From unassigned sessions, to be filed in {inbox.project.name}." if unassigned else ""
    return Pile("The best of what waits", offers, note=note)


def take_line(review: Review, transcript: Transcript, turn: int, text: str) -> str:
    """Make a candidate of it. Picking a line again does not take back what was done to it."""
    session = transcript.session
    candidate = from_line(transcript, turn, text)
    storable(candidate.text, review.lookup.memory)
    picked = review.rows.get(candidate.key) or lessons.lesson(candidate, {session.key: session})
    return review.amend("Added", picked)


def closing(inbox: Inbox, staged: Staged, opened: str, dismissed: Sequence[Proposal]) -> list[Mark]:
    """How far the next write takes each session's review. `opened` is the one on screen, if any."""
    rows = [each for each in (*staged.decided, *dismissed) if each.kind != "change"]
    keys = dict.fromkeys([opened, *(key for it in rows for key in (it.origin, *it.sessions))])
    drafts = list(filter(None, map(inbox.kept.load, filter(None, keys))))
    lookup, turned_down = MemoryLookup(staged.stored), staged.queue.turned_down
    return list(lessons.marks(drafts, lookup, staged.decided, dismissed, opened, turned_down))


def _gather(
    inbox: Inbox, progress: Progress, unassigned: bool
) -> tuple[list[Draft], list[tuple[str, Candidate]]]:
    """The unreviewed drafts to draw on, and the lessons of every other project."""
    inbox.index.catch_up()
    rows = inbox.all_rows(others=False)
    rows = [row for row in rows if row.unreviewed and row.session.kind == "interactive"]
    rows = [row for row in rows if row.lessons or row.model]
    drafts: list[Draft] = []
    elsewhere: list[tuple[str, Candidate]] = []
    for done, row in enumerate(rows):
        progress(done, len(rows))
        draft = inbox.kept.load(row.session.key)
        if draft and (not row.place if unassigned else row.mine):
            drafts.append(draft)
        elif draft and row.place and not row.mine:
            elsewhere += [(row.place, each) for each in draft.candidates if not each.weak]
    return drafts, elsewhere


def is_due(pile: Pile, draft: Draft | None) -> bool:
    """Whether opening a session should have it drafted: only by its own project, and only once."""
    if not (draft and draft.summary) or draft.drafted or draft.failure or pile.note:
        return False
    return bool(pile.transcript) or os.path.isfile(draft.session.path)
