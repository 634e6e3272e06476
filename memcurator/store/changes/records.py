"""The changes to what is kept beside entries: rejections, summaries and review marks."""

from msgspec.structs import replace

from memcurator import clock
from memcurator.errors import MemcuratorError
from memcurator.model.changes import Mark, Reject, Summarize, Unreject, Unsummarize
from memcurator.model.ids import completed
from memcurator.model.memory import Rejection, SessionRecord
from memcurator.model.transcript import Session
from memcurator.store.changes.intake import Intake, combined
from memcurator.store.changes.working_copy import WorkingCopy
from memcurator.text import caseless, fingerprint


def rejection_id(text: str) -> str:
    return fingerprint(caseless(text))


def reject(working: WorkingCopy, intake: Intake, change: Reject) -> None:
    if working.before.is_forgotten(change.text):
        return
    text = intake.text(change.text)
    key = rejection_id(text)
    topic = intake.topic(change.topic, change.category)
    rejection = working.rejections.now.get(key) or Rejection(
        key, text, change.category, topic, clock.stamp()
    )
    sources = combined(rejection.sources, intake.sources("", change.sources))
    working.rejections.put(key, replace(rejection, sources=sources))


def unreject(working: WorkingCopy, _: Intake, change: Unreject) -> None:
    working.rejections.put(completed(change.id, working.rejections.now, "rejection"), None)


def summarize(working: WorkingCopy, intake: Intake, change: Summarize) -> None:
    record = _record(working, intake.session(change.session))
    summary = intake.summary(change.summary)
    if summary != record.summary:
        keep(working, replace(record, summary=summary, approved=clock.stamp()))


def unsummarize(working: WorkingCopy, _: Intake, change: Unsummarize) -> None:
    summarised = [record for record in working.sessions.now.values() if record.summary]
    by_name = {name: r for r in summarised for name in (r.session.id, r.session.key)}
    record = by_name[completed(change.session_id, by_name, "summarised session")]
    keep(working, replace(record, summary=None, approved=""))


def mark(working: WorkingCopy, intake: Intake, change: Mark) -> None:
    if change.turns < 0:
        raise MemcuratorError("turns cannot be negative")
    record = _record(working, intake.session(change.session))
    seen = tuple(dict.fromkeys((*record.seen, *change.seen)))
    keep(working, replace(record, state=change.state, turns=change.turns, seen=seen))


def keep(working: WorkingCopy, record: SessionRecord) -> None:
    """Keep a session's record for as long as it records something."""
    says_something = record != SessionRecord(record.session)
    working.sessions.put(record.session.key, record if says_something else None)


def _record(working: WorkingCopy, session: Session) -> SessionRecord:
    known = working.sessions.now.get(session.key)
    return replace(known, session=session) if known else SessionRecord(session)
