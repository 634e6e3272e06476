"""Draft the sessions that have just ended. The session-end hook starts this, if the user opted in.

One process works at a time; it empties the queue and exits.
"""

import asyncio
import time
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock, Timeout
from msgspec.structs import replace

from memcurator import clock
from memcurator.activity import BACKGROUND_FAILURE, Activity, Note, notes_in, read_note
from memcurator.config import Provider
from memcurator.errors import MemcuratorError
from memcurator.home import Home
from memcurator.inbox.drafting import Drafting
from memcurator.inbox.inbox import Inbox
from memcurator.llm.consent import Consent
from memcurator.llm.job import Job, cause_of
from memcurator.model.changes import Summarize
from memcurator.model.draft import Draft
from memcurator.model.memory import Memory, SessionRecord
from memcurator.model.transcript import Transcript
from memcurator.store import Store
from memcurator.store.plan import Plan, plan
from memcurator.text import count
from memcurator.transcripts import SeveralSessions, read

SETTLE_SECONDS = 1.0  # an agent may write its last lines after it has run the hook
REQUESTS = "background-requests"

OpenInbox = Callable[[Path], Inbox]  # of the project that holds a folder


def work_through_queue(home: Home, open_inbox: OpenInbox) -> None:
    activity = Activity(home)
    # Looking again after unlocking catches a session whose own process found the lock taken.
    while notes_in(activity.queue):
        try:
            with FileLock(activity.queue / "lock", mode=0o600).acquire(blocking=False):
                for path in notes_in(activity.queue):
                    note = read_note(path)
                    path.unlink()  # first, so that a session that ends this process is tried once
                    _attempt(home, note, open_inbox)
        except Timeout:
            return


def _attempt(home: Home, note: Note, open_inbox: OpenInbox) -> None:
    try:
        _draft(home, note, open_inbox)
    except Exception as error:
        Activity(home).save(BACKGROUND_FAILURE, message=cause_of(error, home, "background"))


def _draft(home: Home, note: Note, open_inbox: OpenInbox) -> None:
    transcript = _read(note)
    session = transcript.session
    if session.kind != "interactive" or not transcript.messages:
        return
    # An agent that has changed folder reports the last one, which may be another project.
    folder = session.cwd if session.cwd and Path(session.cwd).is_dir() else note["cwd"]
    inbox = open_inbox(Path(folder))
    store, settings = inbox.store, inbox.settings
    if not settings.background_drafts:
        return  # turned off since the session was queued
    transcript = replace(transcript, session=replace(session, cwd=folder))
    inbox.index.keep(transcript)
    try:
        draft = inbox.kept.load(session.key)
        if draft is None or _is_dealt_with(store.read(), draft):
            return
        provider = Consent(home, store.project_id, settings).in_background
        if provider != "none" and draft.summary and not draft.drafted:
            draft = _with_model(inbox, provider, transcript) or draft
        if settings.auto_approve_summaries:
            _approve_summary(store, draft)
        Activity(home).clear(BACKGROUND_FAILURE)
    finally:
        inbox.catch_up()


def _read(note: Note) -> Transcript:
    path = Path(note["path"])
    if path.is_file() and time.time() - path.stat().st_mtime < SETTLE_SECONDS:
        time.sleep(SETTLE_SECONDS)
    try:
        return read(path)
    except SeveralSessions:
        return read(path, note["session_id"])


def _is_dealt_with(memory: Memory, draft: Draft) -> bool:
    record = memory.sessions.get(draft.session.key)
    if record is None or not record.state:
        return False
    return record.state == "dismissed" or draft.turns <= record.turns


def _with_model(inbox: Inbox, provider: Provider, transcript: Transcript) -> Draft | None:
    job = Job(Drafting(inbox, [transcript]), provider, inbox.store, inbox.settings)
    _spend(Activity(inbox.home), job.requests, inbox.settings.background_daily_requests)
    asyncio.run(job.run())
    if job.failures:
        raise MemcuratorError(job.failures[0])
    return next(iter(job.results), None)


def _spend(activity: Activity, requests: int, cap: int) -> None:
    """Count requests before they are sent, so that failed ones count too."""
    tally = activity.load(REQUESTS)
    spent = int(tally["spent"]) if tally.get("day") == clock.today() else 0
    if spent + requests > cap:
        raise MemcuratorError(
            f"a session was not drafted: it needs {count(requests, 'request')}, and "
            f"{spent} of today's {cap} are spent. Raise background_daily_requests to allow more"
        )
    activity.save(REQUESTS, day=clock.today(), spent=str(spent + requests))


def _approve_summary(store: Store, draft: Draft) -> None:
    if draft.summary is None:
        return
    change = Summarize(draft.session, replace(draft.summary, automatic=True))

    def unless_judged(memory: Memory) -> Plan:
        """Run under the store's lock, in case the user is approving this very session."""
        record = memory.sessions.get(draft.session.key)
        return plan(memory, [] if record and _judged_by_person(record) else [change], "automatic")

    store.write(unless_judged, "automatic")


def _judged_by_person(record: SessionRecord) -> bool:
    """They approved a summary of their own, or finished the review without one."""
    return not record.summary.automatic if record.summary else bool(record.state)
