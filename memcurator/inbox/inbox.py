"""A project's sessions from every agent, and how far each one's review has come."""

import os
from collections.abc import Callable, Iterable
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from msgspec import Struct, field

from memcurator import log
from memcurator.activity import BACKGROUND_FAILURE, Activity, dated_message
from memcurator.answers import answering, load_answers
from memcurator.config import Settings
from memcurator.errors import Blocked
from memcurator.git import Checkout
from memcurator.inbox.drafts import Drafts
from memcurator.inbox.index import Card, Keys, SessionIndex
from memcurator.inbox.ownership import Owners
from memcurator.llm.consent import Consent
from memcurator.model.changes import Mark
from memcurator.model.draft import Candidate, Draft
from memcurator.model.memory import Memory, SessionRecord
from memcurator.model.progress import Progress
from memcurator.model.transcript import Session, Transcript
from memcurator.project import Project, Registry
from memcurator.review.queue import Queue
from memcurator.review.settled import Settled
from memcurator.store import Store
from memcurator.text import count

if TYPE_CHECKING:
    from memcurator.transcripts.discovery import Place

State = Literal["new", "in progress", "reviewed", "dismissed", "grown"]
UNASSIGNED = "Unassigned"
BRIEF_TURNS = 12


class Row(Struct, frozen=True):
    session: Session
    state: State
    title: str  # a model's, once it has drafted the session
    lessons: int  # those on its shortlist that are not settled
    passages: int  # likewise; scripts are told of them, and screens are not
    model: str  # the one that has read the session to its end
    failure: str  # why none has
    too_short: bool  # for a model to be asked
    turns: int
    size: int  # of its file; 0 once the agent has deleted that
    project: str
    place: str  # where the project is; empty while the session is unassigned
    mine: bool
    folded: Literal["", "trivial", "subagent", "headless"]

    @property
    def unreviewed(self) -> bool:
        return self.state not in ("reviewed", "dismissed")

    @property
    def label(self) -> str:
        """Its state as a list shows it."""
        if self.state not in ("new", "grown"):
            return self.state
        if self.failure:
            return "draft failed"
        return "drafted" if self.model else "not drafted" if self.state == "new" else "continued"

    @property
    def awaits_model(self) -> bool:
        readable = bool(self.size) and self.session.kind == "interactive" and not self.too_short
        return readable and self.unreviewed and not self.model


class Tally(Struct, frozen=True):
    """What waits in some rows."""

    sessions: int
    lessons: int
    passages: int = field(name="leads")
    undrafted: int

    @classmethod
    def of(cls, rows: Iterable[Row]) -> "Tally":
        waiting = [row for row in rows if row.unreviewed and not row.folded]
        return cls(
            sessions=len(waiting),
            lessons=sum(row.lessons for row in waiting),
            passages=sum(row.passages for row in waiting),
            undrafted=sum(row.awaits_model for row in waiting),
        )

    def __str__(self) -> str:
        """`3 lessons to review, 12 sessions not drafted`; empty if neither waits."""
        lessons = self.lessons and f"{count(self.lessons, 'lesson')} to review"
        undrafted = self.undrafted and f"{count(self.undrafted, 'session')} not drafted"
        return ", ".join(each for each in (lessons, undrafted) if each)


class _Reviewed:
    """What one project's store and queue say about sessions."""

    def __init__(self, store: Store | None = None) -> None:
        memory = store.read() if store else Memory()
        self.records, self._settled = memory.sessions, Settled(memory)
        self.begun = {each.origin for each in Queue(store).touched.values()} if store else set()

    def unsettled(self, candidates: Iterable[Keys]) -> int:
        return sum(not self._settled.covers(keys) for keys in candidates)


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
        self.kept = Drafts(store)
        self._asked_for_everywhere = everywhere
        self._words = cache(self._shortlisted)

    @cached_property
    def index(self) -> SessionIndex:
        return SessionIndex(self.store, self.checkout, self.settings)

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
        return places(map(Path, sorted(roots)), map(Path, self.settings.folders))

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
        """Leave the counts for the daily reminder."""
        tally = self.tally()
        try:
            Activity(self.home).note_waiting(self.checkout.place, tally.lessons, tally.undrafted)
        except OSError as error:
            log.record(self.home, "reminder", str(error))

    def background_failure(self) -> str:
        """Empty once a later run has gone well."""
        return dated_message(Activity(self.home).load(BACKGROUND_FAILURE))

    def failures(self) -> list[str]:
        files = [file.error for file in list(self.index.files.values()) if file.error]
        return [*files, *self.index.unreadable_drafts.values()]

    def rows(self) -> list[Row]:
        """This inbox's sessions, the latest first."""
        everywhere = self.everywhere
        return [row for row in self.all_rows(others=everywhere) if everywhere or row.mine]

    def all_rows(self, *, others: bool = True) -> list[Row]:
        """Every session. Without `others`, other projects' stores are not opened for a state."""
        own = _Reviewed(self.store)
        reviewed_in, blank = {self.project.id: own}, _Reviewed()
        assigned = load_answers(self.home).assigned
        has_model = cache(self._has_model)  # asked only if it decides something: it loads llm/
        rows = []
        for card in list(self.index.cards.values()):
            key = card.session.key
            place = assigned.get(key, card.place)
            if key in own.records or key in own.begun:
                place = self.checkout.place
            project = self.index.owners.project(place)
            if others and project and project.id not in reviewed_in:
                reviewed_in[project.id] = self._reviewed_in(project)
            reviewed = reviewed_in.get(project.id, blank) if project else blank
            rows.append(self._row(card, place, project, reviewed, has_model))
        return sorted(rows, key=lambda row: row.session.updated, reverse=True)

    def own_rows(self) -> list[Row]:
        """This project's sessions, even in an inbox that spans all."""
        return [row for row in self.all_rows(others=False) if row.mine]

    def tally(self) -> Tally:
        return Tally.of(self.own_rows())

    def drafts(self, rows: Iterable[Row] | None = None) -> list[Draft]:
        """Those of these rows, or else all of this project's."""
        keys = (row.session.key for row in (self.own_rows() if rows is None else rows))
        return list(filter(None, map(self.kept.load, keys)))

    def shortlist(self, row: Row) -> list[Candidate]:
        """The lessons that opening a session would offer."""
        draft = self.kept.load(row.session.key) if row.lessons else None
        candidates = Settled(self.store.read()).remaining(draft) if draft else []
        return [each for each in candidates if each.is_lesson and not each.weak]

    def searchable(self, row: Row) -> str:
        """All that a filter looks at. A draft is read once, however many letters are typed."""
        session = row.session
        card = self.index.cards.get(self.kept.path(session.key).name)
        words = self._words(session.key, card.version) if card else ""
        facts = (row.title, session.title, session.branch, session.format, session.id)
        return " ".join([*facts, row.state, row.project, words])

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

    def place_of(self, session: Session) -> str:
        """Where it was assigned, else where it was recorded; empty if that is not known."""
        assigned = load_answers(self.home).assigned
        return assigned.get(session.key) or Owners(self.home, self.checkout).place(session)

    def recorded_elsewhere(self, session: Session) -> str:
        """A sentence for the user if the session belongs to another project; else nothing."""
        project = Owners(self.home, self.checkout).project(self.place_of(session))
        if not session.cwd or (project and project.id == self.project.id):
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

    def _shortlisted(self, key: str, version: int) -> str:
        draft = self.kept.load(key)
        return " ".join(each.text for each in draft.candidates if not each.weak) if draft else ""

    def _reviewed_in(self, project: Project) -> _Reviewed:
        home = self.home
        try:
            return _Reviewed(Store(home, project.id))
        except Blocked as error:  # opening one of its sessions will report this
            log.record(home, "inbox", str(error))
            return _Reviewed()

    def _has_model(self) -> bool:
        provider, answer = Consent(self.home, self.project.id, self.settings).in_app()
        return provider != "none" and answer != "refused"

    def _row(
        self,
        card: Card,
        place: str,
        project: Project | None,
        reviewed: _Reviewed,
        has_model: Callable[[], bool],
    ) -> Row:
        session = card.session
        lessons, passages = reviewed.unsettled(card.lessons), reviewed.unsettled(card.leads)
        state = _state(card, reviewed.records.get(session.key), lessons, passages)
        file = self.index.files.get(session.path)
        trivial = _is_trivial(card, has_model)
        return Row(
            session=session,
            state="in progress"
            if session.key in reviewed.begun and state != "dismissed"
            else state,
            title=card.title or session.title,
            lessons=lessons,
            passages=passages,
            failure=card.failure,
            model=card.model,
            too_short=card.too_short,
            turns=card.turns,
            size=file.size if file else _size(session.path),
            project=project.name if project else os.path.basename(place) or UNASSIGNED,
            place=place,
            mine=project is not None and project.id == self.project.id,
            folded=session.kind if session.kind != "interactive" else "trivial" if trivial else "",
        )


def _is_trivial(card: Card, has_model: Callable[[], bool]) -> bool:
    """The rules miss most lessons, so their silence counts only where no model could look."""
    if card.lessons or card.leads or card.model:
        return False
    return card.too_short or (0 < card.turns < BRIEF_TURNS and not has_model())


def _state(card: Card, record: SessionRecord | None, lessons: int, passages: int) -> State:
    """Passages alone do not bring a reviewed session back: a new release ranks them afresh."""
    if record is None or not record.state:
        return "in progress" if record and record.seen else "new"
    if record.state == "dismissed":
        return "grown" if (lessons or passages) and card.turns > record.turns else "dismissed"
    return "grown" if lessons or card.turns > record.turns else "reviewed"


def _size(path: str) -> int:
    try:
        return os.path.getsize(path)
    except OSError:
        return 0
