"""Every way to change memory or a rule file. `memcurator apply` reads these as JSON."""

from typing import Literal

from msgspec import Struct, field

from memcurator.model.memory import Source, Summary
from memcurator.model.topics import Category
from memcurator.model.transcript import Session
from memcurator.model.triggers import Trigger


class _Change(
    Struct,
    frozen=True,
    omit_defaults=True,
    forbid_unknown_fields=True,
    tag_field="op",
    tag=str.lower,
):
    pass


class _EntryChange(_Change, frozen=True):
    id: str


class Add(_Change, frozen=True):
    text: str
    category: Category
    topic: str = ""
    source: str = ""  # a citation; `sources` gives whole ones
    sources: tuple[Source, ...] = ()
    files: tuple[str, ...] = ()
    pinned: bool = False
    id: str = ""  # keeps an entry's identity across stores
    when: tuple[Trigger, ...] = ()
    linked: bool = False  # to the line that its source quotes


class Edit(_EntryChange, frozen=True):
    text: str | None = None
    topic: str | None = None
    category: Category | None = None
    source: str = ""
    sources: tuple[Source, ...] = ()
    files: tuple[str, ...] | None = None
    rev: int | None = None
    when: tuple[Trigger, ...] | None = None  # () clears them


class Merge(_Change, frozen=True):
    ids: tuple[str, ...]  # the first survives
    text: str
    rev: int | None = None


class Prune(_EntryChange, frozen=True):
    rev: int | None = None


class Restore(_EntryChange, frozen=True):
    rev: int | None = None


class Cite(_EntryChange, frozen=True):
    source: str = ""
    sources: tuple[Source, ...] = ()
    rev: int | None = None


class Pin(_EntryChange, frozen=True):
    pinned: bool = True
    rev: int | None = None


class Confirm(_EntryChange, frozen=True):
    rev: int | None = None


class Rename(_Change, frozen=True):
    """Rename a topic, or merge it into one that exists."""

    old: str = field(name="from")
    new: str = field(name="to")


class Split(_Change, frozen=True):
    """Move some of a topic's entries to other topics."""

    topic: str
    into: dict[str, tuple[str, ...]]  # a new topic, and the ids that move to it


class Reject(_Change, frozen=True):
    text: str
    category: Category = "convention"
    topic: str = ""
    sources: tuple[Source, ...] = ()


class Unreject(_Change, frozen=True):
    id: str


class Summarize(_Change, frozen=True):
    """Store or replace a session's summary."""

    session: Session
    summary: Summary


class Unsummarize(_Change, frozen=True):
    session_id: str  # an id or a Session.key


class Mark(_Change, frozen=True):
    """Record how far a session's review has come. `seen` adds to what was seen before."""

    session: Session
    state: Literal["", "reviewed", "dismissed"] = ""
    turns: int = 0
    seen: tuple[str, ...] = ()


class RewordLine(_Change, frozen=True, tag="reword-line"):
    """A line is named by its file and a key, which lasts as long as the line is unchanged."""

    file: str
    key: str
    text: str  # without its bullet


class DeleteLine(_Change, frozen=True, tag="delete-line"):
    file: str
    key: str
    target: str = ""  # the file and the key of a copy, without which it must not go
    kept: str = ""


class MoveLine(_Change, frozen=True, tag="move-line"):
    file: str
    key: str
    target: str
    opening: str = ""  # the front matter of a target that is still to be made


class AppendLine(_Change, frozen=True, tag="append-line"):
    """Add a line such as `@AGENTS.md` to a file that lacks it, making the file if need be."""

    file: str
    text: str


FileChange = RewordLine | DeleteLine | MoveLine | AppendLine

Change = (
    Add
    | Edit
    | Merge
    | Prune
    | Restore
    | Cite
    | Pin
    | Confirm
    | Rename
    | Split
    | Reject
    | Unreject
    | Summarize
    | Unsummarize
    | Mark
    | FileChange
)
