"""The one list of what waits: proposals by their origin, and every agent's sessions."""

import time
from collections.abc import Iterator
from functools import partial

from textual.content import Content
from textual.widget import Widget

from memcurator.curator import Curator
from memcurator.errors import MemcuratorError
from memcurator.inbox.inbox import Row, Tally
from memcurator.model.changes import Summarize, Unsummarize
from memcurator.model.memory import Memory, Summary
from memcurator.model.progress import Progress
from memcurator.model.proposal import Proposal
from memcurator.text import count
from memcurator.tui import keys
from memcurator.tui.keyed import Outcome
from memcurator.tui.screens import inbox_view as view
from memcurator.tui.screens.base import COMMON, MainScreen
from memcurator.tui.screens.inbox_view import Origin
from memcurator.tui.text import WARNING, Block, Part, has_words, line, nothing_matches
from memcurator.tui.widgets.lines import Rows

ALL_PROJECTS = "All projects"
FILL_EVERY_SECONDS = 0.7


class InboxScreen(MainScreen):
    NAME = "inbox"
    KEYS = keys.INBOX + COMMON

    def __init__(self) -> None:
        super().__init__()
        self.rows: Rows[Row | Origin] = Rows(self._drawn)
        self.inbox = self.curator.inbox(everywhere=self.shell.everywhere)
        self._picked: str | None = None  # a project's name, or all; None until the user picks
        self._project = ""  # that of the rows last loaded; empty for this one
        self._found: list[Row] = []
        self._proposals: list[Proposal] = []
        self._checked: Memory | None = None  # what the proposals were made for
        self._undrafted: Curator | None = None  # the project of the newest that awaits a model
        self._dismissed: list[tuple[str, object]] = []  # sessions, each with the queue as it was
        self._unread: list[str] = []  # why files could not be read
        self._more = self._scanning = self._scanned = self._has_model = False

    @property
    def tab(self) -> str:
        return "sessions" if self.shell.reviewed else self.NAME

    @property
    def _session(self) -> Row | None:
        return row if isinstance(row := self.rows.current, Row) else None

    @property
    def owner(self) -> Curator:
        """The project that a key acts on: that of the current row."""
        return self.curator.owner_of(self._session) if self._session else self.curator

    def body(self) -> Iterator[Widget]:
        yield self.rows
        yield self.details

    def enter(self) -> None:
        self.call_after_refresh(self.do_rescan)
        self._load()

    def follow(self) -> None:
        self.inbox.index.catch_up()
        self._load()
        if not self.shell.model.sessions:  # verifying takes minutes, and its results can be read
            self._look_for_proposals()

    def tick(self) -> None:
        if self._checked and self._checked is not self.curator.store.read():
            self._load()
            self._look_for_proposals()

    def changed(self, ids: list[str]) -> None:
        self._load()

    def filter_hint(self) -> str:
        return "filter by title, branch or lesson"

    def problems(self) -> list[str]:
        return [*super().problems(), *self._unread]

    def standing(self) -> Part:
        tally = Tally.of(self._found)
        can_draft = self._has_model and not self.shell.activity
        waits = bool(tally.lessons or self._proposals)
        return line(super().standing(), view.next_steps(tally, can_draft, waits, self.key_for))

    def applies(self, action: str) -> bool:
        return {
            "open": bool(self.rows.rows),
            "draft": self._has_model,
            "drop": self._session is not None and not self.shell.reviewed,
            "edit": self._approved_summary() is not None,
        }.get(action, super().applies(action))

    def copied(self) -> str:
        return self._row().session.path

    def draw(self) -> None:
        sessions = sum(isinstance(row, Row) for row in self.rows.rows)
        hidden = 0 if self._more else sum(bool(row.folded) for row in self._in_view())
        title = f"{self._project or self.curator.project.name}: {count(sessions, 'session')}"
        aside = f"{hidden} trivial or run by a program ({self.key_for('more')})" if hidden else ""
        self.rows.entitle(f"{title} {'reviewed' if self.shell.reviewed else 'to review'}", aside)
        self.rows.refresh()
        row = self.rows.current
        self.details.display = row is not None
        if row is None:
            self.rows.show([nothing_matches(self.filter)] if self.filter else self._empty())
        elif isinstance(row, Origin):
            self.details.entitle(row.title)
            self.details.show(view.proposals(row))
        else:
            self.details.entitle(view.heading(row), view.facts(row))
            summary, lessons = self._approved_summary(), self.inbox.shortlist(row)
            memory = self.owner.store.read()
            self.details.show(view.session(row, lessons, summary, memory, self.key_for))

    def _drawn(self, row: Row | Origin, width: int) -> Content:
        if isinstance(row, Origin):
            return view.origin_row(row, width)
        in_hand = self.shell.model.sessions if self.shell.activity else []
        return view.session_row(row, width, in_hand, with_project=self._project == ALL_PROJECTS)

    def _empty(self) -> list[Block]:
        if not self._scanned:
            return [Block(" Looking for sessions...")]
        if self._found:
            return view.all_done(self.shell.reviewed, self.key_for)
        return view.nothing_found(self.inbox.places(), len(self.inbox.index.cards), self.key_for)

    def _in_view(self) -> list[Row]:
        return [row for row in self._found if row.unreviewed != self.shell.reviewed]

    def _load(self) -> None:
        everywhere = ALL_PROJECTS if self.inbox.everywhere else ""
        self._project = project = everywhere if self._picked is None else self._picked
        self._found = [
            row
            for row in self.inbox.all_rows(others=bool(project))
            if project == ALL_PROJECTS or (row.project == project if project else row.mine)
        ]
        newest = next((row for row in self._found if row.awaits_model and row.place), None)
        self._undrafted = self.curator.owner_of(newest) if newest else None
        provider, answer = self._undrafted.consent().in_app() if self._undrafted else ("none", "")
        self._has_model = provider != "none" and answer != "refused"
        self.refilter()

    def refilter(self) -> None:
        rows = [row for row in self._in_view() if self._more or not row.folded]
        if self.filter:
            rows = [row for row in rows if has_words(self.inbox.searchable(row), self.filter)]
        is_here = self._project in ("", ALL_PROJECTS) and not (self.shell.reviewed or self.filter)
        origins = view.origins(self._proposals, self.curator) if is_here else []
        self.rows.fill([*origins, *rows], identify=_identity if self.rows.cursor else None)

    def _look_for_proposals(self) -> None:
        def show(proposals: list[Proposal]) -> None:
            self._proposals = proposals
            self.refilter()

        self._checked = self.curator.store.read()
        self.in_background("Checking", self.curator.proposals, show)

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
            return list(filter(None, [self.inbox.background_failure(), *self.inbox.failures()]))

        async def show(unread: list[str]) -> None:
            news = [problem for problem in unread if problem not in self._unread]
            is_first, self._scanned, self._unread = not self._scanned, True, unread
            self._load()
            self._look_for_proposals()
            if news and not self._message:
                self.say(news[0], WARNING)
            if is_first and not self.shell.keys_pressed and self.app.screen is self:
                from memcurator.tui.first_run import greet

                await greet(self, self._undrafted)

        self._scanning = True
        self.in_background("Reading sessions", scan, show)

    def _row(self) -> Row:
        if self._session is None:
            raise MemcuratorError(f"There is no session here. {self.key_for('add')} opens a file.")
        return self._session

    def _must_ask(self) -> bool:
        """Whether the question about a model is still to be put for the current row."""
        row = self._session
        is_due = row and row.awaits_model and row.place and self._has_model and not self.shell.asked
        return bool(is_due) and self.owner.consent().in_app()[1] == "unasked"

    async def do_open(self) -> None:
        from memcurator.inbox import piles
        from memcurator.review.piles import of_origin
        from memcurator.tui.dialogs.opening import open_pile

        if isinstance(row := self.rows.current, Origin):
            offered = [each for each in self._proposals if each.origin == row.title]
            await open_pile(self, self.curator, of_origin(row.title, offered))
        elif self._must_ask():
            await self.do_model()
        else:
            owner = self.owner
            await open_pile(self, owner, piles.of_session(owner.inbox(), self._row().session.key))

    async def do_backlog(self) -> None:
        from memcurator.tui.dialogs.opening import open_best

        is_unassigned = self._session is not None and not self._session.place
        await open_best(self, self.owner, unassigned=is_unassigned)

    async def do_draft(self) -> None:
        from memcurator.inbox.drafting import Drafting
        from memcurator.tui.dialogs.asking import run_task

        if self._session and not self._session.place:
            raise MemcuratorError(f"Assign it to a project first, with {self.key_for('assign')}.")
        if self.shell.model.sessions:
            raise MemcuratorError(f"The model is drafting. {self.key_for('stop')} stops it.")
        provider, answer = (owner := self.owner).consent().in_app()
        if provider == "none" or answer != "given":
            await self.do_model()
        else:
            question = f"Draft the sessions of {owner.project.name}?"
            await run_task(self, owner, partial(Drafting, owner.inbox()), question)

    async def do_model(self) -> None:
        from memcurator.tui.first_run import choose_model

        await choose_model(self, self.owner)

    def on_screen_resume(self) -> None:
        """The question about a model may just have been answered, which changes what is shown."""
        if self._scanned:
            self.call_later(self.attempt, self._load)

    def _approved_summary(self) -> Summary | None:
        if not (row := self._session) or (row.unreviewed and not row.mine):
            return None
        memory = self.owner.staged.memory if self.decisions else self.owner.store.read()
        return record.summary if (record := memory.sessions.get(row.session.key)) else None

    def _summary(self) -> Summary:
        if summary := self._approved_summary():
            return summary
        raise MemcuratorError("This session has no approved summary.")

    async def do_edit(self) -> None:
        from memcurator.tui.dialogs.editors import summary_form

        await self.app.push_screen(summary_form(self._summary(), self._reword))

    def do_edit_outside(self) -> str:
        from memcurator.tui.system import edit_summary_outside

        return self._reword(*edit_summary_outside(self.app, self._summary())[::-1])

    def _reword(self, text: str, title: str) -> str:
        from memcurator.review.amending import typed_summary

        staged = self.owner.staged
        change = Summarize(self._row().session, typed_summary(title, text, staged.stored))
        return staged.stage("Edited the summary", [change])

    def do_drop(self) -> str:
        row = self._row()
        if row.state == "reviewed" and self._summary():
            change = Unsummarize(row.session.key)
            return self.owner.staged.stage("Removed the summary; its entries stay", [change])
        if row.session.key in self.shell.model.sessions:  # it would be sent all the same
            raise MemcuratorError(f"It waits for the model. {self.key_for('stop')} stops that.")
        dismissed = self.owner.inbox().toggle_dismissed(row)
        self._dismissed += [(row.session.key, self.curator.queue.touched)] * dismissed
        self._load()
        back = f"{self.key_for('drop')} in Reviewed ({self.key_for('sessions')}) brings it back"
        return f"Dismissed. Its file is untouched; {back}." if dismissed else "Brought back."

    def do_undo(self) -> Outcome:
        """A dismissal is written at once, so the queue does not know that it was the last step."""
        rows = {row.session.key: row for row in self._found if row.state == "dismissed"}
        self._dismissed = [each for each in self._dismissed if each[0] in rows]
        if not self._dismissed or self._dismissed[-1][1] != self.curator.queue.touched:
            return super().do_undo()
        row = rows[self._dismissed.pop()[0]]
        self.curator.owner_of(row).inbox().toggle_dismissed(row)
        self._load()
        return "Brought back."

    async def do_add(self) -> None:
        from memcurator.tui.dialogs.form import Field, Form
        from memcurator.tui.dialogs.opening import open_file

        def open_it(name: str) -> Outcome:
            return open_file(self, name.strip().strip("'\""))

        fields = [Field("Path, session id or `last`")]
        await self.app.push_screen(Form("Open a transcript", fields, open_it, undoable=False))

    async def do_search(self) -> None:
        from memcurator.tui.dialogs.search import Search

        await self.app.push_screen(Search(everywhere=bool(self._project)))
        await self.shell.top.perform("filter")

    def do_next_view(self, step: int = 1) -> None:
        others = {row.project for row in self.inbox.all_rows(others=False) if not row.mine}
        projects = ["", ALL_PROJECTS, *sorted(others)]
        at = projects.index(self._project) if self._project in projects else 0
        self._picked = projects[(at + step) % len(projects)]
        self._load()
        self.rows.go_to(0)

    def do_more(self) -> str:
        self._more = not self._more
        self.refilter()
        now = "shown" if self._more else "hidden"
        return f"Trivial sessions, and those that a program or a subagent ran, are {now}."

    async def do_assign(self) -> None:
        from memcurator.tui.dialogs.simple import Picker

        row = self._row()

        def assign(place: str) -> str:
            self.inbox.assign(row, place)
            self._load()
            return "Assigned, and remembered."

        choices = {place: place for place in self.inbox.project_places()}
        await self.app.push_screen(Picker("Assign this session to", choices, assign))

    def do_rescan(self) -> None:
        if not self._scanning:
            self._scan()

    async def do_set_up(self) -> None:
        from memcurator.tui.dialogs.onboarding import offer_all

        await offer_all(self, self.curator)


def _identity(row: Row | Origin) -> str:
    return row.session.key if isinstance(row, Row) else row.title
