"""Stored memory: browse it by topic, walk the findings, and stage what should change."""

from collections.abc import Iterator

from textual.content import Content
from textual.widget import Widget

from memcurator.deliveries import Delivered
from memcurator.errors import MemcuratorError
from memcurator.model.changes import Rename, Unreject
from memcurator.model.memory import Entry, Memory
from memcurator.model.progress import Progress
from memcurator.model.proposal import Proposal
from memcurator.model.topics import Category
from memcurator.review import filters, steps
from memcurator.review.amending import typed_entry, typed_topic
from memcurator.review.browsing import (
    ORDERS,
    VIEWS,
    Branch,
    Browser,
    Order,
    View,
    branches,
    in_order,
    under,
)
from memcurator.text import count
from memcurator.told import told_of
from memcurator.triggers.wording import as_line, parse_line
from memcurator.tui import keys, rules_view, system
from memcurator.tui.dialogs import editors
from memcurator.tui.dialogs.form import Field, Form
from memcurator.tui.dialogs.simple import category_picker
from memcurator.tui.keyed import FAR
from memcurator.tui.screens import memory_view as view
from memcurator.tui.screens.base import COMMON
from memcurator.tui.screens.rules import RulesScreen
from memcurator.tui.text import MUTED, Block, labelled, line
from memcurator.tui.widgets.lines import Rows

MERGED_SHOWN = 5


class MemoryScreen(RulesScreen):
    NAME = "memory"
    KEYS = keys.MEMORY + COMMON

    def __init__(self) -> None:
        super().__init__()
        self.rows: Rows[Entry] = Rows(self._draw_entry)
        self.topics = Rows(view.branch_row, id="topics")
        self.view: View = "all"
        self.order: Order = "topic"
        self.browser = Browser(Memory(), Memory())
        self._in_context: set[str] | None = None
        self._deliveries: dict[str, Delivered] = {}
        self._found: list[Entry] = []
        self._listed: Branch | None = None

    @property
    def _in_topics(self) -> bool:
        return self.moved is self.topics

    def body(self) -> Iterator[Widget]:
        yield Widget(self.topics, Widget(self.rows, self.details, classes="column"), id="browser")

    def enter(self) -> None:
        def prepare(_: Progress) -> set[str]:
            self.browser.filter("all").prepare()
            return self.curator.fitting_ids()

        def show(fitting: set[str]) -> None:
            self._in_context = fitting
            self.check()

        self._deliveries = self.curator.deliveries()
        self.changed([])
        self.in_background("Checking", prepare, show)

    def concerns(self, proposal: Proposal) -> bool:
        return bool(proposal.revisions and proposal.places)

    def places(self) -> list[str]:
        entries = filter(None, [self.rows.current, *self.rows.selected])
        return list(dict.fromkeys(entry.id for entry in entries))

    def reload(self) -> None:
        staged = self.staged
        if self.browser.memory is not staged.memory or self.browser.stored is not staged.stored:
            self.browser = Browser(staged.stored, staged.memory)
        self._find()

    async def do_filter(self) -> None:
        await super().do_filter()
        self.call_after_refresh(self.browser.filter(self.view).prepare)

    def filter_hint(self) -> str:
        return filters.SYNTAX

    def refilter(self) -> None:
        self._find()
        self.rows.go_to(0)

    def applies(self, action: str) -> bool:
        if action in ("drop", "edit", "merge", "category", "restore"):
            entry = self.rows.current
            is_gone = self.view == "rejected" or bool(entry and entry.pruned)
            return entry is not None and is_gone == (action == "restore")
        return super().applies(action)

    def copied(self) -> str:
        return "\n".join(entry.text for entry in self.rows.selected)

    def draw(self) -> None:
        if self.topics.current != self._listed:
            self._list()
            self.rows.go_to(0)
        self.topics.display = self._in_topics or not self.shell.is_narrow
        self.topics.set_class(not self._in_topics, "-idle")
        self.rows.set_class(self._in_topics, "-idle")
        self.topics.entitle("Topics")
        self.rows.entitle(view.views(self.view), view.position(self.rows.cursor, self.rows.rows))
        self.details.display = (entry := self.rows.current) is not None
        if entry is None:
            self.rows.show(view.empty(self.view, self.filter, self.key_for, self.is_checked))
        else:
            self.details.entitle(entry.topic, self._budget(entry))
            self.details.show(self._details(entry))

    def _details(self, entry: Entry) -> list[Block]:
        blocks = view.details(self.browser, entry, self.about(entry.id))
        is_stored = entry.id in self.browser.stored.entries
        return [*blocks, view.deliveries(self._deliveries.get(entry.id))] if is_stored else blocks

    def _find(self) -> None:
        def marks(id: str) -> list[str]:
            flags = [mark for it in self.flags.get(id, ()) for mark in ("flagged", it.finding)]
            return flags + (track.words.split() if (track := self.track(id)) else [])

        def fared(id: str) -> tuple[int, ...]:
            return track.sort_key if (track := self.track(id)) else (FAR,)

        found = self.browser.find(self.view, self.filter, filters.Facts(marks, self._deliveries))
        self._found = in_order(found, self.order, self._deliveries, fared)
        self.topics.fill(branches(self._found), identify=lambda branch: branch.path)
        self._list()

    def _list(self) -> None:
        self._listed = self.topics.current
        entries = under(self._found, self._listed.path if self._listed else "")
        self.rows.fill(entries, identify=lambda entry: entry.id)

    def _draw_entry(self, entry: Entry, width: int) -> Content:
        facts = {"pinned ": entry.pinned, "trigger ": entry.when}
        flags = line(
            *((fact, MUTED) for fact, holds in facts.items() if holds),
            rules_view.mark(self.flags.get(entry.id, ())),
            rules_view.strip(self.track(entry.id)),
        )
        if "delivered" in self.order:
            flags = line(flags, view.delivery_count(self._deliveries.get(entry.id)))
        fits = entry.id in (self._in_context or ())
        return view.entry_row(self.browser, entry, flags, fits, width)

    def _budget(self, entry: Entry) -> str:
        if self._in_context is None or entry.pruned or self.view == "rejected":
            return ""
        if entry.id in self._in_context:
            return "* given at the start"
        return "given only when it is called for"

    def selection(self) -> list[Entry]:
        """The live entries in the range."""
        if not self.rows.selected:
            raise MemcuratorError(f"There is no entry here. {self.key_for('add')} adds one.")
        live = [entry for entry in self.rows.selected if not entry.pruned]
        if not live or self.view == "rejected":
            raise MemcuratorError(
                f"That is not in memory now; {self.key_for('restore')} restores it."
            )
        return live

    def stage(self, step: steps.Step) -> str:
        label, changes = step
        return self.done(self.staged.stage(label, *([change] for change in changes)))

    def settle(self, step: steps.Step) -> str:
        """Stage a step, then go on: to the next flag if it dealt with one, else down."""
        was_flagged, entry = bool(self.proposed()), self.rows.current
        message = self.stage(step)
        if was_flagged:
            return self.settled(message)
        if entry and self.rows.current and self.rows.current.id == entry.id:
            self.rows.move(1)
        return message

    def on_rows_clicked(self, event: Rows.Clicked) -> None:
        self.moved = event.rows

    def do_pane(self) -> None:
        self.moved = self.rows if self._in_topics else self.topics

    async def do_back(self) -> None:
        if self._in_topics:
            self.moved = self.rows
        else:
            await super().do_back()

    def do_next(self, step: int = 1) -> None:
        self.moved = self.rows
        if not self.rows.seek(lambda entry: entry.id in self.flags, step):
            done = "Nothing here is flagged." if self.is_checked else "The check is still running."
            raise MemcuratorError(done)

    def _flagged_together(self) -> tuple[str, ...]:
        return next((each.places for each in self.proposed()), ())

    def do_other_match(self) -> None:
        others = set(self._flagged_together()) - set(self.places())
        if not self.rows.seek(lambda each: each.id in others):
            raise MemcuratorError("No other entry in this list shares a finding with this one.")

    def do_next_view(self, step: int = 1) -> None:
        self.view = VIEWS[(VIEWS.index(self.view) + step) % len(VIEWS)]
        self.topics.go_to(0)
        self.refilter()

    async def do_tidy(self) -> None:
        await self.ask_model(self.curator.tidying, "Have the model propose how to tidy memory?")

    def do_sort(self) -> str:
        self.order = ORDERS[(ORDERS.index(self.order) + 1) % len(ORDERS)]
        self.refilter()
        return "Sorted by topic." if self.order == "topic" else f"The {self.order} come first."

    async def do_at_source(self) -> None:
        from memcurator.health.imported import line_now
        from memcurator.tui.screens.audit import show_rule

        await show_rule(self.shell, *line_now(self.selection()[0], self.curator.checkout.root))

    def do_approve(self) -> str:
        if self.proposed():
            return super().do_approve()
        return self.settle(steps.confirm(self.selection()))

    def do_drop(self) -> str:
        selected = self.rows.selected
        if self.view != "pruned" and selected and all(entry.pruned for entry in selected):
            return self.do_restore()
        return self.settle(steps.prune(self.selection()))

    def do_restore(self) -> str:
        if self.view == "rejected" and self.rows.selected:
            changes = [Unreject(entry.id) for entry in self.rows.selected]
            return self.stage(("Took the rejection back; its session offers it again", changes))
        return self.stage(steps.restore(self.rows.selected))

    def do_pin(self) -> str:
        return self.stage(steps.toggle_pin(self.selection()))

    def do_scope(self) -> str:
        return self.stage(steps.toggle_global(self.selection()))

    async def do_open(self) -> None:
        if self._in_topics:
            self.moved = self.rows
        elif entry := self.rows.current:
            past = view.past(entry, self.curator.store.history())
            told = view.told(told_of(self.curator.home, self.curator.project.id, entry.id))
            await self.show_text(f"{entry.topic} {entry.id}", [*self._details(entry), *told, *past])

    async def do_edit(self) -> None:
        entry, memory = self.selection()[0], self.browser.memory

        def stage(text: str, topic: str, triggers: str) -> str:
            when = parse_line(triggers)
            return self.stage(steps.edit(entry, text, typed_topic(topic, memory), when))

        fields = [
            Field("Text", entry.text, lines=4),
            editors.topic_field(entry.topic, list(memory.topics)),
            Field(editors.TRIGGERS, as_line(entry.when)),
        ]
        quotes = [source.quote for source in entry.sources]
        rewrite = editors.from_evidence(self.curator, lambda: quotes, [entry.id])
        form = Form("Edit", fields, stage, above=view.sources(entry), rewrite=rewrite)
        await self.app.push_screen(form)

    def do_edit_outside(self) -> str:
        entry = self.selection()[0]
        text = system.edit_outside(self.app, entry.text)
        return self.stage(steps.edit(entry, text, entry.topic, entry.when))

    async def do_add(self) -> None:
        memory = self.browser.memory

        def stage(text: str, topic: str) -> str:
            return self.stage(("Added an entry", [typed_entry(text, topic, memory)]))

        await self.app.push_screen(editors.new_entry(self.curator, memory, stage))

    async def do_merge(self) -> None:
        group = steps.merge_group(self.selection(), self._flagged_together(), self.browser.memory)
        shown = enumerate(group[:MERGED_SHOWN], 1)
        form = editors.merge_form(
            self.curator,
            f"Merge {count(len(group), 'entry')}; every source is kept",
            [entry.text for entry in group],
            lambda text: self.settle(steps.merge(group, text)),
            above=[labelled(str(at), each.text, 2) for at, each in shown],
            about=[entry.id for entry in group],
        )
        await self.app.push_screen(form)

    async def do_category(self) -> None:
        entries = self.selection()

        def stage(category: Category) -> str:
            return self.stage(steps.recategorise(entries, category))

        await self.app.push_screen(category_picker(entries[0].category, stage))

    async def do_move(self) -> None:
        entries = self.selection()
        field = Field("Topic", entries[0].topic, suggestions=list(self.browser.memory.topics))
        title = f"Move {count(len(entries), 'entry')}"

        def stage(topic: str) -> str:
            return self.stage(steps.move(entries, typed_topic(topic, self.browser.memory)))

        await self.app.push_screen(Form(title, [field], stage))

    async def do_rename(self) -> None:
        branch = self.topics.current
        topic = branch.path if self._in_topics and branch else ""
        topic, topics = topic or self.selection()[0].topic, list(self.browser.memory.topics)
        if topic not in topics:
            raise MemcuratorError(f"{topic} is a folder of topics; rename them one by one.")
        field = Field("A new name, or a topic to merge into", topic, suggestions=topics)

        def stage(name: str) -> str:
            change = Rename(topic, typed_topic(name, self.browser.memory))
            return self.stage((f"Renamed {topic}; references follow", [change]))

        await self.app.push_screen(Form(f"Rename {topic}", [field], stage))
