"""Every agent's sessions, and which are worth a look."""

import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

from textual.content import Content
from textual.widget import Widget

from memcurator.curator import Curator
from memcurator.errors import MemcuratorError
from memcurator.inbox.inbox import Row
from memcurator.llm.consent import HOW_TO_GET_A_MODEL
from memcurator.model.progress import Progress
from memcurator.text import count
from memcurator.tui import keys
from memcurator.tui.screens import inbox_view as view
from memcurator.tui.screens.base import COMMON, MainScreen
from memcurator.tui.text import WARNING, Block, Part, has_words, line
from memcurator.tui.widgets.lines import Rows

if TYPE_CHECKING:
    from memcurator.sharing.incoming import TeamChanges
    from memcurator.tui.screens.inbox_drafting import Drafting, Result

ALL_PROJECTS = "All projects"
FILL_EVERY_SECONDS = 0.7


class InboxScreen(MainScreen):
    NAME = "inbox"
    KEYS = keys.INBOX + COMMON

    def __init__(self) -> None:
        super().__init__()
        self.rows: Rows[Row | TeamChanges] = Rows(self._drawn)
        self.inbox = self.curator.inbox(everywhere=self.shell.everywhere)
        self._project: str | None = None  # None until the user picks; then a name, or all
        self._shown_project = ""  # that of the rows last loaded
        self._unfolded = False
        self._found: list[Row] = []
        self._team: TeamChanges | None = None  # the changes in exported files, if any wait
        self._scanning = False
        self._scanned = False
        self._unread: list[str] = []  # why files could not be read
        self._drafting: Drafting | None = None
        self._has_model = False
        self._to_ask: Curator | None = None  # the project for which no model has been chosen
        self._has_asked = False
        self._key_pressed = False
        self._cursor_follows = False  # to the first lessons that a model drafts

    @property
    def drafting(self) -> "Drafting":
        from memcurator.tui.screens.inbox_drafting import Drafting

        self._drafting = self._drafting or Drafting(self, self._show_draft)
        return self._drafting

    @property
    def _queue(self) -> list[str]:
        return self._drafting.queue if self._drafting else []

    @property
    def _problems(self) -> list[str]:
        return [*(self._drafting.problems if self._drafting else ()), *self._unread]

    @property
    def _spans(self) -> bool:
        return self._shown_project == ALL_PROJECTS

    @property
    def _sessions(self) -> list[Row]:
        return [row for row in self.rows.rows if isinstance(row, Row)]

    @property
    def _session(self) -> Row | None:
        return row if isinstance(row := self.rows.current, Row) else None

    def body(self) -> Iterator[Widget]:
        yield self.rows
        yield self.details

    def enter(self) -> None:
        self.call_after_refresh(self.do_rescan)
        self._load()

    def refilter(self) -> None:
        self._fill()

    def filter_hint(self) -> str:
        return "filter by title, branch or lesson"

    async def perform(self, action: str) -> None:
        self._key_pressed, self._cursor_follows = True, False
        await super().perform(action)

    def standing(self) -> Part:
        if self._queue:
            return view.while_drafting(self._session, self.key_for)
        if self._team and self.rows.current is self._team:
            return view.team_step(self._team.changes, self.key_for)
        among = self._session if self._spans else None
        waiting = view.waiting(self._sessions, among, self.key_for, has_model=self._has_model)
        if not self._problems:
            return waiting
        problems = f"{count(len(self._problems), 'problem')} ({self.key_for('problems')}). "
        return line((problems, WARNING), waiting)

    def applies(self, action: str) -> bool:
        if action == "draft":
            return self._has_model
        if action in ("backlog", "drop"):
            return bool(self._sessions)
        return bool(self.rows.rows) or action != "open"

    def copied(self) -> str:
        return self._row().session.path

    def draw(self) -> None:
        folded = 0 if self._unfolded else sum(bool(row.folded) for row in self._found)
        title = self._shown_project or self.curator.project.name
        aside = f"{folded} folded away ({self.key_for('more')} shows)" if folded else ""
        self.rows.entitle(f"{title}: {count(len(self._sessions), 'session')}", aside)
        self.rows.refresh()
        row = self.rows.current
        self.details.display = row is not None
        if row is None:
            self.rows.show(self._empty(folded))
        elif not isinstance(row, Row):
            self.details.entitle(count(row.changes, "change"))
            self.details.show(view.team_details(row.paths, self.curator.checkout.root))
        elif self._to_ask and row.awaits_model:  # the question comes before any list of lessons
            self.details.entitle("Lessons", view.origin(row))
            self.details.show(view.not_drafted_yet(self.key_for))
        else:
            self.details.entitle(view.heading(row), view.origin(row))
            self.details.show(view.shortlist(row, self.inbox.shortlist(row)))

    def _drawn(self, row: "Row | TeamChanges", width: int) -> Content:
        if not isinstance(row, Row):
            return view.team_row(row.changes, width)
        return view.session_row(row, width, self._queue, with_project=self._spans)

    def _empty(self, folded: int) -> list[Block]:
        if self.filter or folded:
            return view.all_hidden(self.filter, self.key_for("more"))
        if not self._scanned:
            return [Block(" Looking for sessions...")]
        return view.nothing_found(self.inbox.places(), len(self.inbox.index.cards), self.key_for)

    def _load(self) -> None:
        project = self._project
        if project is None:
            project = ALL_PROJECTS if self.inbox.everywhere else ""
        self._shown_project = project
        rows = self.inbox.all_rows(others=bool(project))
        self._found = [
            row
            for row in rows
            if project == ALL_PROJECTS or (row.project == project if project else row.mine)
        ]
        self._look_for_model()
        self._fill()

    def _look_for_model(self) -> None:
        self._has_model, self._to_ask = False, None
        if newest := next((row for row in self._found if row.awaits_model and row.place), None):
            owner = self.curator.owner_of(newest)
            provider, answer = owner.consent().in_app()
            self._has_model = provider != "none" and answer != "refused"
            if self._has_model and answer == "unasked" and not self._has_asked:
                self._to_ask = owner

    def _fill(self) -> None:
        rows = [row for row in self._found if self._unfolded or not row.folded]
        if self.filter:
            rows = [row for row in rows if has_words(self.inbox.searchable(row), self.filter)]
        is_here = self._shown_project in ("", ALL_PROJECTS)
        team = [self._team] if self._team and is_here and not self.filter else []
        self.rows.fill([*team, *rows], identify=_identity if self.rows.cursor else None)

    def _look_for_team_changes(self) -> None:
        def look(_: Progress) -> "TeamChanges":
            from memcurator.sharing.incoming import incoming

            return incoming(self.curator.places())

        def show(waiting: "TeamChanges") -> None:
            self._team = waiting if waiting.changes else None
            self._fill()

        self.in_background("Reading exports", look, show)

    def _scan(self) -> None:
        def scan(progress: Progress) -> list[str]:
            filled = time.monotonic()

            def fill_in(done: int, total: int) -> None:
                nonlocal filled
                progress(done, total)
                if time.monotonic() - filled > FILL_EVERY_SECONDS:
                    filled = time.monotonic()
                    self.call_later(self.attempt, self._load)

            try:
                self.inbox.refresh(fill_in)
            finally:
                self._scanning = False
            failure = self.inbox.background_failure()
            return [*filter(None, [failure]), *self.inbox.failures()]

        async def show(unread: list[str]) -> None:
            news = [problem for problem in unread if problem not in self._unread]
            is_first, self._scanned, self._unread = not self._scanned, True, unread
            self._load()
            if news and not self._message:
                self.say(news[0], WARNING)
            if is_first:
                await self._greet()

        self._scanning = True
        self.in_background("Reading sessions", scan, show)

    async def _greet(self) -> None:
        """The question never opens under a hand that is typing, whose enter would be a yes."""
        if self._to_ask and not self._key_pressed and self.app.screen is self:
            await self._choose_model(self._to_ask)
        elif self._lacks_model() and not self._message:
            server = f"For a local server, press {self.key_for('model')}"
            self.say(f"A model finds far more lessons: {HOW_TO_GET_A_MODEL}. {server}.")

    def _lacks_model(self) -> bool:
        could_use_one = any(row.awaits_model for row in self._found)
        return could_use_one and self.curator.consent().in_app() == ("none", "unasked")

    async def _choose_model(self, owner: Curator) -> None:
        self._has_asked = self._cursor_follows = True
        await self.drafting.choose_model(owner)

    def on_screen_resume(self) -> None:
        """The question may just have been answered, which changes what is shown and folded."""
        if self._has_asked:
            self.call_later(self.attempt, self._load)

    def _show_draft(self, result: "Result") -> None:
        def is_new_with_lessons(row: "Row | TeamChanges") -> bool:
            has_lessons = isinstance(row, Row) and bool(row.model and row.lessons)
            return has_lessons and row.session.citation == result.unit.name

        def show() -> None:
            self.inbox.index.catch_up()
            self._load()
            if self._cursor_follows and self.rows.seek(is_new_with_lessons):
                self._cursor_follows = False

        self.app.call_later(self.attempt, show)

    def _row(self) -> Row:
        if self._session is None:
            raise MemcuratorError(f"There is no session here. {self.key_for('add')} opens a file.")
        return self._session

    def _owner(self) -> Curator:
        """The project that a key acts on: that of the current row."""
        return self.curator.owner_of(self._session) if self._session else self.curator

    def _is_unassigned(self) -> bool:
        return self._session is not None and not self._session.place

    async def _review_team(self) -> None:
        from memcurator.tui.screens.opening import open_team_changes

        await open_team_changes(self, self.curator, self._team.paths if self._team else [])

    async def do_open(self) -> None:
        from memcurator.tui.screens.opening import open_kept

        if self._team and self.rows.current is self._team:
            await self._review_team()
            return
        row = self._row()
        key, owner = row.session.key, self.curator.owner_of(row)
        if self._to_ask and row.awaits_model:
            await self._choose_model(owner)
        elif key in self._queue:
            await self.drafting.after(key, lambda: open_kept(self, owner, key))
        else:
            await open_kept(self, owner, key)

    async def do_backlog(self) -> None:
        from memcurator.tui.screens.opening import open_backlog

        if self._to_ask:
            await self._choose_model(self._owner())
        else:
            await open_backlog(self, self._owner(), unassigned=self._is_unassigned())

    async def do_draft(self) -> None:
        if self._queue:
            self.drafting.stop()
            return
        if self._is_unassigned():
            raise MemcuratorError(f"Assign it to a project first, with {self.key_for('assign')}.")
        owner = self._owner()
        provider, answer = owner.consent().in_app()
        if provider == "none" or answer != "given":
            await self._choose_model(owner)
        else:
            self._cursor_follows = True
            await self.drafting.propose(owner, provider)

    async def do_model(self) -> None:
        if self._queue:
            raise MemcuratorError(f"The model is drafting. {self.key_for('draft')} stops it.")
        await self._choose_model(self._owner())

    def do_drop(self) -> str:
        row = self._row()
        if row.session.key in self._queue:  # it would be sent all the same
            raise MemcuratorError(
                f"It is queued for the model. {self.key_for('draft')} stops that."
            )
        dismissed = self.curator.owner_of(row).inbox().toggle_dismissed(row)
        self._load()
        self.rows.move(1)
        back = f"{self.key_for('drop')} on its row brings it back"
        return f"Dismissed. Its file is untouched; {back}." if dismissed else "Brought back."

    async def do_add(self) -> None:
        from memcurator.tui.dialogs.form import Field, Form

        field = Field("Path, session id or `last`")
        await self.app.push_screen(
            Form("Open a transcript", [field], self._open_file, undoable=False)
        )

    async def _open_file(self, name: str) -> None:
        from memcurator.tui.screens.opening import open_file

        await open_file(self, name.strip().strip("'\""))

    def do_next_view(self, step: int = 1) -> None:
        others = {row.project for row in self.inbox.all_rows(others=False) if not row.mine}
        projects = ["", ALL_PROJECTS, *sorted(others)]
        at = projects.index(self._shown_project) if self._shown_project in projects else 0
        self._project = projects[(at + step) % len(projects)]
        self.rows.go_to(0)
        self._load()

    def do_previous_view(self) -> None:
        self.do_next_view(-1)

    def do_more(self) -> str:
        self._unfolded = not self._unfolded
        self._fill()
        now = "shown" if self._unfolded else "folded away"
        return f"Trivial, subagent and headless sessions are {now}."

    async def do_assign(self) -> None:
        from memcurator.tui.dialogs.simple import Picker

        row = self._row()

        def assign(place: str) -> str:
            self.inbox.assign(row, place)
            self._load()
            return "Assigned, and remembered."

        choices = {place: place for place in self.inbox.project_places()}
        await self.app.push_screen(Picker("Assign this session to", choices, assign))

    def do_next(self, step: int = 1) -> None:
        if not self.rows.seek(lambda row: not isinstance(row, Row) or row.unreviewed, step):
            raise MemcuratorError("Every session here is reviewed or dismissed.")

    def do_previous(self) -> None:
        self.do_next(-1)

    def do_rescan(self) -> None:
        self._look_for_team_changes()
        if not self._scanning:
            self._scan()

    async def do_problems(self) -> None:
        if not self._problems:
            raise MemcuratorError("Every file was read.")
        await self.show_text("Problems", [Block(problem, "- ") for problem in self._problems])

    async def do_set_up(self) -> None:
        from memcurator.tui.dialogs.onboarding import offer

        await offer(self, self.curator, self._review_team if self._team else None)


def _identity(row: "Row | TeamChanges") -> str:
    return row.session.key if isinstance(row, Row) else "team"
