"""Draft the sessions that have just ended. The session-end hook starts this, if the user opted in.

One process works at a time; it empties the queue and exits.
"""

import asyncio
import time
from pathlib import Path

from filelock import FileLock, Timeout
from msgspec.structs import replace

from memcurator import clock, log
from memcurator.curation.plan import plan
from memcurator.delivery.activity import BACKGROUND_FAILURE, Activity, Note, notes_in, read_note
from memcurator.errors import MemcuratorError
from memcurator.home import Home
from memcurator.model.changes import Summarize
from memcurator.model.draft import Draft
from memcurator.model.memory import SessionRecord
from memcurator.model.transcript import Transcript
from memcurator.redact import redact
from memcurator.text import count, one_line
from memcurator.transcripts import SeveralSessions, read
from memcurator.workspace.agents import note_waiting
from memcurator.workspace.context import refresh_context
from memcurator.workspace.core import Workspace
from memcurator.workspace.drafts import Drafts
from memcurator.workspace.inbox import Inbox

SETTLE_SECONDS = 1.0  # an agent may write its last lines after it has run the hook
MODEL_SECONDS = 600
REQUESTS = "background-requests"


def work_through_queue(home: Home) -> None:
    activity = Activity(home)
    # Looking again after unlocking catches a session whose own process found the lock taken.
    while notes_in(activity.queue):
        try:
            with FileLock(activity.queue / "lock", mode=0o600).acquire(blocking=False):
                for path in notes_in(activity.queue):
                    note = read_note(path)
                    path.unlink()  # first, so that a session that ends this process is tried once
                    _attempt(home, note)
        except Timeout:
            return


def _attempt(home: Home, note: Note) -> None:
    activity = Activity(home)
    try:
        _draft(home, note)
    except MemcuratorError as error:
        log.record(home, "background", str(error))
        activity.save(BACKGROUND_FAILURE, message=redact(one_line(str(error))))
    except Exception as error:
        where = log.record_crash(home, "background", error)
        activity.save(BACKGROUND_FAILURE, message=redact(f"drafting crashed; see {where}"))


def _draft(home: Home, note: Note) -> None:
    transcript = _read(note)
    session = transcript.session
    if session.kind != "interactive" or not transcript.messages:
        return
    # An agent that has changed folder reports the last one, which may be another project.
    folder = session.cwd if session.cwd and Path(session.cwd).is_dir() else note["cwd"]
    workspace = Workspace(Path(folder), home)
    if not workspace.settings.background_drafts:
        return  # turned off since the session was queued
    inbox, drafts = Inbox(workspace), Drafts(home)
    inbox.index.keep(replace(transcript, session=replace(session, cwd=folder)))
    try:
        draft = drafts.load(session.key)
        if draft is None or _is_dealt_with(workspace, draft):
            return
        if workspace.settings.llm not in ("ask", "none") and draft.summary and not draft.model:
            draft = _with_model(workspace, transcript, draft)
            drafts.save(draft)
        if workspace.settings.auto_approve_summaries:
            _approve_summary(workspace, draft)
        Activity(home).clear(BACKGROUND_FAILURE)
    finally:
        inbox.index.catch_up()
        inbox.index.save()
        note_waiting(workspace, inbox.waiting())


def _read(note: Note) -> Transcript:
    path = Path(note["path"])
    if path.is_file() and time.time() - path.stat().st_mtime < SETTLE_SECONDS:
        time.sleep(SETTLE_SECONDS)
    try:
        return read(path)
    except SeveralSessions:
        return read(path, note["session_id"])


def _is_dealt_with(workspace: Workspace, draft: Draft) -> bool:
    record = workspace.memory().sessions.get(draft.session.key)
    if record is None or not record.state:
        return False
    return record.state == "dismissed" or draft.turns <= record.turns


def _with_model(workspace: Workspace, transcript: Transcript, by_rules: Draft) -> Draft:
    from memcurator.workspace.assist import Assistant, available_provider, combine

    assistant = Assistant(workspace, transcript, available_provider(workspace.settings))
    _spend(workspace, assistant.requests)
    try:
        return combine(by_rules, asyncio.run(asyncio.wait_for(assistant.run(), MODEL_SECONDS)))
    except TimeoutError as error:
        raise MemcuratorError(f"{assistant.name} took more than {MODEL_SECONDS} s") from error


def _spend(workspace: Workspace, requests: int) -> None:
    """Count requests before they are sent, so that failed ones count too."""
    activity, cap = Activity(workspace.home), workspace.settings.background_daily_requests
    tally = activity.load(REQUESTS)
    spent = int(tally["spent"]) if tally.get("day") == clock.today() else 0
    if spent + requests > cap:
        raise MemcuratorError(
            f"a session was drafted by rules alone: it needs {count(requests, 'request')}, and "
            f"{spent} of today's {cap} are spent. Raise background_daily_requests to allow more"
        )
    activity.save(REQUESTS, day=clock.today(), spent=str(spent + requests))


def _approve_summary(workspace: Workspace, draft: Draft) -> None:
    if draft.summary is None:
        return
    change = Summarize(draft.session, replace(draft.summary, automatic=True))
    # Judged under the store's lock, in case the user is approving this very session.
    with workspace.store.transaction() as transaction:
        record = transaction.memory.sessions.get(draft.session.key)
        if record is None or not _judged_by_person(record):
            transaction.commit(plan(transaction.memory, [change], "automatic").deltas, "automatic")
    refresh_context(workspace)


def _judged_by_person(record: SessionRecord) -> bool:
    """They approved a summary of their own, or finished the review without one."""
    return not record.summary.automatic if record.summary else bool(record.state)


if __name__ == "__main__":
    work_through_queue(Home())
