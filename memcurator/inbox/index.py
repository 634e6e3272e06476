"""What is known about every agent's sessions, kept so that the inbox draws without reading any."""

import os
import time
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from memcurator import log, state
from memcurator.config import Settings
from memcurator.errors import Blocked, Cancelled, MemcuratorError
from memcurator.git import Checkout
from memcurator.inbox.drafts import Drafts
from memcurator.inbox.ownership import Owners
from memcurator.model.draft import Draft
from memcurator.model.progress import Progress
from memcurator.model.transcript import Session, Transcript
from memcurator.redact import redact
from memcurator.store import Store
from memcurator.version import __version__

if TYPE_CHECKING:
    from memcurator.transcripts.discovery import Found


SAVE_EVERY_SECONDS = 2
HUGE_BYTES = 50_000_000
SHORT_TURNS = 12


class Card(Struct, frozen=True, omit_defaults=True):
    """As much of a draft as its row in the inbox needs."""

    session: Session
    version: int
    place: str = ""
    turns: int = 0
    short: bool = False
    lessons: tuple[tuple[str, ...], ...] = ()  # the keys of each shortlisted candidate


class FileRead(Struct, frozen=True, omit_defaults=True):
    size: int
    modified: int
    error: str = ""


class _Contents(Struct):
    release: str = __version__  # another release may read files differently
    files: dict[str, FileRead] = {}
    cards: dict[str, Card] = {}  # by the draft's file name


class Index:
    """Derived from transcripts and drafts, so a write lost to another process only costs time."""

    def __init__(self, store: Store, checkout: Checkout, settings: Settings) -> None:
        self._store, self._checkout, self._settings = store, checkout, settings
        self._path = store.home.data / "inbox.json"
        self._drafts = Drafts(store.home)
        self.owners = Owners(store.home, checkout)
        self._contents = state.load(self._path, _Contents) or _Contents()
        if self._contents.release != __version__:
            self._contents = _Contents(cards=self._contents.cards)
        self.files = self._contents.files
        self.cards = self._contents.cards
        self.folders: dict[str, str] = {}  # where a hook says that a transcript was recorded

    def update(self, found: list["Found"], progress: Progress) -> None:
        """Read the files that are new or have changed. `progress` counts bytes, and may cancel."""
        changed = self.catch_up()
        for gone in self.files.keys() - {str(file.path) for file in found}:
            del self.files[gone]
            changed = True
        pending = sorted(filter(self._is_unread, found), key=self._urgency)
        total, done, saved_at = sum(file.size for file in pending), 0, time.monotonic()

        def report(within: int, _: int = 0) -> None:
            progress(min(done + within, total), total)

        try:
            for file in pending:
                report(0)
                self.files[str(file.path)] = self._read(file, report)
                done += file.size
                if time.monotonic() - saved_at > SAVE_EVERY_SECONDS:
                    self.save()
                    saved_at = time.monotonic()
        finally:
            if pending or changed:
                self.save()

    def catch_up(self) -> bool:
        """Follow drafts that others saved: a hook, the MCP server, a review."""
        versions = self._drafts.versions()
        gone = self.cards.keys() - versions.keys()
        for name in gone:
            del self.cards[name]
        stale = [
            name
            for name, version in versions.items()
            if name not in self.cards or self.cards[name].version != version
        ]
        for draft in filter(None, map(self._drafts.load_file, stale)):
            self._put_card(draft)
        return bool(gone or stale)

    def keep(self, transcript: Transcript) -> None:
        from memcurator.extraction.draft import draft_by_rules, updated

        session = transcript.session
        session = replace(session, cwd=session.cwd or self.folders.get(session.path, ""))
        transcript = replace(transcript, session=session)
        if session.kind == "headless" and all(turn.role != "human" for turn in transcript.turns):
            return  # our own request to a model, saved by the program that answered it
        saved = self._drafts.load(session.key)
        if saved and saved.session.path != session.path and _supersedes(saved.session, session):
            return
        fresh = draft_by_rules(transcript, self._store.read(), self._settings.min_messages)
        draft = updated(saved, fresh)
        self._drafts.save(draft)
        self._put_card(draft)

    def save(self) -> None:
        state.save(self._path, self._contents)

    def _read(self, file: "Found", progress: Progress) -> FileRead:
        from memcurator.transcripts import NotATranscript, read_all

        error = ""
        try:
            for transcript in read_all(file.path, progress):
                self.keep(transcript)
        except (Blocked, Cancelled):
            raise
        except NotATranscript as fault:
            error = "" if self._may_be_anything(file) else str(fault)
        except MemcuratorError as fault:
            error = str(fault)
        except Exception as fault:  # one strange file must not cost the user the whole inbox
            where = log.record_crash(self._store.home, "inbox", fault)
            error = f"{file.path} could not be read; see {where}"
        return FileRead(file.size, file.modified, redact(error))

    def _may_be_anything(self, file: "Found") -> bool:
        """An agent has only just made it, or it lies in a folder of the user's own."""
        folders = (Path(each).expanduser().absolute() for each in self._settings.folders)
        return not file.size or any(map(file.path.is_relative_to, folders))

    def _put_card(self, draft: Draft) -> None:
        path = self._drafts.path(draft.session.key)
        earlier = self.cards.get(path.name)
        self.cards[path.name] = Card(
            session=draft.session,
            version=self._drafts.version(path),
            place=self.owners.place(draft.session) or (earlier.place if earlier else ""),
            turns=draft.turns,
            short=draft.summary is None or 0 < draft.turns < SHORT_TURNS,
            lessons=tuple(each.keys for each in draft.candidates if not each.weak),
        )

    def _is_unread(self, file: "Found") -> bool:
        known = self.files.get(str(file.path))
        return known is None or (known.size, known.modified) != (file.size, file.modified)

    def _urgency(self, file: "Found") -> tuple[bool, bool, int]:
        """Huge files last; before them, this project's likeliest; and the newest first."""
        likely = self._checkout.root.name in str(file.path)
        return file.size > HUGE_BYTES, not likely, -file.modified


def _supersedes(saved: Session, other: Session) -> bool:
    """A rewound session lies in two files, and the later one is the live branch."""
    return saved.updated > other.updated and os.path.exists(Path(saved.path).expanduser())
