"""The one place where proposals are decided, whatever their origin."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import pairwise

from textual.widget import Widget

from memcurator.curator import Curator
from memcurator.errors import MemcuratorError
from memcurator.inbox.excerpt import Transcripts
from memcurator.inbox.piles import is_due, take_line
from memcurator.model.changes import Add
from memcurator.model.draft import Draft
from memcurator.model.proposal import Proposal
from memcurator.model.topics import Category, is_global, recategorised, rescoped
from memcurator.model.transcript import Transcript
from memcurator.model.triggers import Trigger
from memcurator.review import amending
from memcurator.review.closeness import Close
from memcurator.review.review import Review
from memcurator.text import count, one_line
from memcurator.triggers.backtest import Backtest, Result
from memcurator.tui import keys, system
from memcurator.tui.dialogs import editors, opening
from memcurator.tui.dialogs.base import wait_for
from memcurator.tui.dialogs.simple import category_picker, which
from memcurator.tui.keyed import Outcome
from memcurator.tui.screens import review_list
from memcurator.tui.screens import review_view as view
from memcurator.tui.screens.base import COMMON, MainScreen
from memcurator.tui.screens.review_list import Row
from memcurator.tui.text import WARNING, Block, Part, has_words, hints, line, nothing_matches
from memcurator.tui.widgets.lines import Rows


class ReviewScreen(MainScreen):
    NAME = "review"
    KEYS = keys.REVIEW + COMMON

    def __init__(self) -> None:
        super().__init__()
        self.rows: Rows[Row] = Rows(
            lambda row, width: review_list.draw(self.review, row, self._tested, width),
            is_stop=lambda row: row.is_stop,
            continues=lambda row: row.number,
        )
        self._entered: Review | None = None
        self._draft: Draft | None = None  # of the session under review, if it is of one
        self._listed: object = None
        self._more = self._summaries = False  # whether what is kept a key away is shown
        self._compared: dict[str, int] = {}  # which close rule a proposal is held against
        self._backtest: Callable[[tuple[Trigger, ...]], Result] | None = None

    @property
    def owner(self) -> Curator:
        return self.shell.opened[0] if self.shell.opened else self.curator

    @property
    def review(self) -> Review:
        if self.shell.opened is None:
            raise MemcuratorError(f"No review is open. {self.key_for('inbox')} shows what waits.")
        return self.shell.opened[1]

    @property
    def current(self) -> Proposal:
        if not (self.rows.current and self.rows.current.proposal):
            raise MemcuratorError("There is nothing here to decide.")
        return self.review.rows[self.rows.current.id]

    @property
    def look(self) -> view.Look:
        return view.Look(self.key_for, self._transcripts, self._tested)

    def body(self) -> Iterator[Widget]:
        yield Widget(self.rows, self.details, classes="split")

    async def enter(self) -> None:
        if self.shell.opened is None:
            await opening.open_best(self, self.curator)
        elif self._is_entered:
            self.follow()
        else:
            self._entered, self._backtest, self.filter = self.review, None, ""
            self._draft, self._more, self._summaries = self._kept_draft(), False, False
            self._transcripts = Transcripts(self.owner.inbox(), self.review.pile.transcript)
            self.rows.fill([])
            self._take_in()
            if self._may_draft():
                await self.do_model()

    def tick(self) -> None:
        self.follow()

    def follow(self) -> None:
        if self._is_entered and self.app.screen is self:
            known, self._draft = self._draft, self._kept_draft()
            if self.review.refresh() or known != self._draft:
                self._take_in()
                self.redraw()

    @property
    def _is_entered(self) -> bool:
        return self.shell.opened is not None and self.review is self._entered

    def _kept_draft(self) -> Draft | None:
        pile = self.review.pile
        return self.owner.inbox().kept.load(pile.origin) if pile.session else None

    def _take_in(self) -> None:
        """What the rows need beyond the proposals themselves is read in the background."""
        before = self.rows.current
        self.draw()
        if not (before and self.rows.current and before.id == self.rows.current.id):
            self.rows.go_to(0)
            self._go_to_undecided()
        quoted = [key for each in self.review.shown() for key in each.sessions[:1]]
        self.in_background("Reading", partial(self._transcripts.read_ahead, quoted), lambda _: None)
        self._index_calls()

    def _index_calls(self) -> None:
        def keep(backtest: Backtest) -> None:
            self._backtest = cache(backtest.run)

        if self._backtest is None and any(map(amending.triggers_of, self.review.rows.values())):
            self.in_background("Indexing", self.owner.backtest, keep)

    def _tested(self, when: tuple[Trigger, ...]) -> Result | None:
        return self._backtest(when) if self._backtest else None

    def standing(self) -> Part:
        if not self._is_entered:
            return ""
        note, draft = self.review.pile.note, self._draft
        if not note and draft and draft.drafted and all(each.weak for each in draft.candidates):
            note = "The model found no lesson worth keeping."
        return line((note and f"{note} ", WARNING), super().standing())

    def applies(self, action: str) -> bool:
        if not (self.rows.current and (proposal := self.rows.current.proposal)):
            return action in ("help", "quit", "write")
        close = self._close(proposal)
        return {
            "merge": close is not None and close.kind != "line",
            "keep_both": len(proposal.options) > 1,
            "triggers": bool(amending.triggers_of(proposal)),
            "edit": bool(amending.new_words(proposal) or amending.summary_of(proposal)),
            "open": bool(proposal.evidence),
        }.get(action, True)

    def copied(self) -> str:
        summary = amending.summary_of(self.current)
        return summary.text if summary else amending.headline(self.current)

    def problems(self) -> list[str]:
        own = [self._draft.failure, *self._draft.warnings] if self._draft else []
        return [*super().problems(), *filter(None, own)]

    def draw(self) -> None:
        self.details.display = False
        if not self._is_entered:
            self.rows.fill([])
            return
        self._list()
        if self.rows.current:
            proposal, add = self.current, amending.addition(self.current)
            self.details.display = True
            self.details.show(self._details())
            title = add.category.title() if add else ", ".join(proposal.places[:2])
            more = "shows all" if self.shell.is_narrow else ""
            self.details.entitle(title, hints(self.key_for, pane=more))
        elif self.filter:
            self.rows.show([nothing_matches(self.filter)])
        else:
            self.rows.show(view.nothing_to_review(self.review, self.key_for))

    def _details(self) -> list[Block]:
        return view.details(self.review, self.current, self._close(self.current), self.look)

    def _list(self) -> None:
        review, width = self.review, self.rows.room - 2
        options = (width, self.filter, self._more, self._summaries)
        state = (review.rows, review.lookup, self._backtest, options)
        if state == self._listed and self.rows.rows:
            return
        self._listed = state
        self._groups = groups = review.groups(weak=self._more, summaries=self._summaries)
        shown = [each for members in groups.values() for each in members]
        hidden, decided = len(review.rows) - len(shown), sum(not it.undecided for it in shown)
        more = f" | {hidden} more ({self.key_for('more')})" if hidden else ""
        self.rows.entitle(review.pile.title, f"{decided} of {len(shown)} decided{more}")
        if self.filter:
            matching = {it.id for it in shown if has_words(amending.headline(it), self.filter)}
            kept = ((name, [it for it in groups[name] if it.id in matching]) for name in groups)
            self._groups = {name: members for name, members in kept if members}
        rows = review_list.rows(review, self._groups, self._tested, width)
        self.rows.fill(rows, identify=lambda row: row.id)

    def _close(self, proposal: Proposal) -> Close | None:
        close = self.review.closeness.to(proposal)
        return close[self._compared.get(proposal.id, 0) % len(close)] if close else None

    def _show(self, ids: list[str], message: str) -> str:
        self.draw()
        self.rows.seek(lambda row: row.id in ids)
        self._index_calls()
        return message

    def move_on(self, message: str) -> str:
        """After a decision, go to the next thing that has none; after taking one back, stay."""
        if self._go_to_undecided():
            return message
        return f"{message}. All decided: {self.key_for('write')} previews the write."

    def _go_to_undecided(self) -> bool:
        self.draw()
        here = self.rows.current
        return bool(here and _is_undecided(here)) or self.rows.seek(_is_undecided)

    async def do_approve(self) -> str | None:
        review, proposal = self.review, self.current
        if review.is_approved(proposal):
            return review.take_back(proposal)
        if proposal.kind == "passage" and not proposal.edited:
            await self.do_edit()
        elif review.must_choose(proposal):
            await self.do_keep_both()
        else:
            return self.move_on(review.approve(proposal))
        return None

    async def do_keep_both(self) -> str | None:
        review, proposal = self.review, self.current
        answers = review.answers(proposal)
        if not answers:
            return review.approve(proposal)  # which says why it cannot
        if len(answers) == 1 and not review.must_choose(proposal):
            return self.move_on(next(iter(answers.values()))())
        about = view.about(review, proposal, self._close(proposal), self.look)
        await which(self, answers, self.move_on, about)
        return None

    def do_approve_rest(self) -> str:
        current = self.current
        group = next(members for members in self._groups.values() if current in members)
        return self.move_on(self.review.approve_all(group))

    def do_drop(self) -> str:
        if self.current.choice == "rejected":
            return self.review.take_back(self.current)
        return self.move_on(self.review.reject(self.current))

    async def do_edit(self) -> None:
        proposal, transcripts = self.current, self._transcripts
        above, then = view.evidence(proposal, transcripts), partial(self._edited, proposal.id)
        form = editors.for_proposal(self.owner, self.review, proposal, above, transcripts, then)
        await self.app.push_screen(form)

    def _edited(self, id: str, message: str, accepted: bool) -> Outcome:
        """Accepting an edit approves, unless there is now a choice to make."""
        self._show([id], message)
        if accepted and not self.review.is_approved(self.current):
            return self.do_keep_both()
        return self.move_on(message) if accepted else message

    def do_edit_outside(self) -> Outcome:
        """Saving a change there accepts it."""
        review, proposal = self.review, self.current
        if summary := amending.summary_of(proposal):
            title, text = system.edit_summary_outside(self.app, summary)
            is_same = (title, text.strip()) == (summary.title, summary.text)
            edit = partial(review.edit_summary, proposal, title, text)
        else:
            text = system.edit_outside(self.app, amending.editable(proposal))
            is_same = one_line(text) == amending.new_words(proposal)
            edit = partial(review.edit, proposal, text)
        if is_same:
            return "Nothing was changed."
        return self._edited(proposal.id, edit(approve=True), True)

    async def do_merge(self) -> None:
        review, proposal = self.review, self.current
        if (close := self._close(proposal)) is None:
            raise MemcuratorError("Nothing here is like it, so there is nothing to merge with.")
        twin = review.rows.get(close.id, proposal)
        form = editors.merge_form(
            self.owner,
            "Replace it; its history is kept" if close.relation == "conflict" else "Merge",
            review.to_merge(proposal, close),
            lambda text: self.move_on(review.merge(proposal, close, text)),
            above=view.beside(review, proposal, close, self.look)[:3],
            keep=lambda text: review.edit(proposal, text, approve=False),
            about=[close.id, *amending.subjects(proposal), *amending.subjects(twin)],
        )
        await self.app.push_screen(form)

    async def do_add(self) -> None:
        def add(text: str, topic: str) -> str:
            own = amending.by_hand(text, topic, self.review.pile.origin, self.review.lookup.memory)
            return self._show([own.id], self.review.approve(own))

        await self.app.push_screen(editors.new_entry(self.owner, self.review.lookup.memory, add))

    async def do_open(self) -> None:
        from memcurator.tui.dialogs.transcript import TranscriptDialog

        review, row = self.review, self.rows.current and self.current
        quote = next((each for each in (row.evidence if row else ()) if each.session), None)
        if row and not (quote or review.pile.session or row.kind == "summary"):
            await self.do_pane()
            return

        async def show(transcript: Transcript) -> None:
            def take(turn: int, text: str) -> str:
                before = set(review.staged.queue.touched)
                message = take_line(review, transcript, turn, text)
                return self._show(list(review.staged.queue.touched.keys() - before), message)

            await self.app.push_screen(TranscriptDialog(transcript, quote, take))

        key = quote.session if quote else row.origin if row else review.pile.origin
        await wait_for(self, "Reading", partial(self._transcripts.read, key), show)

    def _addition(self) -> Add:
        if add := amending.addition(self.current):
            return add
        raise MemcuratorError("That key is for a new entry.")

    def _refile(self, verb: str, **fields: object) -> str:
        return self.review.amend(verb, amending.refiled(self.current, **fields))

    async def do_category(self) -> None:
        add = self._addition()

        def file_as(category: Category) -> str:
            topic = recategorised(add.topic, category)
            return self._refile(f"Filed as {category}:", category=category, topic=topic)

        await self.app.push_screen(category_picker(add.category, file_as))

    def do_pin(self) -> str:
        pinned = not self._addition().pinned
        return self._refile("Pinned" if pinned else "Unpinned", pinned=pinned)

    def do_scope(self) -> str:
        add = self._addition()
        topic = rescoped(add.topic, add.category, everywhere=not is_global(add.topic))
        whom = "all projects" if is_global(topic) else "this project"
        return self._refile(f"For {whom}:", topic=topic)

    def _retrigger(self, amended: Proposal) -> str:
        return self._show([amended.id], self.review.amend("Changed the triggers of", amended))

    async def do_triggers(self) -> None:
        rule, when = amending.headline(self.current), amending.triggers_of(self.current)
        amending.with_triggers(self.current, when)  # refused now, before any typing

        def change(typed: tuple[Trigger, ...]) -> str:
            return self._retrigger(amending.with_triggers(self.current, typed))

        await self.app.push_screen(editors.for_triggers(rule, when, change))

    def _when(self) -> tuple[Trigger, ...]:
        if when := amending.triggers_of(self.current):
            return when
        raise MemcuratorError(f"This has no trigger. {self.key_for('triggers')} gives it one.")

    def do_soften(self) -> str:
        self._when()
        return self._retrigger(amending.softened(self.current))

    async def do_calls(self) -> None:
        if (result := self._tested(self._when())) is None:
            raise MemcuratorError("The past sessions are still being indexed.")
        await self.show_text("Where it would have fired", view.calls(result))

    def changed(self, ids: list[str]) -> None:
        self.review.refresh()
        self._show(ids, "")

    def do_summary(self) -> None:
        if not any(each.kind == "summary" for each in self.review.rows.values()):
            raise MemcuratorError("No summary waits here: it is approved, or the session is short.")
        self._summaries, self.filter = True, ""
        self.draw()
        self.rows.seek(lambda row: row.proposal is not None and row.proposal.kind == "summary")

    def do_other_match(self) -> None:
        if len(self.review.closeness.to(self.current)) < 2:
            raise MemcuratorError("No other rule is close to this one.")
        self._compared[self.current.id] = self._compared.get(self.current.id, 0) + 1

    def do_more(self) -> str:
        if not (weaker := len(self.review.rows) - len(self.review.shown())):
            raise MemcuratorError("There is nothing more here.")
        self._more = self._summaries = not self._more
        return f"{'Showing' if self._more else 'Hid'} {count(weaker, 'more row')}."

    def do_next(self, step: int = 1) -> None:
        if not self.rows.seek(_is_undecided, step):
            raise MemcuratorError(f"All decided: {self.key_for('write')} previews the write.")

    def do_next_view(self, step: int = 1) -> None:
        firsts = {row.id for above, row in pairwise(self.rows.rows) if above.proposal is None}
        self.rows.seek(lambda row: row.id in firsts, step)

    async def do_pane(self) -> None:
        headline = Block((amending.headline(self.current), "bold"))
        await self.show_text("Details", [headline, Block(), *self._details()])

    def _may_draft(self) -> bool:
        pile = self.review.pile
        if not is_due(pile, self._draft) or pile.origin in self.shell.model.sessions:
            return False
        # An app that began in the Inbox has put the question about a model there.
        may_ask = self.app.DEFAULT_MODE == self.NAME and not self.shell.asked
        return self.owner.consent().may_start(may_ask=may_ask)

    async def do_model(self) -> None:
        from memcurator.inbox.drafting import Drafting
        from memcurator.inbox.knowledge import own_inbox
        from memcurator.tui.dialogs.asking import run_task

        inbox, pile = self.owner.inbox(), self.review.pile
        if pile.session is None:
            raise MemcuratorError(f"{self.key_for('draft')} in the Inbox drafts the sessions.")
        if pile.origin in self.shell.model.sessions:
            raise MemcuratorError(f"The model has it in hand. {self.key_for('stop')} stops that.")
        given, again = [pile.transcript or pile.session], bool(self._draft and self._draft.drafted)
        owner = self.owner.at(own_inbox(inbox, pile.session).checkout.root)  # whose consent counts
        task = partial(Drafting, inbox, given, again=again)
        await run_task(self, owner, task, "Draft this session again?" if again else "")

    async def do_write(self) -> None:
        from memcurator.tui.dialogs.preview import Preview

        self.review.refresh()
        undecided = self.review.undecided_lessons()
        await self.app.push_screen(Preview(self.owner, self.review.pile, undecided))


def _is_undecided(row: Row) -> bool:
    return row.proposal is not None and row.proposal.undecided
