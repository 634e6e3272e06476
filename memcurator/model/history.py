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


Delta = EntryDelta | SessionDelta | RejectionDelta | AliasDelta


class ChangeSet(Struct, frozen=True, omit_defaults=True):
    id: str
    at: str
    route: Route
    project: str
    deltas: tuple[Delta, ...]
    undoes: str = ""
    serial: int = 0  # orders change sets across stores, whatever the clock does
    partial: bool = False  # its other half is in another store
