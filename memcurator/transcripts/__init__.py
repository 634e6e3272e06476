"""Agents' session files, read into one shape. They are only ever opened for reading."""

from memcurator.transcripts.errors import NotATranscript, SeveralSessions
from memcurator.transcripts.file_names import on_disk
from memcurator.transcripts.formats import FORMATS
from memcurator.transcripts.reading import read, read_all, read_bytes

__all__ = [
    "FORMATS",
    "NotATranscript",
    "SeveralSessions",
    "on_disk",
    "read",
    "read_all",
    "read_bytes",
]
