"""The failures of reading that a caller can do something about."""

from memcurator.errors import MemcuratorError
from memcurator.model.transcript import Session

LISTED_SESSIONS = 50


class SeveralSessions(MemcuratorError):
    """A file holds many conversations, and none was chosen."""

    def __init__(self, name: str, sessions: list[Session]) -> None:
        ids = ", ".join(session.id for session in sessions[:LISTED_SESSIONS])
        unlisted = len(sessions) - LISTED_SESSIONS
        more = f" and {unlisted:,} more" if unlisted > 0 else ""
        super().__init__(
            f"{name} holds {len(sessions):,} sessions; choose one with --session-id: {ids}{more}"
        )
        self.sessions = sessions


class NotATranscript(MemcuratorError):
    """The file is empty, binary or in no known format. A search of a folder can pass it by."""


def unrecognised(name: str) -> NotATranscript:
    return NotATranscript(
        f"{name} is not in a recognised transcript format; give an agent's session file, "
        'a chat export, or text with "User:" and "Assistant:" labels'
    )
