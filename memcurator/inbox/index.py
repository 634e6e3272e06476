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
from memcurator.text import clean
from memcurator.version import __version__

if TYPE_CHECKING:
    from memcurator.transcripts.discovery import Found


SAVE_EVERY_SECONDS = 2
HUGE_BYTES = 50_000_000

Keys = tuple[str, ...]


class Card(Struct, frozen=True, omit_defaults=True):
    """As much of a draft as its row in the inbox needs."""

    session: Session
    version: int
    place: str = ""
    turns: int = 0
    too_short: bool = False  # it is under min_messages, so no model is asked
    lessons: tuple[Keys, ...] = ()  # of each shortlisted candidate that can be stored as it is
    leads: tuple[Keys, ...] = ()  # and of each that has yet to be worded
    model: str = ""  # the one that has read the session to its end
    title: str = ""  # a model's
    failure: str = ""  # why a model could not draft it


class FileRead(Struct, frozen=True, omit_defaults=True):
    size: int
    modified: int
    error: str = ""


class _Contents(Struct):
    release: str = __version__  # another release may read files differently
    files: dict[str, FileRead] = {}
    cards: dict[str, Card] = {}  # by the draft's file name


class SessionIndex:
    """Derived from transcripts and drafts, so a write lost to another process only costs time."""

    def __init__(self, store: Store, checkout: Checkout, settings: Settings) -> None:
        self._store, self._checkout, self._settings = store, checkout, settings
        self._path = store.home.data / "inbox.json"
        self._drafts = Drafts(store)
        self.owners = Owners(store.home, checkout)
        self._contents = state.load(self._path, _Contents) or _Contents()
        if self._contents.release != __version__:
            # Every file is read again. A card still knows its place, should the folder have gone.
            cards = {name: replace(card, version=0) for name, card in self._contents.cards.items()}
            self._contents = _Contents(cards=cards)
        self.files = self._contents.files
        self.cards = self._contents.cards
        self.unreadable_drafts: dict[str, str] = {}  # by file name, and why
        self.folders: dict[str, str] = {}  # where a hook says that a transcript was recorded

    def update(self, found: list["Found"], progress: Progress) -> None:
        """Read the files that are new or have changed. `progress` counts bytes, and may cancel."""
        changed = self.catch_up()
        opened = self._opened_by_path(found)
        for gone in self.files.keys() - {str(file.path) for file in (*found, *opened)}:
            del self.files[gone]
            changed = True
        pending = sorted(filter(self._is_unread, (*opened, *found)), key=self._urgency)
        total, done, saved_at = sum(file.size for file in pending), 0, time.monotonic()

        def report(within: int, _: int = 0) -> None:
            progress(min(done + within, total), total)

        try:
            for file in pending:
                report(0)
                self.files[str(file.path)] = self._read(file, report, only_kept=file in opened)
                done += file.size
                if time.monotonic() - saved_at > SAVE_EVERY_SECONDS:
                    self.save()
                    saved_at = time.monotonic()
        finally:
            if pending or changed:
                self.save()

    def catch_up(self) -> bool:
        """Follow drafts that others saved: a hook, the MCP server, a review."""
        known = {name: card.version for name, card in self.cards.copy().items()}  # a scan may run
        versions = self._drafts.versions()
        gone = known.keys() - versions.keys()
        stale = [name for name, version in versions.items() if known.get(name) != version]
        for name in gone:
            self.cards.pop(name, None)
        self.unreadable_drafts = {}
        for name in stale:
            try:
                if draft := self._drafts.load_file(name):
                    self._put_card(draft)
                else:
                    self.cards.pop(name, None)
            except Exception as fault:
                self.cards.pop(name, None)
                self.unreadable_drafts[name] = self._explained(fault, f"the draft {name}")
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
        self._put_card(self._drafts.update(session.key, lambda latest: updated(latest, fresh)))

    def save(self) -> None:
        state.save(self._path, self._contents)

    def _opened_by_path(self, found: list["Found"]) -> set["Found"]:
        """The files behind kept drafts that lie where we do not look."""
        from memcurator.transcripts import on_disk
        from memcurator.transcripts.discovery import Place, find

        paths = {card.session.path for card in self.cards.copy().values()}
        paths -= {"", *(str(file.path) for file in found)}
        files = filter(os.path.isfile, (on_disk(Path(path)) for path in paths))
        return set(find(Place("", path) for path in files))

    def _read(self, file: "Found", progress: Progress, *, only_kept: bool) -> FileRead:
        from memcurator.transcripts import NotATranscript, read_all

        error = ""
        try:
            for transcript in read_all(file.path, progress):
                if not only_kept or self._drafts.path(transcript.session.key).name in self.cards:
                    error = self._try_to_keep(transcript) or error
        except (Blocked, Cancelled):
            raise
        except NotATranscript as fault:
            error = "" if only_kept or self._may_be_anything(file) else redact(str(fault))
        except Exception as fault:
            error = self._explained(fault, str(file.path))
        return FileRead(file.size, file.modified, error)

    def _try_to_keep(self, transcript: Transcript) -> str:
        """What went wrong, if anything. The file's other sessions are still wanted."""
        session = transcript.session
        try:
            self.keep(transcript)
        except Blocked:
            if self._drafts.path(session.key).name not in self.unreadable_drafts:
                raise
        except Exception as fault:
            return self._explained(fault, f"{session.citation} in {session.path}")
        return ""

    def _explained(self, fault: Exception, subject: str) -> str:
        """One strange file must not cost the user the whole inbox."""
        if isinstance(fault, MemcuratorError):
            return redact(clean(str(fault)))
        where = log.record_crash(self._store.home, "inbox", fault)
        return redact(clean(f"{subject} could not be read; see {where}"))

    def _may_be_anything(self, file: "Found") -> bool:
        """An agent has only just made it, or it lies in a folder of the user's own."""
        folders = (Path(os.path.expanduser(each)).absolute() for each in self._settings.folders)
        return not file.size or any(map(file.path.is_relative_to, folders))

    def _put_card(self, draft: Draft) -> None:
        path = self._drafts.path(draft.session.key)
        earlier = self.cards.get(path.name)
        place = self.owners.place(draft.session) or (earlier.place if earlier else "")
        shortlist = [each for each in draft.candidates if not each.weak]
        summary = draft.summary_by_model
        self.cards[path.name] = Card(
            session=draft.session,
            version=state.version(path),
            place=place if _is_unicode(place) else "",
            turns=draft.turns,
            too_short=draft.summary is None,
            lessons=tuple(each.keys for each in shortlist if each.is_lesson),
            leads=tuple(each.keys for each in shortlist if not each.is_lesson),
            model=draft.model if draft.drafted else "",
            title=summary.title if summary else "",
            failure=draft.failure,
        )

    def _is_unread(self, file: "Found") -> bool:
        known = self.files.get(str(file.path))
        return known is None or (known.size, known.modified) != (file.size, file.modified)

    def _urgency(self, file: "Found") -> tuple[bool, bool, int]:
        """Huge files last; before them, this project's likeliest; and the newest first."""
        likely = self._checkout.root.name in str(file.path)
        return file.size > HUGE_BYTES, not likely, -file.modified


def _is_unicode(name: str) -> bool:
    """A folder's name may be any bytes, and JSON cannot hold those."""
    return name.encode(errors="replace").decode() == name


def _supersedes(saved: Session, other: Session) -> bool:
    """A rewound session lies in two files, and the later one is the live branch."""
    return saved.updated > other.updated and os.path.exists(os.path.expanduser(saved.path))
