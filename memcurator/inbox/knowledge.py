"""Gather what a session's own project knows: its rules, waiting lessons and past sessions."""

from pathlib import Path

from memcurator.extraction.assisted.known import Known
from memcurator.git import Checkout
from memcurator.inbox.inbox import Inbox
from memcurator.inbox.record.record import Record
from memcurator.inbox.record.rules import SharedRules
from memcurator.model.draft import Candidate, Draft
from memcurator.model.progress import Progress
from memcurator.model.transcript import Session
from memcurator.project import Registry
from memcurator.review.settled import Settled
from memcurator.store import Store
from memcurator.triggers.backtest import Backtest

_WAITING_SESSIONS = 100  # the latest, whose lessons are the likeliest to recur


def own_inbox(inbox: Inbox, session: Session) -> Inbox:
    """That of the project where a session was recorded; this one if no project is known for it."""
    home, place = inbox.home, inbox.place_of(session)
    if not place or place == inbox.checkout.place:
        return inbox
    checkout = Checkout(Path(place))
    project = Registry(home).open(checkout)
    if project.id == inbox.project.id:
        return inbox
    return Inbox(Store(home, project.id), project, checkout, inbox.settings)


def known_to(inbox: Inbox) -> Known:
    memory = inbox.store.read()
    waiting = _waiting(inbox, Settled(memory))
    rules = SharedRules(inbox.store, inbox.checkout.root)
    return Known(rules.all, waiting, rules.personal.clearing(memory), rules.as_known)


def record_of(inbox: Inbox) -> Record:
    return Record(SharedRules(inbox.store, inbox.checkout.root))


def backtest_of(inbox: Inbox, progress: Progress = lambda done, total: None) -> Backtest:
    rows = (row for row in inbox.own_rows() if row.size and row.session.kind != "subagent")
    turns = {row.session: row.turns for row in rows}
    return Backtest(inbox.store, inbox.checkout.root, turns, progress)


def waiting_drafts(inbox: Inbox) -> list[Draft]:
    """This project's that hold a lesson to review, the newest first."""
    inbox.index.catch_up()
    rows = [row for row in inbox.own_rows() if row.unreviewed and row.lessons]
    return inbox.drafts(rows[:_WAITING_SESSIONS])


def _waiting(inbox: Inbox, settled: Settled) -> list[Candidate]:
    """A model's lessons that await review, a recurring one once."""
    lessons: list[Candidate] = []
    repeated: set[str] = set()
    for draft in waiting_drafts(inbox):
        for lesson in settled.remaining(draft):
            if lesson.by == "model" and not lesson.weak and lesson.key not in repeated:
                lessons.append(lesson)
                repeated.update(lesson.same_as)
    return lessons
