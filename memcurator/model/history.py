"""What a write did, kept so that it can be shown and undone."""

from typing import Literal

from msgspec import Struct

from memcurator.model.memory import Entry, Rejection, SessionRecord

Verb = Literal["written", "edited", "consolidated", "deleted"]
Route = Literal["app", "cli", "api", "import", "automatic"]


class _Delta(Struct, frozen=True, omit_defaults=True, tag_field="table"):
    """One record before and after. None means that it did not exist."""

    key: str


class EntryDelta(_Delta, frozen=True, tag="entries"):
    verb: Verb
    before: Entry | None = None
    after: Entry | None = None


class SessionDelta(_Delta, frozen=True, tag="sessions"):
    before: SessionRecord | None = None
    after: SessionRecord | None = None


class RejectionDelta(_Delta, frozen=True, tag="rejections"):
    before: Rejection | None = None
    after: Rejection | None = None


class AliasDelta(_Delta, frozen=True, tag="aliases"):
    before: str | None = None
    after: str | None = None


class Hunk(Struct, frozen=True, omit_defaults=True):
    """Lines of a file that others took the place of. Both are redacted."""

    line: int  # where `after` starts in the changed file
    before: str
    after: str
    above: tuple[str, ...]  # hashes of the neighbouring lines, to find the place again
    below: tuple[str, ...]
    exact: bool = True  # False if `before` held something that we may not keep


class FileDelta(_Delta, frozen=True, tag="files"):
    """A change to one of the user's rule files. The key is its path."""

    name: str
    hunks: tuple[Hunk, ...]
    newline: str = "\n"
    created: int = 0  # how many parts of the path are new: the file, then its folders
    code_page: str = ""  # if it is not Unicode: what an edit leaves may be too little to tell by


Delta = EntryDelta | SessionDelta | RejectionDelta | AliasDelta | FileDelta


class ChangeSet(Struct, frozen=True, omit_defaults=True):
    id: str
    at: str
    route: Route
    project: str
    deltas: tuple[Delta, ...]
    undoes: str = ""
    serial: int = 0  # orders change sets across stores, whatever the clock does
    partial: bool = False  # its other half is in another store
