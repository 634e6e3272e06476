"""A project's sessions from every agent, and how far each one's review has come."""

import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from memcurator import log
from memcurator.activity import BACKGROUND_FAILURE, Activity, dated_message
from memcurator.answers import answering, load_answers
from memcurator.config import Settings
from memcurator.errors import Blocked
from memcurator.git import Checkout
from memcurator.inbox.drafts import Drafts
from memcurator.inbox.index import Card, Index
from memcurator.inbox.ownership import Owners
from memcurator.inbox.saved_reviews import SavedReviews
from memcurator.inbox.settled import Settled
from memcurator.model.changes import Mark
from memcurator.model.draft import Candidate, Draft
from memcurator.model.memory import Memory, SessionRecord
from memcurator.model.progress import Progress
from memcurator.model.transcript import Session, Transcript
from memcurator.project import Project, Registry
from memcurator.store import Store

if TYPE_CHECKING:
    from memcurator.transcripts.discovery import Place

State = Literal["new", "in progress", "reviewed", "dismissed", "grown"]
UNASSIGNED = "Unassigned"


class Row(Struct, frozen=True):
    session: Session
    state: State
    waiting: tuple[str, ...]  # the keys of its shortlisted candidates that are not settled
    turns: int
    size: int  # of its file; 0 once the agent has deleted that
    project: str
    place: str  # where the project is; empty while the session is unassigned
    mine: bool
    folded: Literal["", "trivial", "subagent", "headless"]

    @property
    def candidates(self) -> int:
        return len(self.waiting)

    @property
    def unreviewed(self) -> bool:
        return self.state not in ("reviewed", "dismissed")


class _Reviewed:
    """What one project's store and saved reviews say about sessions."""

    def __init__(self, memory: Memory, saved: SavedReviews | None = None) -> None:
        self.records = memory.sessions
        self.settled = Settled(memory)
        self._begun = saved.begun() if saved else set()

    def has_begun(self, key: str) -> bool:
        return bool(self._begun) and SavedReviews.name(key) in self._begun


class Inbox:
    def __init__(
        self,
        store: Store,
        project: Project,
        checkout: Checkout,
        settings: Settings,
        everywhere: bool = False,
    ) -> None:
        self.store, self.project, self.checkout, self.settings = store, project, checkout, settings
        self.home = store.home
        self.kept = Drafts(store.home)
        self.saved_reviews = SavedReviews(store.home, project.id)
        self._asked_for_everywhere = everywhere
        self._projects: dict[str, Project | None] = {}

    @cached_property
    def index(self) -> Index:
        return Index(self.store, self.checkout, self.settings)

    @property
    def everywhere(self) -> bool:
        """Whether to span all projects: when asked to, and from a folder that is no project."""
        if self._asked_for_everywhere:
            return True
        if self.checkout.git_dir or (self.store.folder / "store.json").exists():
            return False
        places = {card.place for card in list(self.index.cards.values())}
        return self.checkout.root == Path.home().resolve() or self.checkout.place not in places

    def places(self) -> list["Place"]:
        from memcurator.transcripts.discovery import places

        roots = {str(self.checkout.root)}
        for project in Registry(self.home).projects():
            roots.update(project.places)
        folders = [Path(folder).expanduser() for folder in self.settings.folders]
        return places(map(Path, sorted(roots)), folders)

    def refresh(self, progress: Progress = lambda done, total: None) -> None:
        from memcurator.transcripts.discovery import Place, find

        # Session-end hooks name transcripts that may lie where we would not look.
        ended = [note for note in Activity(self.home).ended() if os.path.isfile(note["path"])]
        self.index.folders = {str(Path(note["path"])): str(Path(note["cwd"])) for note in ended}
        places = [*self.places(), *(Place("", Path(note["path"])) for note in ended)]
        self.index.update(list(find(places)), progress)
        self.note_waiting()

    def catch_up(self) -> None:
        """Follow drafts that were saved outside a refresh."""
        self.index.catch_up()
        self.index.save()
        self.note_waiting()

    def note_waiting(self) -> None:
        """Leave the count for the daily reminder."""
        try:
            Activity(self.home).note_waiting(self.checkout.place, self.waiting())
        except OSError as error:
            log.record(self.home, "reminder", str(error))

    def background_failure(self) -> str:
        """Empty once a later run has gone well."""
        return dated_message(Activity(self.home).load(BACKGROUND_FAILURE))

    def failures(self) -> list[str]:
        return [file.error for file in list(self.index.files.values()) if file.error]

    def rows(self) -> list[Row]:
        """This inbox's sessions, the latest first."""
        everywhere = self.everywhere
        return [row for row in self.all_rows(others=everywhere) if everywhere or row.mine]

    def all_rows(self, *, others: bool = True) -> list[Row]:
        """Every session. Without `others`, other projects' stores are not opened for a state."""
        own = _Reviewed(self.store.read(), self.saved_reviews)
        reviewed_in, blank = {self.project.id: own}, _Reviewed(Memory())
        assigned = load_answers(self.home).assigned
        rows = []
        for card in list(self.index.cards.values()):
            key = card.session.key
            place = assigned.get(key, card.place)
            if key in own.records or own.has_begun(key):
                place = self.checkout.place
            project = self._project_at(place)
            if others and project and project.id not in reviewed_in:
                reviewed_in[project.id] = self._reviewed_in(project)
            reviewed = reviewed_in.get(project.id, blank) if project else blank
            rows.append(self._row(card, place, project, reviewed))
        return sorted(rows, key=lambda row: row.session.updated, reverse=True)

    def waiting(self) -> int:
        """How many of this project's lessons await review."""
        rows = self.all_rows(others=False)
        return sum(row.candidates for row in rows if row.mine and row.unreviewed and not row.folded)

    def drafts(self) -> Iterator[Draft]:
        """This project's drafts."""
        keys = [row.session.key for row in self.all_rows(others=False) if row.mine]
        return filter(None, map(self.kept.load, keys))

    def lessons(self, row: Row) -> list[Candidate]:
        """The shortlist that opening a session would offer."""
        draft = self.kept.load(row.session.key)
        candidates = [each for each in draft.candidates if not each.weak] if draft else []
        return [each for each in candidates if each.key in row.waiting]

    def project_places(self) -> list[str]:
        """Where a session can be assigned; this project comes first."""
        known = [project.places for project in Registry(self.home).projects()]
        places = {place for places in known for place in places}
        places.update(card.place for card in list(self.index.cards.values()))
        here = self.checkout.place
        return [here, *sorted(filter(os.path.isdir, places - {here}))]

    def assign(self, row: Row, place: str) -> None:
        with answering(self.home) as answers:
            answers.assigned[row.session.key] = place

    def recorded_elsewhere(self, session: Session) -> str:
        """A sentence for the user if the session belongs to another project; else nothing."""
        if not session.cwd:
            return ""
        owners = Owners(self.home, self.checkout)
        place = load_answers(self.home).assigned.get(session.key) or owners.place(session)
        project = owners.project(place) if place else None
        if project and project.id == self.project.id:
            return ""
        return f"Recorded in {session.cwd}, not in this project ({self.project.name})."

    def draft_by_rules(self, transcript: Transcript) -> Draft:
        from memcurator.extraction.draft import draft_by_rules

        return draft_by_rules(transcript, self.store.read(), self.settings.min_messages)

    def toggle_dismissed(self, row: Row) -> bool:
        """For a session that belongs here. Says whether it is dismissed now."""
        state: Literal["", "dismissed"] = "" if row.state == "dismissed" else "dismissed"
        self.store.apply([Mark(row.session, state, row.turns)], "app")
        return bool(state)

    def _project_at(self, place: str) -> Project | None:
        if place and place not in self._projects:
            self._projects[place] = self.index.owners.project(place)
        return self._projects.get(place)

    def _reviewed_in(self, project: Project) -> _Reviewed:
        home = self.home
        try:
            return _Reviewed(Store(home, project.id).read(), SavedReviews(home, project.id))
        except Blocked as error:  # opening one of its sessions will report this
            log.record(home, "inbox", str(error))
            return _Reviewed(Memory())

    def _row(self, card: Card, place: str, project: Project | None, reviewed: _Reviewed) -> Row:
        session = card.session
        waiting = tuple(keys[0] for keys in card.lessons if not reviewed.settled.covers(keys))
        state = _state(card, reviewed.records.get(session.key), len(waiting))
        trivial = card.short and not card.lessons
        file = self.index.files.get(session.path)
        return Row(
            session=session,
            state="in progress"
            if reviewed.has_begun(session.key) and state != "dismissed"
            else state,
            waiting=waiting,
            turns=card.turns,
            size=file.size if file else _size(session.path),
            project=project.name if project else os.path.basename(place) or UNASSIGNED,
            place=place,
            mine=project is not None and project.id == self.project.id,
            folded=session.kind if session.kind != "interactive" else "trivial" if trivial else "",
        )


def _state(card: Card, record: SessionRecord | None, left: int) -> State:
    if record is None or not record.state:
        return "in progress" if record and record.seen else "new"
    if record.state == "dismissed":
        return "grown" if left and card.turns > record.turns else "dismissed"
    return "grown" if left or card.turns > record.turns else "reviewed"


def _size(path: str) -> int:
    try:
        return os.path.getsize(path)
    except OSError:
        return 0
