"""From what the user typed for a transcript (a path, an id or its prefix, `last`) to the thing."""

import os
from pathlib import Path

from memcurator import transcripts
from memcurator.errors import MemcuratorError
from memcurator.inbox.inbox import Inbox
from memcurator.model.progress import Progress
from memcurator.model.transcript import Session, Transcript


class NoTranscript(MemcuratorError):
    """The session is known, but only its draft is left, or there never was more."""

    def __init__(self, session: Session, message: str) -> None:
        super().__init__(message)
        self.session = session


def is_path(name: str) -> bool:
    return os.path.exists(name) or any(mark in name for mark in "/\\.")


def load_transcript(
    inbox: Inbox, name: str, session_id: str = "", progress: Progress | None = None
) -> Transcript:
    if is_path(name):
        return transcripts.read(_typed_path(name), session_id, progress)
    return transcript_of(find_session(inbox, session_id or name or "last", progress), progress)


def _typed_path(name: str) -> Path:
    path = os.path.expanduser(name)
    if path.startswith("~") and not os.path.exists(path):
        raise MemcuratorError(f"{name} does not exist; did you mean ~/{name[1:]}?")
    return Path(path)


def transcript_of(session: Session, progress: Progress | None = None) -> Transcript:
    path = Path(os.path.expanduser(session.path))
    if not session.path:
        raise NoTranscript(session, f"there is no transcript file behind {session.citation}")
    if not os.path.exists(transcripts.on_disk(path)):
        raise NoTranscript(session, f"the transcript {path} has been deleted; its quotes are kept")
    return transcripts.read(path, session.id, progress)


def find_session(inbox: Inbox, name: str, progress: Progress | None = None) -> Session:
    inbox.refresh(progress or (lambda done, total: None))
    if name == "last":
        rows = [row for row in inbox.rows() if row.session.kind != "subagent" and row.size]
        if not rows:
            raise MemcuratorError("this project has no session yet; give a transcript's path")
        return next((row for row in rows if row.session.kind == "interactive"), rows[0]).session

    sessions = [row.session for row in inbox.all_rows(others=False)]
    found = [session for session in sessions if name in (session.id, session.key)]
    found = found or [session for session in sessions if session.id.startswith(name)]
    found = [session for session in found if session.kind != "subagent"] or found
    if not found:
        raise MemcuratorError(f"no file, session or command is named {name}")
    if len(found) > 1:
        keys = ", ".join(session.key for session in found[:5])
        raise MemcuratorError(f"{len(found)} sessions match {name}, such as {keys}")
    return found[0]
