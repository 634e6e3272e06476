"""Every agent's sessions, and which are worth a look."""

import time
from collections.abc import Iterator

from textual.widget import Widget

from memcurator.errors import MemcuratorError
from memcurator.inbox.inbox import Row
from memcurator.model.progress import Progress
from memcurator.text import count
from memcurator.tui import keys
from memcurator.tui.screens import inbox_view as view
from memcurator.tui.screens.base import COMMON, MainScreen
from memcurator.tui.text import WARNING, Block, Part, has_words, line
from memcurator.tui.widgets.lines import Rows

ALL_PROJECTS = "All projects"
FILL_EVERY_SECONDS = 0.7


class InboxScreen(MainScreen):
    NAME = "inbox"
    KEYS = keys.INBOX + COMMON

    def __init__(self) -> None:
        super().__init__()
        self.rows: Rows[Row] = Rows(lambda row, width: view.session_row(row, width, self._spans))
        self.inbox = self.curator.inbox(everywhere=self.shell.everywhere)
        self._project: str | None = None  # None until the user picks; then a name, or all
        self._shown_project = ""  # that of the rows last loaded
        self._unfolded = False
        self._found: list[Row] = []
        self._scanning = False
        self._scanned = False
        self._problems: list[str] = []

    @property
    def _spans(self) -> bool:
        return self._shown_project == ALL_PROJECTS

    def body(self) -> Iterator[Widget]:
        yield self.rows
        yield self.details

    def enter(self) -> None:
        self.call_after_refresh(self.do_rescan)
        self._load()

    def refilter(self) -> None:
        self._fill()

    def standing(self) -> Part:
        problems = f"{count(len(self._problems), 'problem')} ({self.key_for('problems')}). "
        among = self.rows.current if self._spans else None
        waiting = view.waiting(self.rows.rows, among, self.key_for("backlog"))
        return line((problems * bool(self._problems), WARNING), waiting)

    def applies(self, action: str) -> bool:
        return bool(self.rows.rows) or action not in ("open", "backlog", "drop")

    def copied(self) -> str:
        return self._row().session.path

    def draw(self) -> None:
        folded = 0 if self._unfolded else sum(bool(row.folded) for row in self._found)
        title = self._shown_project or self.curator.project.name
        aside = f"{folded} folded away ({self.key_for('more')} shows)" if folded else ""
        self.rows.entitle(f"{title}: {count(len(self.rows.rows), 'session')}", aside)
        row = self.rows.current
        self.details.display = row is not None
        if row:
            self.details.entitle("Lessons waiting", view.origin(row))
            self.details.show(view.lessons(row, self.inbox.lessons(row)))
        else:
            self.rows.show(self._empty(folded))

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
        self._fill()

    def _fill(self) -> None:
        rows = [
            row
            for row in self._found
            if (self._unfolded or not row.folded) and has_words(view.searchable(row), self.filter)
        ]
        self.rows.fill(rows, identify=(lambda row: row.session.key) if self.rows.cursor else None)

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

        def show(problems: list[str]) -> None:
            news = [problem for problem in problems if problem not in self._problems]
            self._scanned, self._problems = True, problems
            self._load()
            if news and not self._message:
                self.say(news[0], WARNING)

        self._scanning = True
        self.in_background("Reading sessions", scan, show)

    def _row(self) -> Row:
        if self.rows.current is None:
            raise MemcuratorError(f"There is no session here. {self.key_for('add')} opens a file.")
        return self.rows.current

    async def do_open(self) -> None:
        from memcurator.tui.screens.opening import open_kept

        row = self._row()
        await open_kept(self, self.curator.owner_of(row), row.session.key)

    async def do_backlog(self) -> None:
        from memcurator.tui.screens.opening import open_backlog

        row = self._row()
        await open_backlog(self, self.curator.owner_of(row), unassigned=not row.place)

    def do_drop(self) -> str:
        row = self._row()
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
        if not self.rows.seek(lambda row: row.unreviewed, step):
            raise MemcuratorError("Every session here is reviewed or dismissed.")

    def do_previous(self) -> None:
        self.do_next(-1)

    def do_rescan(self) -> None:
        if not self._scanning:
            self._scan()

    async def do_problems(self) -> None:
        if not self._problems:
            raise MemcuratorError("Every file was read.")
        await self.show_text("Problems", [Block(problem, "- ") for problem in self._problems])

    async def do_set_up(self) -> None:
        from memcurator.tui.dialogs.onboarding import offer

        await offer(self, self.curator)
