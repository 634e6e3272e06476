"""A project's sessions from every agent, and how far each one's review has come."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from memcurator import log
from memcurator.curation.settled import Settled
from memcurator.errors import Blocked
from memcurator.model.changes import Mark
from memcurator.model.draft import Candidate, Draft
from memcurator.model.memory import Memory, SessionRecord
from memcurator.model.progress import Progress
from memcurator.model.transcript import Session
from memcurator.project import Project, Registry
from memcurator.store import Store
from memcurator.workspace.answers import answering, load_answers
from memcurator.workspace.core import Workspace
from memcurator.workspace.drafts import Drafts
from memcurator.workspace.index import Card, Index
from memcurator.workspace.saved import SavedReviews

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


class _Ledger:
    """What one project's store and saved reviews say about sessions."""

    def __init__(self, memory: Memory, saved: SavedReviews | None = None) -> None:
        self.records = memory.sessions
        self.settled = Settled(memory)
        self._begun = saved.begun() if saved else set()

    def has_begun(self, key: str) -> bool:
        return bool(self._begun) and SavedReviews.name(key) in self._begun


class Inbox:
    def __init__(self, workspace: Workspace, everywhere: bool = False) -> None:
        self.workspace = workspace
        self.index = Index(workspace)
        self._asked_for_everywhere = everywhere
        self._drafts = Drafts(workspace.home)
        self._projects: dict[str, Project | None] = {}

    @property
    def everywhere(self) -> bool:
        """Whether to span all projects: when asked to, and from a folder that is no project."""
        if self._asked_for_everywhere:
            return True
        workspace = self.workspace
        if workspace.checkout.git_dir or (workspace.folder / "store.json").exists():
            return False
        places = {card.place for card in list(self.index.cards.values())}
        return workspace.root == Path.home().resolve() or workspace.checkout.place not in places

    def places(self) -> list["Place"]:
        from memcurator.transcripts.discovery import places

        roots = {str(self.workspace.root)}
        for project in Registry(self.workspace.home).projects():
            roots.update(project.places)
        folders = [Path(folder).expanduser() for folder in self.workspace.settings.folders]
        return places(map(Path, sorted(roots)), folders)

    def refresh(self, progress: Progress = lambda done, total: None) -> None:
        from memcurator.transcripts.discovery import Place, find
        from memcurator.workspace.agents import note_waiting, noted_sessions

        noted = noted_sessions(self.workspace.home)
        self.index.folders = {str(each.path): str(each.cwd) for each in noted}
        places = [*self.places(), *(Place("", each.path) for each in noted)]
        self.index.update(list(find(places)), progress)
        note_waiting(self.workspace, self.waiting())

    def failures(self) -> list[str]:
        return [file.error for file in list(self.index.files.values()) if file.error]

    def rows(self) -> list[Row]:
        """This inbox's sessions, the latest first."""
        everywhere = self.everywhere
        return [row for row in self.all_rows(others=everywhere) if everywhere or row.mine]

    def all_rows(self, *, others: bool = True) -> list[Row]:
        """Every session. Without `others`, other projects' stores are not opened for a state."""
        workspace = self.workspace
        own = _Ledger(workspace.memory(), SavedReviews(workspace.home, workspace.project.id))
        ledgers, blank = {workspace.project.id: own}, _Ledger(Memory())
        assigned = load_answers(workspace.home).assigned
        rows = []
        for card in list(self.index.cards.values()):
            key = card.session.key
            place = assigned.get(key, card.place)
            if key in own.records or own.has_begun(key):
                place = workspace.checkout.place
            project = self._project_at(place)
            if others and project and project.id not in ledgers:
                ledgers[project.id] = self._ledger_of(project)
            ledger = ledgers.get(project.id, blank) if project else blank
            rows.append(self._row(card, place, project, ledger))
        return sorted(rows, key=lambda row: row.session.updated, reverse=True)

    def waiting(self) -> int:
        """How many of this project's lessons await review."""
        rows = self.all_rows(others=False)
        return sum(row.candidates for row in rows if row.mine and row.unreviewed and not row.folded)

    def drafts(self) -> Iterator[Draft]:
        """This project's drafts."""
        keys = [row.session.key for row in self.all_rows(others=False) if row.mine]
        return filter(None, map(self._drafts.load, keys))

    def lessons(self, row: Row) -> list[Candidate]:
        """The shortlist that opening a session would offer."""
        draft = self._drafts.load(row.session.key)
        candidates = [each for each in draft.candidates if not each.weak] if draft else []
        return [each for each in candidates if each.key in row.waiting]

    def project_places(self) -> list[str]:
        """Where a session can be assigned; this project comes first."""
        known = [project.places for project in Registry(self.workspace.home).projects()]
        places = {place for places in known for place in places}
        places.update(card.place for card in list(self.index.cards.values()))
        here = self.workspace.checkout.place
        return [here, *sorted(filter(os.path.isdir, places - {here}))]

    def assign(self, row: Row, place: str) -> None:
        with answering(self.workspace.home) as answers:
            answers.assigned[row.session.key] = place

    def workspace_for(self, row: Row) -> Workspace:
        """Where a session's lessons belong: in its own project, else in this one."""
        if row.mine or not row.place:
            return self.workspace
        # --llm holds for every project that this run opens.
        return Workspace(Path(row.place), self.workspace.home, llm=self.workspace.settings.llm)

    def toggle_dismissed(self, row: Row) -> bool:
        """Says whether the session is dismissed now."""
        state: Literal["", "dismissed"] = "" if row.state == "dismissed" else "dismissed"
        self.workspace_for(row).apply([Mark(row.session, state, row.turns)], "app")
        return bool(state)

    def _project_at(self, place: str) -> Project | None:
        if place and place not in self._projects:
            self._projects[place] = self.index.owners.project(place)
        return self._projects.get(place)

    def _ledger_of(self, project: Project) -> _Ledger:
        home = self.workspace.home
        try:
            return _Ledger(Store(home, project.id).read(), SavedReviews(home, project.id))
        except Blocked as error:  # opening one of its sessions will report this
            log.record(home, "inbox", str(error))
            return _Ledger(Memory())

    def _row(self, card: Card, place: str, project: Project | None, ledger: _Ledger) -> Row:
        session = card.session
        waiting = tuple(keys[0] for keys in card.lessons if not ledger.settled.covers(keys))
        state = _state(card, ledger.records.get(session.key), len(waiting))
        trivial = card.short and not card.lessons
        file = self.index.files.get(session.path)
        return Row(
            session=session,
            state="in progress"
            if ledger.has_begun(session.key) and state != "dismissed"
            else state,
            waiting=waiting,
            turns=card.turns,
            size=file.size if file else _size(session.path),
            project=project.name if project else os.path.basename(place) or UNASSIGNED,
            place=place,
            mine=project is not None and project.id == self.workspace.project.id,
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
